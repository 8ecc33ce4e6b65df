import { Option, type Command } from 'commander';
import type { OrderRequest } from '../../domain/orders/interventions.js';
import { RESOLUTIONS, type Resolution } from '../../domain/orders/resolution.js';
import { noteText } from '../../engine/records/attribution.js';
import { validate } from '../../lib/input/validate.js';
import type { OrderAction } from '../../services/orders/selection.js';
import { printActionReport } from './action-report.js';
import { currentActor, withApp } from './context.js';
import { DRY_RUN, reportingCommand, type CommonOptions } from './options.js';
import { readQuery, withFilterOptions } from './order-filter.js';

type Options = CommonOptions & Omit<OrderRequest, 'actor'> & { dryRun?: boolean };

const PLAIN_ACTIONS = [
  { name: 'park', done: 'parked', description: 'stop working on orders until a person says so' },
  {
    name: 'cancel',
    done: 'cancelled',
    description: 'fail waiting orders, and others if their open request fails',
  },
  { name: 'reverse', done: 'marked as reversed', description: 'record that a supplier took a charge back' },
  {
    name: 'refund',
    done: 'recorded as refunded',
    description: 'record that the buyer of a reversed order was refunded',
  },
] as const;

export function addActionCommands(orders: Command): void {
  actionCommand(orders, 'resolve', 'settle parked orders')
    .addOption(new Option('--as <result>', 'what really happened').choices(RESOLUTIONS).makeOptionMandatory())
    .option('--force', 'overrule an imported result, or what the supplier said earlier and does not repeat')
    .option('--charged-elsewhere', 'confirm that orders which no supplier took were topped up by other means')
    .option('--not-refunded', 'confirm that the platform has not refunded orders that are in doubt')
    .action((numbers: string[], options: Options & { as: Resolution }) =>
      act(numbers, options, { name: 'resolve', as: options.as }, `resolved as ${options.as}`),
    );
  actionCommand(orders, 'repush', 'take orders up now; the parked get a fresh deadline and budgets')
    .option(
      '--accept-price',
      'let named orders go on that pay less than half of the listed price, or less than they cost',
    )
    .action((numbers: string[], options: Options) => act(numbers, options, { name: 'repush' }, 're-pushed'));
  actionCommand(orders, 'charge-again', 'make one new order for a reversed one, with no callback')
    .option('--not-refunded', 'confirm that the buyer has had neither a refund nor a new charge')
    .action((numbers: string[], options: Options) =>
      act(numbers, options, { name: 'charge-again' }, 'charged again'),
    );
  actionCommand(orders, 'unreverse', 'withdraw a reversal that was a mistake')
    .option('--not-refunded', 'confirm that the buyer has had neither a refund nor a new charge')
    .action((numbers: string[], options: Options) =>
      act(numbers, options, { name: 'unreverse' }, 'no longer reversed'),
    );
  for (const { name, done, description } of PLAIN_ACTIONS) {
    actionCommand(orders, name, description).action((numbers: string[], options: Options) =>
      act(numbers, options, { name }, done),
    );
  }
}

function actionCommand(orders: Command, name: string, description: string): Command {
  return withFilterOptions(reportingCommand(orders, name, description))
    .argument('[outOrderIds...]', "the platform's order numbers; or select by the filter options")
    .requiredOption('--note <text>', 'why, for the history')
    .option(...DRY_RUN);
}

function act(numbers: string[], options: Options, action: OrderAction, done: string): Promise<void> {
  const note = validate(noteText, options.note, '--note');
  const request = { ...options, actor: currentActor(), note, dryRun: options.dryRun ?? false };
  return withApp(options, async ({ services, config }) => {
    const report = await services.orderOperations.act(readQuery(numbers, options, config), action, request);
    const rows = report.orders.map((row) => ({ ...row, names: [row.platform, row.outOrderId] }));
    printActionReport(options, report, done, rows, config);
  });
}
