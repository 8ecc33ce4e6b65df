import type { z } from 'zod';
import type { StoredOrder } from '../../adapters/store/orders/order-search.js';
import { accountSpellings, statusTerms, type OrderFilter } from '../../domain/orders/filter.js';
import { replacementNumberOf } from '../../domain/orders/reversal.js';
import { historyViewOf } from '../../domain/views/fields.js';
import type { OrderDetails, OrderView } from '../../domain/views/orders.js';
import { commaSeparated, identifier, oneOrMany, truth } from '../../lib/input/fields.js';
import { InputError, NotFoundError } from '../../lib/reasons/errors.js';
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
  search: accountSpellings.describe('An order number, a phone number or account, or an order or request id'),
  platform: identifier,
  supplier: identifier,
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
  const found = await context.store.orderSearch.list(await orderFilterOf(context, query), limit, before);
  const now = await context.store.now();
  return found.map((stored) => orderViewOf(stored, now));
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
    replacement: replacement && orderViewOf(replacement, now),
  };
}

export async function orderFilterOf(
  { store, config }: ServiceContext,
  query: OrderQuery,
): Promise<OrderFilter> {
  const { platform, supplier } = query;
  await refuseUnknownName('platform', platform, config, () => store.orderSearch.hasAny({ platform }));
  await refuseUnknownName('supplier', supplier, config, () => store.orderSearch.hasAny({ supplier }));
  refuseReversedRange(query);
  return {
    ...{ ids: query.orderId, outOrderIds: query.outOrderId, anyOf: query.search, accounts: query.account },
    ...{ platform, supplier, statuses: query.status, receivedFrom: query.since, receivedUntil: query.until },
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
