// A platform may give an order a time limit, after which it refunds the buyer whatever we say. Nothing extends it.
import { CONTINUE, type Settlement, type StepContext } from '../../engine/records/lifecycle.js';
import type { Order, TimeLimit } from './order.js';
import type { OrderRules } from './rules.js';
import { failed } from './status-changes.js';

/** What is left of the limit for the supplier to finish, and for the platform to hear of it. */
const MARGIN = { share: 0.1, maxMs: 600_000 };

/** As the platform states it. */
export interface StatedTimeLimit {
  /** Epoch milliseconds. */
  startsAt: number;
  lengthMs: number;
}

export function timeLimitOf(
  { startsAt, lengthMs }: StatedTimeLimit,
  { now, steadyNow }: StepContext,
): TimeLimit {
  // A start in the future only shows that the clocks disagree.
  const endsAt = steadyNow + lengthMs - Math.max(0, now - startsAt);
  return { sendBy: endsAt - Math.ceil(Math.min(lengthMs * MARGIN.share, MARGIN.maxMs)), endsAt };
}

export function isTooLateToSend({ terms: { timeLimit } }: Order, { steadyNow }: StepContext): boolean {
  return timeLimit !== undefined && steadyNow >= timeLimit.sendBy;
}

/** By when a send must be over, however long its claim waits for a thread. One that starts by `sendBy` gets its whole time-out. */
export function sendEndsBy(
  { terms: { timeLimit } }: Order,
  supplier: string,
  { config }: OrderRules,
): number | undefined {
  if (!timeLimit) return undefined;
  return Math.max(timeLimit.endsAt, timeLimit.sendBy + (config.suppliers.get(supplier)?.timeout ?? 0));
}

/** Parking it would be no use, whatever `whenExhausted` says: no person could have it sent. */
export function outOfTime(order: Order, { now }: StepContext): Settlement<Order> {
  return {
    subject: failed(order, 'deadline-passed', now),
    history: [{ event: 'failed', cause: { code: 'time-limit' } }],
    next: CONTINUE,
  };
}
