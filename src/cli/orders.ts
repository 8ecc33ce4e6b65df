import type { Command } from 'commander';
import { listOrders, showOrder } from '../operations/orders.js';
import { orderTable } from '../operations/reports.js';
import { printList, reportingCommand, withLimitOption, withStore, type CommonOptions } from './context.js';
import { addInterventionCommands } from './interventions.js';
import { readQuery, withFilterOptions } from './order-filter.js';
import { addImportCommand } from './order-import.js';
import { formatOrder, formatOrderList } from './order-text.js';
import { printReport } from './output.js';
import { exportTo } from './reports.js';

export function addOrderCommands(program: Command): void {
  const orders = program.command('orders').description('look at orders, and act on them');
  withLimitOption(withFilterOptions(reportingCommand(orders, 'list', 'list orders, newest first'))).action(
    list,
  );
  reportingCommand(orders, 'show', "tell one order's story")
    .argument('<outOrderId>', "the platform's order number")
    .option('--platform <name>', 'needed if two platforms have that number')
    .action(show);
  addInterventionCommands(orders);
  addImportCommand(orders);
  withFilterOptions(reportingCommand(orders, 'export', 'write the orders that match to a file'))
    .argument('<file>', 'a new .csv or .xlsx file')
    .action((file: string, options: CommonOptions) =>
      withStore(options, (books) =>
        exportTo(file, orderTable(books, readQuery([], options, books.config)), options),
      ),
    );
}

function list(options: CommonOptions & { limit: string }): Promise<void> {
  return withStore(options, (books) =>
    printList(
      options,
      (limit) => listOrders(books, readQuery([], options, books.config), limit),
      (views) => formatOrderList(views, books.config.timezone),
    ),
  );
}

function show(outOrderId: string, options: CommonOptions): Promise<void> {
  return withStore(options, async (books) => {
    const story = await showOrder(books, readQuery([outOrderId], options, books.config));
    printReport(options, story, () => formatOrder(story, story.history, books.config.timezone));
  });
}
