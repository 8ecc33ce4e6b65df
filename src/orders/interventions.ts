// What a person may do to an order, as pure rules. `operator.ts` carries them out.
import { CONTINUE, type Interruption, type Moment, type Settlement } from '../retry/lifecycle.js';
import type { HistoryEvent } from '../retry/record.js';
import type { SupplierAnswer } from '../suppliers/supplier.js';
import { formatDuration } from '../time/duration.js';
import { operatorEvent, type Signature } from '../retry/signature.js';
import { describeChange, eventsSince } from '../retry/staleness.js';
import { beyondDoubt, doubtAbout } from './doubt.js';
import { freshProgress, openRequestOf, revised, type Order } from './order.js';
import { OrderStatus, stateOf } from './status.js';
import { charged, failed, notified } from './transitions.js';

/** What the reason of an operator's hold begins with. */
export const HOLD_REASON = 'by an operator: ';

const NOT_NOW = 'the database must not be worked on; the status says why';
const RESOLVE_INSTEAD = 'it is in doubt, and may have been charged; resolve it instead';

export const RESOLUTIONS = ['charged', 'not-charged', 'failed', 'notified'] as const;
export type Resolution = (typeof RESOLUTIONS)[number];

/** Gives a parked order a fresh deadline and fresh budgets. It ends no doubt, and accepts no price. */
export function repush(order: Order, signature: Signature, { steadyNow }: Moment): Settlement<Order> {
  const { request, didLastCallbackFail } = order.progress;
  const subject = revised(order, {
    ...freshProgress(steadyNow, order.terms),
    didLastCallbackFail,
    request: request && { ...request, queries: 0, mayAskElsewhere: true },
  });
  return { subject, history: [operatorEvent('re-pushed', signature)], next: CONTINUE };
}

/** With no request to ask about, an order that is in doubt or has a listed result would only be parked again. */
export function objectionToRepush(order: Order, { standing }: Moment): string | undefined {
  if (standing.isHalted) return NOT_NOW;
  if (order.status !== OrderStatus.RECEIVED) return undefined;
  const cause = doubtAbout(order, standing)?.cause;
  return cause === undefined || cause === 'passing'
    ? objectionOfImport(order, 'not-charged')
    : RESOLVE_INSTEAD;
}

/** Lets an order go on that was parked for its price. */
export function acceptPrice(order: Order, signature: Signature, moment: Moment): Settlement<Order> {
  const { subject, history, next } = repush(revised(order, { isUnderpaid: false }), signature, moment);
  return { subject, next, history: [operatorEvent('accepted the price', signature), ...history] };
}

export function park(order: Order, signature: Signature, { isByFilter = false } = {}): Settlement<Order> {
  const { request } = order.progress;
  const hold = HOLD_REASON + (signature.note ?? '');
  // A repeat that was about to be sent must be preceded by a new query.
  const subject = revised(order, { hold, request: request && { ...request, step: 'query' } });
  const event = { ...operatorEvent('stopped', signature), isByFilter: isByFilter || undefined };
  return { subject, history: [event], next: { action: 'park', reason: hold } };
}

/**
 * Whoever parked an order may be topping it up by hand, so a filter does not settle it.
 * Only what one person parked by filter may they settle by filter: two people may share a name.
 */
export function objectionToFilter(history: HistoryEvent[], { actor }: Signature): string | undefined {
  const hold = history.findLast(({ action }) => action === 'stopped');
  if (hold?.isByFilter && hold.actor === actor) return undefined;
  return `it was ${hold ? describeChange(hold) : 'parked by an operator'}; a filter does not take it, so name it`;
}

/** A command shows no order before it acts, so whoever gave it may not know of a colleague's hold. */
export function objectionToUnseenHold(history: HistoryEvent[], { actor }: Signature): string | undefined {
  const hold = history.findLast(({ action }) => action === 'stopped');
  if (!hold || hold.actor === actor) return undefined;
  return `it was ${describeChange(hold)}; ask them, and then resolve it as failed`;
}

/** What a platform's export said of an order's result outweighs a person's memory. */
export function objectionOfImport({ progress }: Order, resolution: Resolution): string | undefined {
  const listed = progress.listedAs;
  const fitting = listed === 'succeeded' ? 'charged' : 'failed';
  if (listed === undefined || resolution === fitting || resolution === 'notified') return undefined;
  return `an imported file lists it as ${listed}; resolve it as ${fitting}, or overrule that (--force)`;
}

/** How the order has come nearer to a result since it was seen, if it has. A retry that changed nothing does not count. */
export function advanceSince(order: Order, history: HistoryEvent[], seenVersion: number): string | undefined {
  if (order.status === OrderStatus.RECEIVED) return undefined;
  if (order.status === OrderStatus.CHARGING) {
    // A claim leaves no event, so the request was already open one version before its first answer.
    const { id, supplier } = openRequestOf(order);
    const wasOpen = history.some(
      ({ requestId, version = 0, isLate }) => requestId === id && !isLate && version <= seenVersion + 1,
    );
    return wasOpen ? undefined : `budan sent it to supplier ${supplier}`;
  }
  const result = eventsSince(history, seenVersion).findLast(
    ({ event }) => event !== 'callback' && event !== 'notification',
  );
  return result && describeChange(result);
}

