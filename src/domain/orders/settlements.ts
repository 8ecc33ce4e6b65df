// The ends of a step that several of the lifecycle's rules share.
import { CONTINUE, type Settlement, type StepContext } from '../../engine/records/lifecycle.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { openRequestOf, revised, type Order } from './order.js';
import type { Failure } from './platform.js';
import { OrderStatus } from './status.js';
import { failed } from './status-changes.js';

export type StepResult = Omit<Settlement<Order>, 'history'>;

export function closeRequest(order: Order, wasDeclined: boolean): StepResult {
  const { round } = order.progress;
  const tried = [...round.tried, openRequestOf(order).supplier];
  const subject = revised(
    order,
    { round: { ...round, tried, wasDeclined: round.wasDeclined || wasDeclined } },
    OrderStatus.RECEIVED,
  );
  return { subject, next: CONTINUE, needsRetry: true };
}

export function exhausted(order: Order, failure: Failure, { now }: StepContext): Settlement<Order> {
  const cause = { code: failure };
  if (order.terms.whenExhausted === 'park') return untilTimeLimit(parked(order, cause));
  return { subject: failed(order, failure, now), history: [{ event: 'failed', cause }], next: CONTINUE };
}

export function parked(order: Order, reason: Reason, destination?: string): Settlement<Order> {
  return { subject: order, history: [], next: { action: 'park', reason, destination } };
}

/** For a parked order that nothing can have charged: it waits for a person only while it could still be sent. */
export function untilTimeLimit(settlement: Settlement<Order>): Settlement<Order> {
  const { subject, next } = settlement;
  if (next.action !== 'park' || !subject.terms.timeLimit) return settlement;
  return { ...settlement, next: { ...next, expiresAt: subject.terms.timeLimit.sendBy } };
}

export function parkedAfterCall(order: Order, reason: Reason): StepResult {
  return { subject: order, next: { action: 'park', reason }, needsRetry: true };
}

export function unconfigured(order: Order, reason: Reason): Settlement<Order> {
  return { subject: order, history: [], next: { action: 'park', reason, queue: 'unconfigured' } };
}
