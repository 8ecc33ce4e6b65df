// Which orders an action is meant for.
import type { StoredOrder } from '../../adapters/store/orders/order-search.js';
import type { OrderFilter } from '../../domain/orders/filter.js';
import { fitsStatus, type Resolution } from '../../domain/orders/resolution.js';
import { OrderStatus } from '../../domain/orders/status.js';
import { InputError } from '../../lib/reasons/errors.js';
import { isEmpty } from '../operations/selection.js';
import type { ReversalAction } from './reversals.js';

export type OrderAction =
  { name: 'repush' | 'park' | 'cancel' | ReversalAction } | { name: 'resolve'; as: Resolution };

/** A filter selects only the orders that the action is meant for. Those that are named are each given an answer. */
export function ordersFor(action: OrderAction, filter: OrderFilter): OrderFilter {
  if (isEmpty(filter)) throw new InputError({ code: 'no-order-filter' });
  if (filter.outOrderIds ?? filter.ids) return filter;
  if (isAboutReversal(action.name)) throw new InputError({ code: 'only-named-orders', action: action.name });
  // Parking the parked would lose their reasons.
  if (action.name === 'park')
    return {
      ...filter,
      isUnfinished: true,
      isParked: filter.isParked ?? (filter.parkedReasons === undefined ? false : undefined),
    };
  // An order that a person stopped, perhaps to top it up by hand, goes on only if it is named or its reason is.
  if (action.name === 'repush')
    return { ...filter, isUnfinished: true, isHeld: isBroad(filter) ? false : undefined };
  if (action.name !== 'resolve') return { ...filter, isUnfinished: true };
  // An order that only waits for a supplier has no request which that supplier could have charged.
  const statuses = filter.statuses ?? (action.as === 'charged' ? [OrderStatus.CHARGING] : undefined);
  return { ...filter, isParked: filter.isParked ?? true, statuses };
}

/** Leaves out the orders whose status rules the resolution out, so that a count promises no more than can be done. */
export function resolvableBy(action: OrderAction, filter: OrderFilter): OrderFilter {
  if (action.name !== 'resolve') return filter;
  const statuses = (filter.statuses ?? Object.values(OrderStatus)).filter((term) =>
    fitsStatus(action.as, term === 'CALLBACK_FAILED' ? OrderStatus.CHARGED : term),
  );
  return { ...filter, statuses };
}

/** Only its number or the text of its hold singles out an order that an operator parked. It may be parked for another reason by now. */
export function isBroad(filter: OrderFilter): boolean {
  return (filter.outOrderIds ?? filter.ids) === undefined && !namesHold(filter);
}

export function namesHold({ parkedReasons = [] }: OrderFilter): boolean {
  return parkedReasons.some(({ code }) => code === 'operator-hold');
}

/** Whoever asks for `RECEIVED` orders, or types the numbers of such orders alone, has not taken them for others. */
export function singlesOutReceived({ statuses, outOrderIds }: OrderFilter, orders: StoredOrder[]): boolean {
  if (statuses) return statuses.includes(OrderStatus.RECEIVED);
  return outOrderIds !== undefined && orders.every(({ order }) => order.status === OrderStatus.RECEIVED);
}

export function isAboutReversal(name: OrderAction['name']): name is ReversalAction {
  return ['reverse', 'unreverse', 'charge-again', 'refund'].includes(name);
}
