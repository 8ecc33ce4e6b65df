import { InputError } from '../input/input-error.js';
import type { OrderSearch, StoredOrder } from '../store/order-search.js';
import type { OrderFilter } from './filter.js';

export const MAX_SELECTED_ORDERS = 10_000;

export interface Selection {
  orders: StoredOrder[];
  /** Order numbers that the filter names, and that matched nothing. */
  missing: string[];
}

/** The orders that a person means to act on. Refuses to guess between platforms. */
export async function selectOrders(search: OrderSearch, filter: OrderFilter): Promise<Selection> {
  const orders = await search.list(filter, MAX_SELECTED_ORDERS + 1);
  if (orders.length > MAX_SELECTED_ORDERS) {
    throw new InputError(
      `more than ${MAX_SELECTED_ORDERS} orders match; narrow the filter, by time for instance`,
    );
  }

  const platforms = new Map<string, string>();
  for (const { order } of filter.outOrderIds ? orders : []) {
    const other = platforms.get(order.outOrderId);
    if (other)
      throw new InputError(
        `${other} and ${order.platform} both have an order ${order.outOrderId}; give --platform`,
      );
    platforms.set(order.outOrderId, order.platform);
  }
  return { orders, missing: [...new Set(filter.outOrderIds)].filter((number) => !platforms.has(number)) };
}
