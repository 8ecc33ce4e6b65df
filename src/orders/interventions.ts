// What a person may do to an order, as pure rules. `operator.ts` carries them out.
import { CONTINUE, type Interruption, type Moment, type Settlement } from '../retry/lifecycle.js';
import type { HistoryEvent } from '../retry/record.js';
import type { SupplierAnswer } from '../suppliers/supplier.js';
import { formatDuration } from '../time/duration.js';
import { operatorEvent, type Signature } from './events.js';
import { charged, failed } from './lifecycle.js';
import { freshProgress, openRequestOf, revised, type Order } from './order.js';
import { OrderStatus, stateOf } from './status.js';

export const RESOLUTIONS = ['charged', 'not-charged', 'failed', 'notified'] as const;
export type Resolution = (typeof RESOLUTIONS)[number];

/** Gives a parked order a fresh deadline and fresh budgets. */
export function repush(order: Order, signature: Signature, { now }: Moment): Settlement<Order> {
  const { request, didLastCallbackFail } = order.progress;
  const subject = revised(order, {
    ...freshProgress(now, order.terms),
    didLastCallbackFail,
    request: request && { ...request, queries: 0, mayAskElsewhere: true },
  });
  return { subject, history: [operatorEvent('re-pushed', signature)], next: CONTINUE };
}

export function park(order: Order, signature: Signature): Settlement<Order> {
  const { request } = order.progress;
  const hold = `by an operator: ${signature.note ?? ''}`;
  // A repeat that was about to be sent must be preceded by a new query.
  const subject = revised(order, { hold, request: request && { ...request, step: 'query' } });
  return { subject, history: [operatorEvent('stopped', signature)], next: { action: 'park', reason: hold } };
}

/** Fails an order that has no request open anywhere, or says why not. */
export function cancel(order: Order, signature: Signature, { now }: Moment): Settlement<Order> | string {
  if (order.status === OrderStatus.CHARGING)
    return 'a request may be at its supplier; park it, then resolve it';
  if (order.status !== OrderStatus.RECEIVED) return `it is already ${order.status}`;
  return {
    subject: failed(order, 'cancelled', now),
    history: [operatorEvent('cancelled', signature)],
    next: CONTINUE,
  };
}

/** Whether this resolution could refund or charge again something that the supplier has charged. */
export function needsSuppliersWord({ status }: Order, resolution: Resolution): boolean {
  return status === OrderStatus.CHARGING && (resolution === 'not-charged' || resolution === 'failed');
}

export interface Evidence {
  now: number;
  quietPeriodMs: number;
  /** What the supplier said when it was asked just now. */
  answer?: SupplierAnswer | Interruption;
  /** Left empty if the operator overrules what the supplier said before. */
  history: HistoryEvent[];
}

/** Why a parked order cannot be resolved so, if it cannot. */
export function objectionTo(
  order: Order,
  resolution: Resolution,
  { now, quietPeriodMs, answer, history }: Evidence,
): string | undefined {
  const hasResult = stateOf(order.status) !== 'processing';
  if (resolution === 'notified')
    return hasResult ? undefined : `it is ${order.status}, so there is no result to have told the platform`;
  if (hasResult) {
    return `it is already ${order.status}, and the platform may have heard so; re-push it, or resolve it as notified`;
  }
  if (!needsSuppliersWord(order, resolution)) return undefined;

  const { id, supplier, lastSentBy } = openRequestOf(order);
  if (answer?.status === 'charged' || answer?.status === 'pending')
    return `supplier ${supplier} says that it is ${answer.status}`;
  const earlier = history
    // A decline of a repeat speaks only of that copy.
    .filter((event) => event.requestId === id && !(event.event === 'repeat' && event.answer === 'declined'))
    .map((event) => event.answer);
  const standing = [...earlier, answer?.status].reduce(standingWord, undefined);
  if (standing)
    return `supplier ${supplier} said earlier that it is ${standing}, and has not taken that back; --force overrules it`;
  const remainingMs = lastSentBy + quietPeriodMs - now;
  if (remainingMs > 0)
    return `the request may still arrive at the supplier; quietPeriod ends in ${formatDuration(remainingMs)}`;
  return undefined;
}

/** Silence takes nothing back, and a supplier may forget a request that it charged. */
function standingWord(standing: string | undefined, answer: string | undefined): string | undefined {
  if (answer === 'charged') return answer;
  if (answer === 'declined') return undefined;
  if (standing === 'charged') return standing;
  return answer === 'pending' ? answer : answer === 'not-found' ? undefined : standing;
}

export function resolve(
  order: Order,
  resolution: Resolution,
  signature: Signature,
  { now }: Moment,
): Settlement<Order> {
  const history = [operatorEvent(`resolved as ${resolution}`, signature)];
  return { subject: resolved(order, resolution, now), history, next: CONTINUE };
}

function resolved(order: Order, resolution: Resolution, now: number): Order {
  switch (resolution) {
    case 'charged':
      // With no request open it was charged by other means, and the last supplier asked had no part in it.
      return charged(
        order.status === OrderStatus.CHARGING ? order : revised(order, { request: undefined }),
        now,
      );
    case 'not-charged':
      return revised(order, freshProgress(now, order.terms), OrderStatus.RECEIVED);
    case 'failed':
      return failed(order, 'cancelled', now);
    case 'notified':
      return revised(
        order,
        { didLastCallbackFail: false },
        order.status === OrderStatus.CHARGED ? OrderStatus.CHARGED_NOTIFIED : OrderStatus.FAILED_NOTIFIED,
      );
  }
}
