import type { Command } from 'commander';
import { orderRulesOf } from '../../adapters/settings/order-rules.js';
import type { Config } from '../../adapters/settings/schema.js';
import type { RouteReport } from '../../domain/views/routes.js';
import { formatMoney } from '../../lib/money.js';
import { explainRoute, routeQuery } from '../../services/orders/route-queries.js';
import { withStore } from './context.js';
import { readOptions, reportingCommand, type CommonOptions } from './options.js';
import { formatTable, printReport, say } from './output.js';

export function addCommands(program: Command): void {
  reportingCommand(program, 'route', 'show which suppliers an order would go to, and why')
    .requiredOption('--product <name>', 'the product')
    .option('--account <account>', 'the phone number or account')
    .option('--carrier <name>', 'as a platform would state it')
    .option('--province <name>', 'as a platform would state it')
    .option('--quantity <count>', 'by default 1')
    .option('--price-yuan <amount>', "what the order pays; by default the product's price")
    .action((options: CommonOptions) =>
      withStore(options, async (context) => {
        const rules = orderRulesOf(context.config, () => undefined);
        const report = await explainRoute(context, rules, readOptions(routeQuery, options));
        printReport(options, report, () => formatRoute(report, context.config));
      }),
    );
}

function formatRoute(
  { account, carrier, province, isVirtual, routing, routes, skipped }: RouteReport,
  config: Config,
): string {
  const place = [
    carrier ?? 'no known carrier',
    isVirtual && '(a virtual operator)',
    province ?? 'no known province',
  ];
  const rows = [
    ...routes.map(({ supplier, costFen, reasonCode }, index) => [
      `${index + 1}.`,
      supplier,
      costFen === null ? '' : formatMoney(costFen),
      say(reasonCode, config),
    ]),
    ...skipped.map(({ supplier, reasonCode }) => ['-', supplier, '', say(reasonCode, config)]),
  ];
  return `${account && `${account}: ${place.filter(Boolean).join(', ')}; `}routing: ${routing}\n${formatTable(rows)}`;
}
