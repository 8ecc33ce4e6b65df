// A buyer withdraws an order, through the platform or an operator. The platform refunds on hearing that it has failed.
import { operatorEvent, type Attribution } from '../../engine/records/attribution.js';
import { CONTINUE, KEEP, type Decision, type StepContext } from '../../engine/records/lifecycle.js';
import { isParked, type Entry, type HistoryEvent } from '../../engine/records/record.js';
import { barredOrder, type Arrival } from './admission.js';
import { doubtAbout } from './doubt.js';
import { revised, type Order } from './order.js';
import { objectionOfImport } from './resolution.js';
import type { OrderRules } from './rules.js';
import { OrderStatus, stateOf } from './status.js';
import { failed } from './status-changes.js';

/** Fails an order that has no request open anywhere, and marks one that has. */
export function cancelByOperator(
  { subject: order, record }: Entry<Order>,
  by: Attribution,
  { now, trust }: StepContext,
): Decision<Order> {
  const { status } = order;
  if (status === OrderStatus.CHARGING && isParked(record)) return { code: 'resolve-instead' };
  if (doubtAbout(order, trust)) return { code: trust.isHalted ? 'halted' : 'doubt-remains' };
  if (stateOf(status) !== 'processing') return { code: 'has-result', status };
  const objection = objectionOfImport(order, 'failed');
  if (objection) return objection;
  if (status === OrderStatus.RECEIVED)
    return {
      subject: failed(order, 'cancelled', now),
      history: [operatorEvent({ code: 'cancel' }, by)],
      next: CONTINUE,
    };
  const history = [operatorEvent({ code: 'cancel-unless-charged' }, by)];
  return {
    subject: revised(order, { cancelledAs: order.progress.cancelledAs ?? 'cancelled' }),
    history,
    next: KEEP,
  };
}

/** Fails an order only if nothing can have charged it, and otherwise marks it. Whoever holds one may be topping it up by hand. */
export function cancelByPlatform(order: Order, context: StepContext): Decision<Order> {
  if (stateOf(order.status) !== 'processing' || order.progress.cancelledAs) return undefined;
  const history = [cancelEvent(order)];
  const objection =
    order.progress.hold ?? doubtAbout(order, context.trust) ?? objectionOfImport(order, 'failed');
  return order.status === OrderStatus.RECEIVED && !objection
    ? { subject: failed(order, 'platform-cancelled', context.now), history, next: CONTINUE }
    : { subject: revised(order, { cancelledAs: 'platform-cancelled' }), history, next: KEEP };
}

/** A cancel may overtake its order, which must then not be charged. */
export function cancelledBeforeArrival(
  number: Pick<Arrival, 'platform' | 'outOrderId' | 'traceId'>,
  rules: OrderRules,
  context: StepContext,
): Order {
  return revised(barredOrder(number, 'unknown-order', rules, context), { failure: 'platform-cancelled' });
}

export function cancelEvent({ platform }: Pick<Order, 'platform'>): HistoryEvent {
  return { event: 'platform-cancel', platform, cause: { code: 'platform-cancelled' } };
}
