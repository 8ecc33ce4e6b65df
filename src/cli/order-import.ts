import type { Command } from 'commander';
import { OrderImport, type ImportReport } from '../transfer/order-import.js';
import { ORDER_ENGINE, SETUP, STORE } from '../wiring/tokens.js';
import { reportingCommand, withApp, withoutLog, type CommonOptions } from './context.js';
import { EXIT, formatTable, printReport } from './output.js';
import { withProgress } from './progress.js';

export function addImportCommand(orders: Command): void {
  reportingCommand(orders, 'import', "take in the previous system's orders")
    .argument('<file>', 'CSV or xlsx')
    .option('--platform <name>', 'for a file that has no platform column')
    .option('--dry-run', 'report what would happen, and change nothing')
    .action(importOrders);
}

function importOrders(
  path: string,
  options: CommonOptions & { platform?: string; dryRun?: boolean },
): Promise<void> {
  const { platform, dryRun = false } = options;
  return withApp(
    options,
    async (app) => {
      const orderImport = new OrderImport(
        app.get(STORE).orders,
        app.get(ORDER_ENGINE).runner,
        app.get(SETUP)().rules,
      );
      const report = await withProgress('{value}/{total}', (context) =>
        orderImport.run(path, { platform, dryRun }, context),
      );
      printReport(options, report, () => formatImport(report));
      if (report.conflictCount > 0) process.exitCode = EXIT.failed;
    },
    withoutLog,
  );
}

function formatImport({
  dryRun,
  imported,
  parked,
  alreadyThere,
  conflictCount,
  conflicts,
}: ImportReport): string {
  const rows = conflicts.map(({ platform, outOrderId, here, inFile }) => [
    platform,
    outOrderId,
    `is ${here} here, and ${inFile} in the file; left as it is`,
  ]);
  const counts = `${dryRun ? 'Would import' : 'Imported'} ${imported}, of them ${parked} parked. Already there: ${alreadyThere}, of them ${conflictCount} with another result.`;
  return `${formatTable(rows)}\n${counts}`.trimStart();
}
