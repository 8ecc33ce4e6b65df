import type { Command } from 'commander';
import { wholeNumber } from '../input/fields.js';
import { validate } from '../input/input-error.js';
import { MAX_SELECTED_ORDERS, selectOrders } from '../orders/selection.js';
import { viewOf } from '../orders/view.js';
import { reportingCommand, withStore, type CommonOptions } from './context.js';
import { addInterventionCommands } from './interventions.js';
import { readFilter, withFilterOptions, type FilterOptions } from './order-filter.js';
import { formatOrder, formatOrderList } from './order-text.js';
import { printReport } from './output.js';

export function addOrderCommands(program: Command): void {
  const orders = program.command('orders').description('look at orders, and act on them');
  withFilterOptions(reportingCommand(orders, 'list', 'list orders, newest first'))
    .option('--limit <count>', 'list at most this many', '1000')
    .action(list);
  reportingCommand(orders, 'show', "tell one order's story")
    .argument('<outOrderId>', "the platform's order number")
    .option('--platform <name>', 'needed if two platforms have that number')
    .action(show);
  addInterventionCommands(orders);
}

function list(options: CommonOptions & FilterOptions & { limit: string }): Promise<void> {
  const limit = validate(wholeNumber(1, MAX_SELECTED_ORDERS), options.limit, '--limit');
  return withStore(options, async (store, config) => {
    const found = await store.orderSearch.list(await readFilter(options, store, config), limit + 1);
    const now = await store.now();
    const views = found.slice(0, limit).map((stored) => viewOf(stored, now));
    printReport(options, views, () => formatOrderList(views, config.timezone));
    if (found.length > limit)
      console.error(`These are the newest ${limit}. For more, raise --limit or give --until.`);
  });
}

function show(outOrderId: string, options: CommonOptions & FilterOptions): Promise<void> {
  return withStore(options, async (store, config) => {
    const filter = { ...(await readFilter(options, store, config)), outOrderIds: [outOrderId] };
    const [stored] = (await selectOrders(store.orderSearch, filter)).orders;
    if (!stored) throw new Error(`there is no order ${outOrderId}`);
    const view = viewOf(stored, await store.now());
    const history = await store.history.of(stored.order.id);
    printReport(options, { ...view, history }, () => formatOrder(view, history, config.timezone));
  });
}
