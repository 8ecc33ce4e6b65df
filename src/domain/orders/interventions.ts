// What a person may do to an order, as pure rules. `resolution.ts` has the rules of `resolve`.
import { operatorEvent, type Attribution } from '../../engine/records/attribution.js';
import {
  CONTINUE,
  KEEP,
  WAKE,
  type Decision,
  type Settlement,
  type StepContext,
} from '../../engine/records/lifecycle.js';
import { isClaimed, isParked, type Entry, type HistoryEvent } from '../../engine/records/record.js';
import { changeIn, eventsSince, type ChangeOfMeaning } from '../../engine/records/staleness.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { doubtAbout } from './doubt.js';
import { freshProgress, openRequestOf, revised, type ListedResult, type Order } from './order.js';
import { objectionOfImport, priceObjection, type ResolveRequest } from './resolution.js';
import { heldForReversal } from './reversal.js';
import { OrderStatus, stateOf } from './status.js';
import { forced } from './status-changes.js';

export interface OrderRequest extends ResolveRequest {
  /** Lets orders go on that pay far less than the listed price, or less than they cost. */
  acceptPrice?: boolean;
  /** The orders were picked neither by name nor by the text of their hold. */
  isByFilter?: boolean;
}

export const CHANGES_OF_MEANING = {
  // Making the next call sooner means the same whichever call it is.
  repush: () => undefined,
  park: advanceSince,
  cancel: advanceSince,
  // Each of these has a rule that looks at the order as it is now, and can be carried out only once.
  reverse: () => undefined,
  unreverse: () => undefined,
  'charge-again': () => undefined,
  refund: () => undefined,
  // The supplier's answer and the person's word are about the order exactly as it was seen.
  resolve: (...since) => advanceSince(...since) ?? { code: 'taken-up' },
} satisfies Record<string, ChangeOfMeaning<Order>>;

/** Gives a parked order a fresh deadline and fresh budgets. It ends no doubt, and accepts no price. */
export function revive(
  order: Order,
  attribution: Attribution,
  { steadyNow }: StepContext,
): Settlement<Order> {
  const { request, didLastCallbackFail } = order.progress;
  const subject = revised(order, {
    ...freshProgress(steadyNow, order.terms),
    didLastCallbackFail,
    request: request && { ...request, queries: 0, mayAskElsewhere: true },
  });
  return { subject, history: [operatorEvent({ code: 'repush' }, attribution)], next: CONTINUE };
}

/** What the job does with `includeParked` and `ignoreDueTime`. */
export function repush(
  { subject: order, record }: Entry<Order>,
  request: OrderRequest,
  context: StepContext,
): Decision<Order> {
  if (record.token !== null) return { code: 'in-flight' };
  if (context.trust.isHalted) return { code: 'halted' };

  if (order.status === OrderStatus.CHARGED && heldForReversal(order)) return { code: 'remedy-instead' };
  if (order.status === OrderStatus.RECEIVED) {
    // With no request to ask about, an order that is in doubt or has a listed result would only be parked again.
    const doubt = doubtAbout(order, context.trust);
    if (doubt && doubt.cause !== 'passing') return { code: 'doubt-remains' };
    const objection = objectionOfImport(order, 'not-charged');
    if (objection) return objection;
    if (order.progress.isUnderpaid)
      return request.acceptPrice ? acceptPrice(order, request, context) : priceObjection(order);
  }
  if (isParked(record)) return revive(order, request, context);
  return { subject: forced(order), history: [operatorEvent({ code: 'repush' }, request)], next: CONTINUE };
}

function acceptPrice(order: Order, attribution: Attribution, context: StepContext): Settlement<Order> {
  const { subject, history, next } = revive(revised(order, { isUnderpaid: false }), attribution, context);
  return { subject, next, history: [operatorEvent({ code: 'accept-price' }, attribution), ...history] };
}

export function park(
  { subject: order, record }: Entry<Order>,
  { isByFilter, ...attribution }: OrderRequest,
): Decision<Order> {
  if (record.parkedReason?.code === 'operator-hold') return { code: 'already-held' };
  const { request } = order.progress;
  const hold: Reason = { code: 'operator-hold', note: attribution.note ?? '' };
  // A repeat that was about to be sent must be preceded by a new query.
  const subject = revised(order, { hold, request: request && { ...request, step: 'query' } });
  const event = { ...operatorEvent({ code: 'park' }, attribution), isByFilter: isByFilter || undefined };
  return { subject, history: [event], next: { action: 'park', reason: hold } };
}

/**
 * Whoever parked an order may be topping it up by hand, so a filter does not settle it.
 * Only what one person parked by filter may they settle by filter: two people may share a name.
 */
export function objectionToFilter(history: HistoryEvent[], { actor }: Attribution): Reason | undefined {
  const hold = lastHold(history);
  if (hold?.isByFilter && hold.actor === actor) return undefined;
  return {
    code: 'held-from-filter',
    hold: changeIn(hold ?? operatorEvent({ code: 'park' }, { actor: 'an operator' })),
  };
}

/** A command shows no order before it acts, so whoever gave it may not know of a colleague's hold. */
export function objectionToUnseenHold(history: HistoryEvent[], { actor }: Attribution): Reason | undefined {
  const hold = lastHold(history);
  return hold && hold.actor !== actor ? { code: 'held-by-colleague', hold: changeIn(hold) } : undefined;
}

function lastHold(history: HistoryEvent[]): HistoryEvent | undefined {
  return history.findLast(({ action }) => action?.code === 'park');
}

/** How the order has come nearer to a result since it was seen, if it has. A retry that changed nothing does not count. */
function advanceSince(order: Order, history: HistoryEvent[], seenVersion: number): Reason | undefined {
  if (order.status === OrderStatus.RECEIVED) return undefined;
  if (order.status === OrderStatus.CHARGING) {
    // A claim leaves no event, so the request was already open one version before its first answer.
    const { id, supplier } = openRequestOf(order);
    const wasOpen = history.some(
      ({ requestId, version = 0, isLate }) => requestId === id && !isLate && version <= seenVersion + 1,
    );
    return wasOpen ? undefined : { code: 'sent', supplier };
  }
  const result = eventsSince(history, seenVersion).findLast(
    ({ event }) => event !== 'callback' && event !== 'notification',
  );
  return result && changeIn(result);
}

/** Keeps the result that an imported file gives. From then on the order is not charged, and a person is held to that result. */
export function keepListedResult(
  order: Order,
  result: ListedResult,
  attribution: Attribution,
): Decision<Order> {
  if (stateOf(order.status) !== 'processing' || result === order.progress.listedAs) return undefined;
  const history = [operatorEvent({ code: 'import-result', result }, attribution)];
  return { subject: revised(order, { listedAs: result }), history, next: KEEP };
}

/** After a recovery: parks the order or has its request queried, unless a call or a person already has it. */
export function markInDoubt(
  { subject, record }: Entry<Order>,
  attribution: Attribution,
  { trust, steadyNow }: StepContext,
): Decision<Order> {
  if (doubtAbout(subject, trust)?.cause !== 'restored') return undefined;
  const next = isClaimed(record, steadyNow) || subject.progress.hold ? KEEP : WAKE;
  return { subject, history: [operatorEvent({ code: 'recover' }, attribution)], next };
}
