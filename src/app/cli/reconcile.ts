import type { Command } from 'commander';
import type { Config } from '../../adapters/settings/schema.js';
import type { ReconciliationReport } from '../../domain/views/statements.js';
import { messageOf } from '../../lib/errors.js';
import { formatMoney } from '../../lib/money.js';
import { InputError, reasonOf } from '../../lib/reasons/errors.js';
import { reconciliationRequest } from '../../services/statements/request.js';
import { fileSource } from '../../services/statements/source.js';
import { withApp } from './context.js';
import { EXIT } from './exit-codes.js';
import { DRY_RUN, readOptions, reportingCommand, type CommonOptions } from './options.js';
import { formatTable, printReport, say } from './output.js';
import { withProgress } from './progress.js';
import { formatStatements } from './statements.js';

const ROWS_PRINTED = 100;
const HOW_TO_CONFIRM = ' (--confirm)';

export function addCommands(program: Command): void {
  reportingCommand(program, 'reconcile', "compare a supplier's statement or a platform's bill with the books")
    .argument('[file]', 'CSV or xlsx')
    .option('--supplier <name>', 'whose statement it is')
    .option('--platform <name>', 'or whose bill')
    .requiredOption('--date <day>', 'the day that it is for, or its first: YYYY-MM-DD')
    .option('--until <day>', 'its last day')
    .option('--fetch', 'in place of a file, ask the supplier for its list of that day')
    .option('--apply', 'settle the open requests that it lists as charged or failed')
    .option('--confirm', 'take it although it matches next to nothing')
    .option(...DRY_RUN)
    .action(reconcile);
}

function reconcile(path: string | undefined, options: CommonOptions & { fetch?: true }): Promise<void> {
  if ((path === undefined) === !options.fetch) throw new InputError('give either a file or --fetch');
  const request = readOptions(reconciliationRequest, options);
  return withApp(options, async (app) => {
    const report = await withProgress('{percentage}%', (context) =>
      path === undefined
        ? app.services.statementFetcher.reconcile(request, context)
        : app.services.reconciler.reconcile(fileSource({ path, name: path }), request, context),
    ).catch((error: unknown) => {
      throw reasonOf(error).code === 'statement-doubtful'
        ? new InputError(messageOf(error) + HOW_TO_CONFIRM)
        : error;
    });
    printReport(options, report, () => formatReconciliation(report, app.config));
    if (report.differenceCount > 0) process.exitCode = EXIT.differences;
  });
}

export function formatReconciliation(report: ReconciliationReport, config: Config): string {
  const { matched, held, applied, differenceCount, replaces, doubtCode } = report;
  const isDry = report.statementId === null;
  const where = isDry ? '`--json` has up to 10,000' : '`budan discrepancies export` has them all';
  const counts = [
    `Matched ${matched}, settled ${applied}, held ${held}, different ${differenceCount}.`,
    ...(differenceCount > ROWS_PRINTED ? [`The first ${ROWS_PRINTED} are shown; ${where}.`] : []),
    ...(isDry ? ['This was a dry run.'] : []),
  ];
  return [
    ...tablesOf(report, config)
      .filter((table) => table.length > 1)
      .map((table) => `${formatTable(table)}\n`),
    ...(replaces.length > 0
      ? [`It ${isDry ? 'would replace' : 'replaced'}:\n${formatStatements(replaces)}\n`]
      : []),
    ...(doubtCode && isDry ? [say(doubtCode, config) + HOW_TO_CONFIRM] : []),
    formatTotals(report),
    counts.join(' '),
  ].join('\n');
}

function tablesOf(
  { settlements, differences, unknownTypes }: ReconciliationReport,
  config: Config,
): string[][][] {
  const settled = settlements
    .slice(0, ROWS_PRINTED)
    .map(({ wasCharged, requestId, outOrderId }) => [
      wasCharged ? 'charged' : 'failed',
      requestId,
      outOrderId,
    ]);
  const different = differences
    .slice(0, ROWS_PRINTED)
    .map(({ kind, requestId = '', outOrderId = '', amountFen, messageCode, isClosed }) => [
      ...[kind, requestId, outOrderId],
      amountFen === null ? '' : formatMoney(amountFen),
      say(messageCode, config) + (isClosed ? ' (closed)' : ''),
    ]);
  const unknown = unknownTypes.map(({ type, rows, amountFen }) => [
    type,
    String(rows),
    formatMoney(amountFen),
  ]);
  return [
    [['SETTLED AS', 'REQUEST', 'ORDER'], ...settled],
    [['KIND', 'REQUEST', 'ORDER', 'AMOUNT', 'WHAT'], ...different],
    [['UNKNOWN TYPE, COUNTED AS OTHER', 'ROWS', 'AMOUNT'], ...unknown],
  ];
}

function formatTotals({
  totals: { chargedFen, refundedFen, feeFen, otherFen },
}: ReconciliationReport): string {
  const apart =
    feeFen === 0 && otherFen === 0 ? '' : `, fees ${formatMoney(feeFen)}, other ${formatMoney(otherFen)}`;
  return `It lists ${formatMoney(chargedFen)}, refunds ${formatMoney(refundedFen)}${apart}.`;
}
