import type { Command } from 'commander';
import { reconciliationRequest } from '../statements/reconciler.js';
import type { ReconciliationReport } from '../statements/review.js';
import { RECONCILER } from '../wiring/tokens.js';
import { readOptions, reportingCommand, withApp, withoutLog, type CommonOptions } from './context.js';
import { EXIT, formatTable, printReport } from './output.js';
import { withProgress } from './progress.js';

const ROWS_PRINTED = 100;

export function addReconcileCommand(program: Command): void {
  reportingCommand(program, 'reconcile', "compare a supplier's statement with the books")
    .argument('<file>', 'CSV or xlsx')
    .requiredOption('--supplier <name>', 'whose it is')
    .requiredOption('--date <day>', 'the day that it is for, or its first: YYYY-MM-DD')
    .option('--until <day>', 'its last day')
    .option('--apply', 'settle the open requests that it lists as charged or failed')
    .option('--dry-run', 'report what would happen, and change nothing')
    .action(reconcile);
}

function reconcile(path: string, options: CommonOptions): Promise<void> {
  const request = readOptions(reconciliationRequest, options);
  return withApp(
    options,
    async (app) => {
      const report = await withProgress('{percentage}%', (context) =>
        app.get(RECONCILER).reconcile({ path, name: path }, request, context),
      );
      printReport(
        options,
        report,
        () => formatReconciliation(report) + (request.dryRun ? ' This was a dry run.' : ''),
      );
      if (report.differenceCount > 0) process.exitCode = EXIT.differences;
    },
    withoutLog,
  );
}

export function formatReconciliation({
  matched,
  held,
  applied,
  settlements,
  differenceCount,
  differences,
}: ReconciliationReport): string {
  const rows = differences
    .slice(0, ROWS_PRINTED)
    .map(({ kind, requestId, outOrderId = '', message }) => [kind, requestId, outOrderId, message]);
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
