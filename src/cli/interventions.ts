import { Option, type Command } from 'commander';
import { InputError, validate } from '../input/input-error.js';
import { noteText } from '../retry/signature.js';
import type { OrderFilter } from '../orders/filter.js';
import { RESOLUTIONS, type Resolution } from '../orders/interventions.js';
import type { Intervention, Operator, Ruling } from '../orders/operator.js';
import { selectOrders } from '../orders/selection.js';
import { OrderStatus } from '../orders/status.js';
import type { StoredOrder } from '../store/order-search.js';
import { OPERATOR, STORE } from '../wiring/tokens.js';
import { currentActor, reportingCommand, withApp, withoutLog, type CommonOptions } from './context.js';
import { readFilter, withFilterOptions, type FilterOptions } from './order-filter.js';
import { EXIT, formatTable, printReport } from './output.js';

interface Options extends CommonOptions, FilterOptions {
  note: string;
  dryRun?: boolean;
  force?: boolean;
}

interface Action {
  done: string;
  /** What a filter is narrowed to, so that it selects only orders that the action is meant for. */
  scope: OrderFilter;
  apply(operator: Operator, orders: StoredOrder[], intervention: Intervention): Promise<Ruling[]>;
}

export function addInterventionCommands(orders: Command): void {
  interventionCommand(orders, 'resolve', 'settle parked orders')
    .addOption(new Option('--as <result>', 'what really happened').choices(RESOLUTIONS).makeOptionMandatory())
    .option('--force', 'overrule a "pending" or "charged" that the supplier said earlier and does not repeat')
    .action((numbers: string[], options: Options & { as: Resolution }) =>
      intervene(numbers, options, {
        done: `resolved as ${options.as}`,
        // An order that only waits for a supplier has no request which that supplier could have charged.
        scope: { isParked: true, statuses: options.as === 'charged' ? [OrderStatus.CHARGING] : undefined },
        apply: (operator, selected, intervention) => operator.resolve(selected, options.as, intervention),
      }),
    );
  interventionCommand(orders, 'park', 'stop working on orders until a person says so').action(
    (numbers: string[], options: Options) =>
      intervene(numbers, options, {
        done: 'parked',
        scope: { isUnfinished: true },
        apply: (operator, selected, intervention) => operator.park(selected, intervention),
      }),
  );
  interventionCommand(orders, 'cancel', 'fail orders of which nothing can be charged').action(
    (numbers: string[], options: Options) =>
      intervene(numbers, options, {
        done: 'cancelled',
        scope: { isUnfinished: true },
        apply: (operator, selected, intervention) => operator.cancel(selected, intervention),
      }),
  );
}

function interventionCommand(orders: Command, name: string, description: string): Command {
  return withFilterOptions(reportingCommand(orders, name, description))
    .argument('[outOrderIds...]', "the platform's order numbers; or select by the filter options")
    .requiredOption('--note <text>', 'why, for the history')
    .option('--dry-run', 'report what would happen, and change nothing');
}

function intervene(numbers: string[], options: Options, action: Action): Promise<void> {
  const intervention = {
    actor: currentActor(),
    note: validate(noteText, options.note, '--note'),
    dryRun: options.dryRun ?? false,
    force: options.force,
  };
  return withApp(
    options,
    async (app) => {
      const store = app.get(STORE);
      const filter = await readFilter(options, store, app.config);
      if (numbers.length === 0 && Object.values(filter).every((value) => value === undefined)) {
        throw new InputError('give order numbers, or a filter such as --supplier or --parked');
      }
      const scope: OrderFilter = numbers.length > 0 ? { outOrderIds: numbers } : action.scope;
      const { orders, missing } = await selectOrders(store.orderSearch, {
        ...filter,
        ...scope,
        statuses: filter.statuses ?? scope.statuses,
      });
      const rulings = [
        ...(await action.apply(app.get(OPERATOR), orders, intervention)),
        ...missing.map((outOrderId) => ({
          platform: options.platform ?? '',
          outOrderId,
          refusal: 'there is no such order',
        })),
      ];
      report(rulings, options, action);
    },
    withoutLog,
  );
}

function report(rulings: Ruling[], options: Options, { done }: Action): void {
  const refused = rulings.filter(({ refusal }) => refusal !== undefined).length;
  const summary = {
    dryRun: options.dryRun ?? false,
    done: rulings.length - refused,
    refused,
    orders: rulings,
  };
  const outcome = options.dryRun ? `would be ${done}` : done;
  printReport(options, summary, () => {
    const rows = rulings.map(({ platform, outOrderId, refusal }) => [
      platform,
      outOrderId,
      refusal ? `refused: ${refusal}` : outcome,
    ]);
    return `${formatTable(rows)}\n${summary.done} ${outcome}, ${refused} refused`.trimStart();
  });
  if (refused > 0) process.exitCode = EXIT.failed;
}
