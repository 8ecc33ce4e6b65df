import type { Command } from 'commander';
import { listOrders, showOrder } from '../../services/orders/queries.js';
import { orderTable } from '../../services/orders/reports.js';
import { printList, withStore } from './context.js';
import { reportingCommand, withLimitOption, type CommonOptions } from './options.js';
import { addActionCommands } from './order-actions.js';
import { readQuery, withFilterOptions } from './order-filter.js';
import { addImportCommand } from './order-import.js';
import { formatOrder, formatOrderList } from './order-text.js';
import { printReport } from './output.js';
import { exportTo } from './reports.js';

export function addCommands(program: Command): void {
  const orders = program.command('orders').description('look at orders, and act on them');
  withLimitOption(withFilterOptions(reportingCommand(orders, 'list', 'list orders, newest first'))).action(
    list,
  );
  reportingCommand(orders, 'show', "tell one order's story")
    .argument('<outOrderId>', "the platform's order number")
    .option('--platform <name>', 'needed if two platforms have that number')
    .action(show);
  addActionCommands(orders);
  addImportCommand(orders);
  withFilterOptions(reportingCommand(orders, 'export', 'write the orders that match to a file'))
    .argument('<file>', 'a new .csv or .xlsx file')
    .action((file: string, options: CommonOptions) =>
      withStore(options, (context) =>
        exportTo(file, orderTable(context, readQuery([], options, context.config)), options),
      ),
    );
}

function list(options: CommonOptions & { limit: string }): Promise<void> {
  return withStore(options, (context) =>
    printList(
      options,
      (limit) => listOrders(context, readQuery([], options, context.config), limit),
      (views) => formatOrderList(views, context.config),
    ),
  );
}

function show(outOrderId: string, options: CommonOptions): Promise<void> {
  return withStore(options, async (context) => {
    const details = await showOrder(context, readQuery([outOrderId], options, context.config));
    printReport(options, details, () => formatOrder(details, context.config));
  });
}
