// When a person may hand in the cards of an order, having got them by other means.
import { operatorEvent } from '../../engine/records/attribution.js';
import type { DatabaseTrust } from '../../engine/records/database-trust.js';
import { KEEP, type Decision, type StepContext } from '../../engine/records/lifecycle.js';
import { isParked, type Entry } from '../../engine/records/record.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { doubtAbout } from '../orders/doubt.js';
import { PREVIOUS_SYSTEM, revised, type Order, type SupplierRequest } from '../orders/order.js';
import { newRequestId } from '../orders/request-id.js';
import { resolveOrder, type ResolveRequest } from '../orders/resolution.js';
import { OrderStatus } from '../orders/status.js';

/** An order for cards succeeds with them. Any other only keeps them, since its platform cannot be given any. */
export function acceptCards(
  { subject: order, record }: Entry<Order>,
  { requestId, total, ...given }: ResolveRequest & { requestId: string; total: number },
  context: StepContext,
): Decision<Order> {
  if (!isParked(record)) return { code: 'not-parked' };
  const request = requestAwaitingCards(order, context);
  if (request?.id !== requestId) return { code: 'awaits-no-cards' };
  const event = operatorEvent({ code: 'cards-handed-in', total }, given);
  if (!order.terms.deliversCards)
    return request.hasCards ? { subject: order, history: [event], next: KEEP } : { code: 'awaits-no-cards' };

  const complete = revised(order, { request: { ...request, cardCount: total } }, OrderStatus.CHARGING);
  const decision =
    objectionOfCount(order, total) ??
    resolveOrder(complete, 'charged', { ...given, quietPeriodMs: 0 }, context);
  return !decision || 'code' in decision ? decision : { ...decision, history: [event, ...decision.history] };
}

export function objectionOfCount({ quantity }: Order, total: number): Reason | undefined {
  return total === quantity ? undefined : { code: 'wrong-card-count', total, quantity };
}

/** A new id is the same each time, so that two people who give at once do not take the cards from each other's request. */
export function requestIdForCards({ id, status, progress: { request } }: Order): string {
  return request && status !== OrderStatus.RECEIVED ? request.id : newRequestId(id, () => 0);
}

/** The only kind of order that has succeeded without its cards being stored. */
export function isImportedAsDelivered({ status, terms, progress: { request } }: Order): boolean {
  const isForImportedCards = terms.deliversCards === true && request?.identity === PREVIOUS_SYSTEM;
  return isForImportedCards && status === OrderStatus.CHARGED_NOTIFIED && request.cardCount === undefined;
}

/** Whether it may have been sold cards of our own stock without the database knowing. */
export function mayHaveUnrecordedSale(order: Order, trust: DatabaseTrust): boolean {
  const { deliversCards, isImported } = order.terms;
  return deliversCards === true && (isImported === true || doubtAbout(order, trust) !== undefined);
}

function requestAwaitingCards(order: Order, context: StepContext): SupplierRequest | undefined {
  const { status, terms, progress } = order;
  const isInDoubt = doubtAbout(order, context.trust) !== undefined;
  if (status === OrderStatus.CHARGING)
    return isInDoubt || !progress.request?.isStock ? progress.request : undefined;
  return isInDoubt && terms.deliversCards ? forgottenRequest(order, context) : undefined;
}

/** Stands for the request that delivered the cards, of which nothing is known. */
function forgottenRequest(order: Order, { now, steadyNow }: StepContext): SupplierRequest {
  return {
    supplier: PREVIOUS_SYSTEM,
    code: order.terms.productCode,
    id: requestIdForCards(order),
    identity: PREVIOUS_SYSTEM,
    step: 'query',
    sentAt: now,
    lastSentBy: steadyNow,
    queries: 0,
  };
}
