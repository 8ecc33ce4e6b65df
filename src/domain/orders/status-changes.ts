// The changes of status that the lifecycle, operators and statements share.
import { revised, type Order } from './order.js';
import type { Failure } from './platform.js';
import { OrderStatus } from './status.js';

export function charged(order: Order, now: number): Order {
  return revised(order, { settledAt: now }, OrderStatus.CHARGED);
}

export function failed(order: Order, failure: Failure, now: number): Order {
  return revised(order, { settledAt: now, failure }, OrderStatus.FAILED);
}

export function notified(order: Order): Order {
  const { reversal } = order.progress;
  if (reversal && order.status === OrderStatus.CHARGED_NOTIFIED)
    return revised(order, { didLastCallbackFail: false, reversal: { ...reversal, notice: 'told' } });
  const status =
    order.status === OrderStatus.CHARGED ? OrderStatus.CHARGED_NOTIFIED : OrderStatus.FAILED_NOTIFIED;
  // Progress that stays the same object is not written again.
  return order.progress.didLastCallbackFail
    ? revised(order, { didLastCallbackFail: false }, status)
    : { ...order, status };
}

/** For an order whose wait an operator cuts short. Pressing "retry" again and again must not fail it. */
export function forced(order: Order): Order {
  if (order.status !== OrderStatus.RECEIVED) return order;
  return revised(order, { round: { ...order.progress.round, isForced: true } });
}