/** No supplier can have charged such an order, so "succeeded" is true only if somebody topped it up by other means. */
export function needsConfirmation(order: Order, resolution: Resolution, { standing }: Moment): boolean {
  return order.status === OrderStatus.RECEIVED && resolution === 'charged' && !doubtAbout(order, standing);
}

/** Why an order cannot be resolved so because it is in doubt, if it cannot. */
export function objectionOfDoubt(
  order: Order,
  resolution: Resolution,
  { notRefunded, quietPeriodMs }: { notRefunded?: boolean; quietPeriodMs: number },
  { standing, steadyNow }: Moment,
): string | undefined {
  const doubt = doubtAbout(order, standing);
  if (!doubt) return undefined;
  if (standing.isHalted) return NOT_NOW;
  if (doubt.cause === 'passing') return 'the other nodes have yet to vouch for the database; try again';
  const remainingMs = resolution === 'charged' ? 0 : doubt.since + quietPeriodMs - steadyNow;
  if (remainingMs > 0)
    return `a request that the database has forgotten may still arrive; quietPeriod ends in ${formatDuration(remainingMs)}`;
  return resolution === 'failed' || notRefunded
    ? undefined
    : 'it is in doubt; check with the platform that it was not refunded, and confirm so (--not-refunded)';
}

/** Fails an order that has no request open anywhere, or says why not. */
export function cancel(
  order: Order,
  signature: Signature,
  { now, standing }: Moment,
): Settlement<Order> | string {
  if (doubtAbout(order, standing)) return standing.isHalted ? NOT_NOW : RESOLVE_INSTEAD;
  if (order.status === OrderStatus.CHARGING)
    return 'a request may be at its supplier; park it, then resolve it';
  if (order.status !== OrderStatus.RECEIVED) return `it is already ${order.status}`;
  return (
    objectionOfImport(order, 'failed') ?? {
      subject: failed(order, 'cancelled', now),
      history: [operatorEvent('cancelled', signature)],
      next: CONTINUE,
    }
  );
}

/** Whether this resolution could refund or charge again something that the supplier has charged. */
export function needsSuppliersWord({ status }: Order, resolution: Resolution): boolean {
  return status === OrderStatus.CHARGING && (resolution === 'not-charged' || resolution === 'failed');
}

export interface Evidence {
  /** By steady time, before the query. A request could still arrive after a query within the quiet period, however late we commit. */
  askedAt: number;
  quietPeriodMs: number;
  answer?: SupplierAnswer | Interruption;
  /** The answer did not come from the account that the request went to. */
  isRepointed: boolean;
  /** Left empty if the operator overrules what the supplier said before. */
  history: HistoryEvent[];
}

/** Why a parked order cannot be resolved so, if it cannot. */
export function objectionTo(
  order: Order,
  resolution: Resolution,
  evidence: Evidence | undefined,
): string | undefined {
  const hasResult = stateOf(order.status) !== 'processing';
  if (resolution === 'notified')
    return hasResult ? undefined : `it is ${order.status}, so there is no result to have told the platform`;
  if (hasResult)
    return `it is already ${order.status}, and the platform may have heard so; re-push it, or resolve it as notified`;
  if (!needsSuppliersWord(order, resolution)) return undefined;
  if (!evidence) return 'the supplier has not been asked';

  const { id, supplier, lastSentBy } = openRequestOf(order);
  const said = evidence.answer?.status;
  if (said === 'charged' || said === 'pending') return `supplier ${supplier} says that it is ${said}`;
  const standing = standingWord(id, evidence);
  if (standing)
    return `supplier ${supplier} said earlier that it is ${standing}, and has not taken that back; --force overrules it`;
  const remainingMs = lastSentBy + evidence.quietPeriodMs - evidence.askedAt;
  return remainingMs > 0
    ? `the request may still arrive at the supplier; quietPeriod ends in ${formatDuration(remainingMs)}`
    : undefined;
}

/** Silence takes nothing back, and a supplier may forget a request that it charged. */
function standingWord(
  requestId: string,
  { history, answer, isRepointed }: Evidence,
): 'charged' | 'pending' | undefined {
  if (answer?.status === 'declined' && answer.reason !== 'unavailable') return undefined;
  const words = history
    .filter((event) => event.requestId === requestId)
    .map((event) => event.answer ?? event.claim);
  if (words.includes('charged')) return 'charged';
  const isUnknownThere = answer?.status === 'not-found' && !isRepointed;
  return words.includes('pending') && !isUnknownThere ? 'pending' : undefined;
}

export function resolve(
  order: Order,
  resolution: Resolution,
  signature: Signature,
  moment: Moment,
): Settlement<Order> {
  const history = [operatorEvent(`resolved as ${resolution}`, signature)];
  return { subject: resolved(order, resolution, moment), history, next: CONTINUE };
}

function resolved(order: Order, resolution: Resolution, moment: Moment): Order {
  const { now, steadyNow } = moment;
  switch (resolution) {
    case 'charged':
      // With no request open it was charged by other means, and the last supplier asked had no part in it.
      return charged(
        order.status === OrderStatus.CHARGING ? order : revised(order, { request: undefined }),
        now,
      );
    case 'not-charged':
      return revised(
        beyondDoubt(order, moment),
        { ...freshProgress(steadyNow, order.terms), listedAs: undefined },
        OrderStatus.RECEIVED,
      );
    case 'failed':
      return failed(order, 'cancelled', now);
    case 'notified':
      return notified(order);
  }
}
