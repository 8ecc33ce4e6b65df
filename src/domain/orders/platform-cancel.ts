// A platform withdraws an order. It refunds the buyer on hearing that the order has failed.
import { CONTINUE, type Decision, type StepContext } from '../../engine/records/lifecycle.js';
import type { HistoryEvent } from '../../engine/records/record.js';
import { barredOrder, type Arrival } from './admission.js';
import { doubtAbout } from './doubt.js';
import { revised, type Order } from './order.js';
import { objectionOfImport } from './resolution.js';
import type { OrderRules } from './rules.js';
import { OrderStatus } from './status.js';
import { failed } from './status-changes.js';

/** Fails an order only if nothing can have charged it. Whoever holds one may be topping it up by hand. */
export function cancelByPlatform(order: Order, context: StepContext): Decision<Order> {
  if (order.status !== OrderStatus.RECEIVED || order.progress.hold) return undefined;
  if (doubtAbout(order, context.trust) ?? objectionOfImport(order, 'failed')) return undefined;
  const subject = failed(order, 'platform-cancelled', context.now);
  return { subject, history: [cancelEvent(order)], next: CONTINUE };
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
