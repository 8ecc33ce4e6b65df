import type { Command } from 'commander';
import { orderExport } from '../../services/books/record-exports.js';
import { listOrders, missingOrdersOf, showOrder } from '../../services/orders/queries.js';
import { printList, withStore } from './context.js';
import { exportTo, withLanguageOption, type ExportOptions } from './exporting.js';
import { reportingCommand, withPagingOptions, type CommonOptions, type PagingOptions } from './options.js';
import { addActionCommands } from './order-actions.js';
import { readQuery, withFilterOptions } from './order-filter.js';
import { addImportCommand } from './order-import.js';
import { formatOrder, formatOrderList } from './order-text.js';
import { printReport } from './output.js';

export function addCommands(program: Command): void {
  const orders = program.command('orders').description('look at orders, and act on them');
  withPagingOptions(withFilterOptions(reportingCommand(orders, 'list', 'list orders, newest first'))).action(
    list,
  );
  reportingCommand(orders, 'show', "tell one order's story")
    .argument('<outOrderId>', "the platform's order number")
    .option('--platform <name>', 'needed if two platforms have that number')
    .action(show);
  addActionCommands(orders);
  addImportCommand(orders);
  withLanguageOption(
    withFilterOptions(reportingCommand(orders, 'export', 'write the orders that match to a file')),
  )
    .argument('<file>', 'a new .csv or .xlsx file')
    .action((file: string, options: ExportOptions) =>
      withStore(options, (context) =>
        exportTo(file, options, context.config, (language) =>
          orderExport(context, readQuery([], options, context.config), language),
        ),
      ),
    );
}

function list(options: PagingOptions): Promise<void> {
  return withStore(options, async (context) => {
    const query = readQuery([], options, context.config);
    await printList(
      options,
      (limit, before) => listOrders(context, query, limit, before),
      ({ orderId }) => orderId,
      (views) => formatOrderList(views, context.config),
    );
    const { unknown, filteredOut } = await missingOrdersOf(context, query);
    if (unknown.length > 0) console.error(`Not found: ${unknown.join(' ')}`);
    if (filteredOut.length > 0) console.error(`Left out by the other filters: ${filteredOut.join(' ')}`);
  });
}

function show(outOrderId: string, options: CommonOptions): Promise<void> {
  return withStore(options, async (context) => {
    const details = await showOrder(context, readQuery([outOrderId], options, context.config));
    printReport(options, details, () => formatOrder(details, context.config));
  });
}
