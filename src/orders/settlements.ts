// The ends of a step that several of the lifecycle's rules share.
import type { Failure } from '../platforms/platform.js';
import { CONTINUE, type Moment, type Settlement } from '../retry/lifecycle.js';
import { FAILURE_TEXTS } from './events.js';
import { openRequestOf, revised, type Order, type SupplierRequest } from './order.js';
import { OrderStatus } from './status.js';
import { failed } from './transitions.js';

export type Decision = Omit<Settlement<Order>, 'history'>;

export function closeRequest(order: Order, wasDeclined: boolean): Decision {
  const { round } = order.progress;
  const tried = [...round.tried, openRequestOf(order).supplier];
  const subject = revised(
    order,
    { round: { ...round, tried, wasDeclined: round.wasDeclined || wasDeclined } },
    OrderStatus.RECEIVED,
  );
  return { subject, next: CONTINUE, wasSetback: true };
}

export function exhausted(order: Order, failure: Failure, { now }: Moment): Settlement<Order> {
  const message = FAILURE_TEXTS[failure];
  if (order.terms.whenExhausted === 'park') return parked(order, message);
  return { subject: failed(order, failure, now), history: [{ event: 'failed', message }], next: CONTINUE };
}

export function parked(order: Order, reason: string, destination?: string): Settlement<Order> {
  return { subject: order, history: [], next: { action: 'park', reason, destination } };
}

export function parkedAfterSetback(order: Order, reason: string): Decision {
  return { subject: order, next: { action: 'park', reason }, wasSetback: true };
}

export function unconfigured(order: Order, reason: string): Settlement<Order> {
  return { subject: order, history: [], next: { action: 'park', reason, lane: 'unconfigured' } };
}

export function repointed({ supplier }: SupplierRequest): string {
  return `supplier ${supplier} has been repointed since the request was sent`;
}

export function cardsGiven({ supplier }: SupplierRequest): string {
  return `supplier ${supplier} charged it and gave card codes, which budan cannot deliver`;
}
