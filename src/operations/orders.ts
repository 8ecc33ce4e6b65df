import { z } from 'zod';
import { commaSeparated, identifier, oneOrMany, truth } from '../input/fields.js';
import { InputError, NotFoundError } from '../input/input-error.js';
import { accountSpellings, refuseSenselessFilter, statusTerms, type OrderFilter } from '../orders/filter.js';
import type { Resolution } from '../orders/interventions.js';
import type { Intervention, Operator, Ruling } from '../orders/operator.js';
import { OrderStatus } from '../orders/status.js';
import { viewOf, type OrderView } from '../orders/view.js';
import type { HistoryEntry } from '../store/history.js';
import type { StoredOrder } from '../store/order-search.js';
import { timeBound } from '../time/zoned-time.js';
import { isEmpty, MAX_LISTED, previewOf, type Books, type Preview } from './context.js';

const fieldsIn = (zone: string) => ({
  orderId: oneOrMany(identifier).describe("budan's own ids"),
  outOrderId: oneOrMany(identifier).describe("The platform's order numbers"),
  search: accountSpellings.describe('An order number, a phone number or account, or an order or request id'),
  platform: identifier,
  supplier: identifier,
  status: commaSeparated(statusTerms).describe('Statuses or legacy codes'),
  account: accountSpellings,
  parked: truth,
  reason: z.string('must be text').describe('Why they are parked, exactly'),
  since: timeBound(zone, 'start'),
  until: timeBound(zone, 'end'),
});
type Fields = ReturnType<typeof fieldsIn>;

/** How a person selects orders. */
export function orderQuery(
  zone: string,
): z.ZodObject<{ [Name in keyof Fields]: z.ZodOptional<Fields[Name]> }, z.core.$strict> {
  return z.strictObject(fieldsIn(zone)).partial();
}
export type OrderQuery = z.output<ReturnType<typeof orderQuery>>;

export type OrderAction = { name: 'repush' | 'park' | 'cancel' } | { name: 'resolve'; as: Resolution };

export interface OrderRulings {
  dryRun: boolean;
  done: number;
  refused: number;
  orders: Ruling[];
}

/** Newest first. `before` is the last order id of the page before. */
export async function listOrders(
  books: Books,
  query: OrderQuery,
  limit: number,
  before?: string,
): Promise<OrderView[]> {
  const found = await books.store.orderSearch.list(await filterOf(books, query), limit, before);
  const now = await books.store.now();
  return found.map((stored) => viewOf(stored, now));
}

export async function showOrder(
  books: Books,
  query: OrderQuery,
): Promise<OrderView & { history: HistoryEntry[] }> {
  const { store } = books;
  const [stored] = await select(books, await filterOf(books, query));
  if (!stored) throw new NotFoundError(`there is no order ${String(query.outOrderId ?? query.orderId)}`);
  return { ...viewOf(stored, await store.now()), history: await store.history.of(stored.order.id) };
}

/** The orders that an action would be tried on, as far as one intervention reaches. */
export async function previewOrders(books: Books, query: OrderQuery, action: OrderAction): Promise<Preview> {
  const filter = narrowedTo(action, await filterOf(books, query));
  // The action that follows names these orders, so it could no longer tell that a filter picked them.
  if (isBroad(filter) && action.name !== 'park') filter.isNotHeld = true;
  return previewOf(await books.store.orderSearch.versions(filter, MAX_LISTED + 1));
}

