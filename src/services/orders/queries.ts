import { z } from 'zod';
import type { StoredOrder } from '../../adapters/store/orders/order-search.js';
import { isImportedAsDelivered } from '../../domain/cards/given-cards.js';
import { accountSpellings, statusTerms, type OrderFilter } from '../../domain/orders/filter.js';
import { replacementNumberOf } from '../../domain/orders/reversal.js';
import { historyViewOf } from '../../domain/views/fields.js';
import type { MissingOrders, OrderDetails, OrderView } from '../../domain/views/orders.js';
import { commaSeparated, identifier, oneOrMany, truth } from '../../lib/input/fields.js';
import { splitPastedList } from '../../lib/input/pasted-list.js';
import { InputError, NotFoundError } from '../../lib/reasons/errors.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { MAX_ROWS_SEARCHED, searchWithin } from '../operations/bounded-search.js';
import type { ServiceContext } from '../operations/context.js';
import {
  MAX_LISTED,
  querySchema,
  reasonsShownAs,
  refuseReversedRange,
  refuseUnknownName,
  type QuerySchema,
} from '../operations/selection.js';
import { orderViewOf } from './view.js';

const FIELDS = {
  orderId: oneOrMany(identifier).describe("budan's own ids"),
  outOrderId: oneOrMany(identifier).describe("The platform's order numbers"),
  numbers: z
    .string('must be text')
    .transform((text): unknown => splitPastedList(text))
    .pipe(oneOrMany(identifier))
    .describe('More of those, as pasted: parted by lines, commas or spaces'),
  search: accountSpellings.describe('An order number, a phone number or account, or an order or request id'),
  platform: identifier,
  supplier: identifier,
  product: identifier,
  status: commaSeparated(statusTerms).describe('Statuses or legacy codes'),
  account: accountSpellings,
  parked: truth,
  reversed: truth,
};

/** How a person selects orders. */
export const orderQuery = (zone: string): QuerySchema<typeof FIELDS> => querySchema(FIELDS, zone);
export type OrderQuery = z.output<ReturnType<typeof orderQuery>>;

/** Newest first. `before` is the last order id of the page before. */
export async function listOrders(
  context: ServiceContext,
  query: OrderQuery,
  limit: number,
  before?: string,
): Promise<OrderView[]> {
  const filter = await orderFilterOf(context, query);
  const reach = await context.store.orderSearch.reach(filter, MAX_ROWS_SEARCHED, before);
  return searchWithin({ reach, limit, zone: context.config.timezone }, (from) =>
    readOrders(context, { ...filter, receivedFrom: from ?? filter.receivedFrom }, limit, before),
  );
}

/** However much of the table that takes. */
export async function readOrders(
  { store }: ServiceContext,
  filter: OrderFilter,
  limit: number,
  before?: string,
): Promise<OrderView[]> {
  const found = await store.orderSearch.list(filter, limit, before);
  const now = await store.now();
  return found.map((stored) => orderViewOf(stored, now));
}

/** Of the order numbers in a query, those that its list lacks. */
export async function missingOrdersOf(context: ServiceContext, query: OrderQuery): Promise<MissingOrders> {
  const { orderSearch } = context.store;
  const filter = await orderFilterOf(context, query);
  const numbers = filter.outOrderIds;
  if (!numbers) return { unknown: [], filteredOut: [] };
  const unknown = await orderSearch.unknownNumbers(numbers);
  const listed = await orderSearch.versions(filter, numbers.length + MAX_LISTED);
  const explained = new Set([...unknown, ...listed.map(([, , outOrderId]) => outOrderId)]);
  return { unknown, filteredOut: numbers.filter((number) => !explained.has(number)) };
}

/** Each number or id in the filter that selected no order, and why. */
export async function namesNotSelected(
  { store: { orderSearch } }: ServiceContext,
  filter: OrderFilter,
  selected: StoredOrder[],
): Promise<[name: string, why: Reason][]> {
  const found = new Set(selected.flatMap(({ order }) => [order.id, order.outOrderId]));
  const numbers = (filter.outOrderIds ?? []).filter((number) => !found.has(number));
  const ids = (filter.ids ?? []).filter((id) => !found.has(id));
  const unknown = new Set([...ids, ...(numbers.length > 0 ? await orderSearch.unknownNumbers(numbers) : [])]);
  for (const [id] of ids.length > 0 ? await orderSearch.versions({ ids }, ids.length) : [])
    unknown.delete(id);
  return [...new Set([...numbers, ...ids])].map((name) => [
    name,
    unknown.has(name) ? { code: 'no-such', subject: 'order' } : { code: 'filtered-out' },
  ]);
}

export async function showOrder(context: ServiceContext, query: OrderQuery): Promise<OrderDetails> {
  const { store } = context;
  const [stored] = await selectOrders(context, await orderFilterOf(context, query));
  if (!stored)
    throw new NotFoundError({
      code: 'none-named',
      subject: 'order',
      name: String(query.outOrderId ?? query.orderId),
    });
  const { order } = stored;
  const again = { platform: order.platform, outOrderIds: [replacementNumberOf(order)] };
  const [replacement] = order.progress.reversal ? await store.orderSearch.list(again, 1) : [];
  const now = await store.now();
  return {
    ...orderViewOf(stored, now),
    history: (await store.history.of(stored.id)).map(historyViewOf),
    lacksCards: isImportedAsDelivered(order) && (await store.orderCards.ofOrder(order.id)).length === 0,
    replacement: replacement && orderViewOf(replacement, now),
  };
}

export async function orderFilterOf(
  { store, config }: ServiceContext,
  query: OrderQuery,
): Promise<OrderFilter> {
  const { platform, supplier, product, outOrderId, numbers } = query;
  await refuseUnknownName('platform', platform, config, () => store.orderSearch.hasAny({ platform }));
  await refuseUnknownName('supplier', supplier, config, () => store.orderSearch.hasAny({ supplier }));
  await refuseUnknownName('product', product, config, () => store.orderSearch.hasAny({ product }));
  refuseReversedRange(query);
  return {
    ...{ ids: query.orderId, product, anyOf: query.search, accounts: query.account },
    ...{ platform, supplier, statuses: query.status, receivedFrom: query.since, receivedUntil: query.until },
    outOrderIds: numbers ? [...(outOrderId ?? []), ...numbers] : outOrderId,
    isParked: query.parked,
    isReversed: query.reversed,
    parkedReasons: await reasonsShownAs(query.reason, store.orderSearch),
  };
}

/** Refuses to guess between platforms. */
export async function selectOrders({ store }: ServiceContext, filter: OrderFilter): Promise<StoredOrder[]> {
  const orders = await store.orderSearch.list(filter, MAX_LISTED + 1);
  if (orders.length > MAX_LISTED) throw new InputError({ code: 'too-many-orders', most: MAX_LISTED });

  const platforms = new Map<string, string>();
  for (const { order } of filter.outOrderIds ? orders : []) {
    const other = platforms.get(order.outOrderId);
    if (other)
      throw new InputError({
        code: 'order-at-two-platforms',
        first: other,
        second: order.platform,
        outOrderId: order.outOrderId,
      });
    platforms.set(order.outOrderId, order.platform);
  }
  return orders;
}
