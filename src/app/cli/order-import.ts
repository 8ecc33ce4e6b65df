import type { Command } from 'commander';
import type { ImportReport } from '../../domain/views/orders.js';
import { withApp } from './context.js';
import { EXIT } from './exit-codes.js';
import { DRY_RUN, reportingCommand, type CommonOptions } from './options.js';
import { formatTable, printReport } from './output.js';
import { withProgress } from './progress.js';

export function addImportCommand(orders: Command): void {
  reportingCommand(orders, 'import', "take in the previous system's orders")
    .argument('<file>', 'CSV or xlsx')
    .option('--platform <name>', 'for a file that has no platform column')
    .option(...DRY_RUN)
    .action(importOrders);
}

function importOrders(
  path: string,
  options: CommonOptions & { platform?: string; dryRun?: boolean },
): Promise<void> {
  const { platform, dryRun = false } = options;
  return withApp(options, async (app) => {
    const { store, orderEngine, setup } = app.services;
    const { OrderImport } = await import('../../services/transfer/order-import.js');
    const orderImport = new OrderImport(store.orders, orderEngine, setup());
    const report = await withProgress('{value}/{total}', (context) =>
      orderImport.run({ path, name: path }, { platform, dryRun }, context),
    );
    printReport(options, report, () => formatImport(report));
    if (report.conflictCount > 0) process.exitCode = EXIT.failed;
  });
}

function formatImport(report: ImportReport): string {
  const { dryRun, imported, parked, alreadyThere, conflictCount, conflicts } = report;
  const rows = conflicts.map(({ platform, outOrderId, here, inFile }) => [
    platform,
    outOrderId,
    `is ${here} here, and ${inFile} in the file; left as it is`,
  ]);
  const counts = `${dryRun ? 'Would import' : 'Imported'} ${imported}, of them ${parked} parked. Already there: ${alreadyThere}, of them ${conflictCount} with another result.`;
  return `${formatTable(rows)}\n${counts}`.trimStart();
}
