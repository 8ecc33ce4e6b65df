import type { Command } from 'commander';
import type { Config } from '../../adapters/settings/schema.js';
import type { ReconciliationReport } from '../../domain/views/books.js';
import { reconciliationRequest } from '../../services/statements/request.js';
import { withApp } from './context.js';
import { EXIT } from './exit-codes.js';
import { DRY_RUN, readOptions, reportingCommand, type CommonOptions } from './options.js';
import { formatTable, printReport, say } from './output.js';
import { withProgress } from './progress.js';

const ROWS_PRINTED = 100;

export function addCommands(program: Command): void {
  reportingCommand(program, 'reconcile', "compare a supplier's statement with the books")
    .argument('<file>', 'CSV or xlsx')
    .requiredOption('--supplier <name>', 'whose it is')
    .requiredOption('--date <day>', 'the day that it is for, or its first: YYYY-MM-DD')
    .option('--until <day>', 'its last day')
    .option('--apply', 'settle the open requests that it lists as charged or failed')
    .option(...DRY_RUN)
    .action(reconcile);
}

function reconcile(path: string, options: CommonOptions): Promise<void> {
  const request = readOptions(reconciliationRequest, options);
  return withApp(options, async (app) => {
    const report = await withProgress('{percentage}%', (context) =>
      app.services.reconciler.reconcile({ path, name: path }, request, context),
    );
    printReport(
      options,
      report,
      () => formatReconciliation(report, app.config) + (request.dryRun ? ' This was a dry run.' : ''),
    );
    if (report.differenceCount > 0) process.exitCode = EXIT.differences;
  });
}

export function formatReconciliation(report: ReconciliationReport, config: Config): string {
  const { matched, held, applied, settlements, differenceCount, differences } = report;
  const rows = differences
    .slice(0, ROWS_PRINTED)
    .map(({ kind, requestId, outOrderId = '', messageCode }) => [
      kind,
      requestId,
      outOrderId,
      say(messageCode, config),
    ]);
  const rest = differenceCount > rows.length ? ' `budan discrepancies export` has them all.' : '';
  const counts = `Matched ${matched}, settled ${applied}, held ${held}, different ${differenceCount}.${rest}`;
  const settled = settlements
    .slice(0, ROWS_PRINTED)
    .map(({ wasCharged, requestId, outOrderId }) => [
      wasCharged ? 'charged' : 'failed',
      requestId,
      outOrderId,
    ]);
  const tables = [
    [['SETTLED AS', 'REQUEST', 'ORDER'], ...settled],
    [['KIND', 'REQUEST', 'ORDER', 'WHAT'], ...rows],
  ].filter((table) => table.length > 1);
  return [...tables.map((table) => `${formatTable(table)}\n`), counts].join('\n');
}
