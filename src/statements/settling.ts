import { charged, failed } from '../orders/lifecycle.js';
import { revised, type Order } from '../orders/order.js';
import { OrderStatus } from '../orders/status.js';
import { CONTINUE, type Moment, type Settlement } from '../retry/lifecycle.js';
import type { Word } from './comparison.js';

/** Undefined unless that very request is still open. A failure ends the order, since its buyer has waited a day. */
export function settleByStatement(
  order: Order,
  { requestId, wasCharged, amountFen }: Word,
  { supplier, actor }: { supplier: string; actor: string },
  { now }: Moment,
): Settlement<Order> | undefined {
  const { request } = order.progress;
  if (order.status !== OrderStatus.CHARGING || request?.id !== requestId) return undefined;
  const subject = wasCharged
    ? charged(
        revised(order, { request: { ...request, costFen: request.costFen ?? amountFen ?? undefined } }),
        now,
      )
    : failed(order, 'charge-failed', now);
  const event = {
    event: 'statement',
    supplier,
    requestId,
    claim: wasCharged ? 'charged' : 'declined',
    actor,
  };
  return { subject, history: [event], next: CONTINUE };
}