export async function actOnOrders(
  books: Books & { operator: Operator },
  query: OrderQuery,
  action: OrderAction,
  intervention: Intervention,
): Promise<OrderRulings> {
  const { operator } = books;
  const filter = await filterOf(books, query);
  if (intervention.acceptPrice && (filter.outOrderIds ?? filter.ids) === undefined)
    throw new InputError('a price is accepted only for orders that are named, not by a filter');
  const orders = await select(books, narrowedTo(action, filter));
  const picked = {
    ...intervention,
    isByFilter: isBroad(filter),
    chargedElsewhere: intervention.chargedElsewhere === true || singlesOutReceived(filter, orders),
  };
  const rulings = await (action.name === 'resolve'
    ? operator.resolve(orders, action.as, picked)
    : operator[action.name](orders, picked));

  const found = new Set(orders.flatMap(({ order }) => [order.id, order.outOrderId]));
  for (const name of new Set([...(filter.outOrderIds ?? []), ...(filter.ids ?? [])])) {
    if (!found.has(name))
      rulings.push({ platform: filter.platform ?? '', outOrderId: name, refusal: 'there is no such order' });
  }
  const refused = rulings.filter(({ refusal }) => refusal !== undefined).length;
  return { dryRun: intervention.dryRun, done: rulings.length - refused, refused, orders: rulings };
}

async function filterOf({ store, config }: Books, query: OrderQuery): Promise<OrderFilter> {
  const filter: OrderFilter = {
    ids: query.orderId,
    outOrderIds: query.outOrderId,
    anyOf: query.search,
    platform: query.platform,
    supplier: query.supplier,
    statuses: query.status,
    accounts: query.account,
    isParked: query.parked,
    parkedReason: query.reason,
    receivedFrom: query.since,
    receivedUntil: query.until,
  };
  await refuseSenselessFilter(filter, config, (named) => store.orderSearch.hasAny(named));
  return filter;
}

/** A filter selects only the orders that the action is meant for. Those that are named are each given an answer. */
function narrowedTo(action: OrderAction, filter: OrderFilter): OrderFilter {
  if (isEmpty(filter)) throw new InputError('give order numbers, or a filter such as a supplier or parked');
  if (filter.outOrderIds ?? filter.ids) return filter;
  // Parking the parked would lose their reasons.
  if (action.name === 'park')
    return {
      ...filter,
      isUnfinished: true,
      isParked: filter.isParked ?? (filter.parkedReason === undefined ? false : undefined),
    };
  // An order that a person stopped, perhaps to top it up by hand, goes on only if it is named or its reason is.
  if (action.name === 'repush')
    return { ...filter, isUnfinished: true, isNotHeld: isBroad(filter) || undefined };
  if (action.name !== 'resolve') return { ...filter, isUnfinished: true };
  // An order that only waits for a supplier has no request which that supplier could have charged.
  const statuses = filter.statuses ?? (action.as === 'charged' ? [OrderStatus.CHARGING] : undefined);
  return { ...filter, isParked: filter.isParked ?? true, statuses };
}

function isBroad({ outOrderIds, ids, parkedReason }: OrderFilter): boolean {
  return (outOrderIds ?? ids ?? parkedReason) === undefined;
}

/** Whoever asks for `RECEIVED` orders, or types the numbers of such orders alone, has not taken them for others. */
function singlesOutReceived({ statuses, outOrderIds }: OrderFilter, orders: StoredOrder[]): boolean {
  if (statuses) return statuses.includes(OrderStatus.RECEIVED);
  return outOrderIds !== undefined && orders.every(({ order }) => order.status === OrderStatus.RECEIVED);
}

/** Refuses to guess between platforms. */
async function select({ store }: Books, filter: OrderFilter): Promise<StoredOrder[]> {
  const orders = await store.orderSearch.list(filter, MAX_LISTED + 1);
  if (orders.length > MAX_LISTED)
    throw new InputError(`more than ${MAX_LISTED} orders match; narrow the filter, by time for instance`);

  const platforms = new Map<string, string>();
  for (const { order } of filter.outOrderIds ? orders : []) {
    const other = platforms.get(order.outOrderId);
    if (other)
      throw new InputError(
        `${other} and ${order.platform} both have an order ${order.outOrderId}; give --platform`,
      );
    platforms.set(order.outOrderId, order.platform);
  }
  return orders;
}
