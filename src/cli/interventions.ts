import { Option, type Command } from 'commander';
import { validate } from '../input/input-error.js';
import { actOnOrders, type OrderAction } from '../operations/orders.js';
import { RESOLUTIONS, type Resolution } from '../orders/interventions.js';
import { noteText } from '../retry/signature.js';
import { OPERATOR, STORE } from '../wiring/tokens.js';
import { currentActor, reportingCommand, withApp, withoutLog, type CommonOptions } from './context.js';
import { readQuery, withFilterOptions } from './order-filter.js';
import { EXIT, formatTable, printReport } from './output.js';

interface Options extends CommonOptions {
  note: string;
  dryRun?: boolean;
  force?: boolean;
  chargedElsewhere?: boolean;
  notRefunded?: boolean;
  acceptPrice?: boolean;
}

const PLAIN_ACTIONS = [
  { name: 'park', done: 'parked', description: 'stop working on orders until a person says so' },
  { name: 'cancel', done: 'cancelled', description: 'fail orders of which nothing can be charged' },
] as const;

export function addInterventionCommands(orders: Command): void {
  interventionCommand(orders, 'resolve', 'settle parked orders')
    .addOption(new Option('--as <result>', 'what really happened').choices(RESOLUTIONS).makeOptionMandatory())
    .option('--force', 'overrule an imported result, or what the supplier said earlier and does not repeat')
    .option('--charged-elsewhere', 'confirm that orders which no supplier took were topped up by other means')
    .option('--not-refunded', 'confirm that the platform has not refunded orders that are in doubt')
    .action((numbers: string[], options: Options & { as: Resolution }) =>
      intervene(numbers, options, { name: 'resolve', as: options.as }, `resolved as ${options.as}`),
    );
  interventionCommand(orders, 'repush', 'take orders up now; the parked get a fresh deadline and budgets')
    .option('--accept-price', 'let named orders go on that pay less than half of the listed price')
    .action((numbers: string[], options: Options) =>
      intervene(numbers, options, { name: 'repush' }, 're-pushed'),
    );
  for (const { name, done, description } of PLAIN_ACTIONS) {
    interventionCommand(orders, name, description).action((numbers: string[], options: Options) =>
      intervene(numbers, options, { name }, done),
    );
  }
}

function interventionCommand(orders: Command, name: string, description: string): Command {
  return withFilterOptions(reportingCommand(orders, name, description))
    .argument('[outOrderIds...]', "the platform's order numbers; or select by the filter options")
    .requiredOption('--note <text>', 'why, for the history')
    .option('--dry-run', 'report what would happen, and change nothing');
}

function intervene(numbers: string[], options: Options, action: OrderAction, done: string): Promise<void> {
  const { dryRun = false, force, chargedElsewhere, notRefunded, acceptPrice } = options;
  const intervention = {
    actor: currentActor(),
    note: validate(noteText, options.note, '--note'),
    dryRun,
    force,
    chargedElsewhere,
    notRefunded,
    acceptPrice,
  };
  const outcome = dryRun ? `would be ${done}` : done;
  return withApp(
    options,
    async (app) => {
      const books = { store: app.get(STORE), config: app.config, operator: app.get(OPERATOR) };
      const report = await actOnOrders(books, readQuery(numbers, options, app.config), action, intervention);
      printReport(options, report, () => {
        const rows = report.orders.map(({ platform, outOrderId, refusal }) => [
          platform,
          outOrderId,
          refusal ? `refused: ${refusal}` : outcome,
        ]);
        return `${formatTable(rows)}\n${report.done} ${outcome}, ${report.refused} refused`.trimStart();
      });
      if (report.refused > 0) process.exitCode = EXIT.failed;
    },
    withoutLog,
  );
}
