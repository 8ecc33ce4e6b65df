// What a supplier's statements mean for one request. docs/reconciliation.md has the same rules as a table.
// The store passes the plainest matches without asking here (plain-matches.ts), so a stricter rule must narrow that too.
import { md5 } from '../../lib/digest.js';
import type { ReasonCode } from '../../lib/reasons/english.js';
import { reasonKey, type Reason } from '../../lib/reasons/reason.js';
import type { Discrepancy } from '../orders/discrepancy.js';
import { OrderStatus, stateOf } from '../orders/status.js';
import type { StatedResult } from '../views/books.js';
import { listingOf, type Listing, type StatementLine } from './listing.js';

/** The order that a request id leads back to. */
export interface BookedOrder {
  orderId: string;
  platform: string;
  outOrderId: string;
  status: OrderStatus;
  supplier: string | null;
  /** The request that is open, or that charged it. */
  requestId: string | null;
  requestSentAt: number | null;
  priceFen: number | null;
  costFen: number | null;
  isReversed?: boolean;
  /** For the whole quantity. Looked up only for an order with neither price nor cost. */
  faceValueFen?: number;
}

/** Both sides' record of one request. */
export interface Evidence {
  supplier: string;
  requestId: string;
  /** From all of the supplier's statements. */
  lines: StatementLine[];
  order?: BookedOrder;
  /** By our books, to this supplier. */
  wasSent: boolean;
}

/** Whether a request of that time has no statement yet, may still be in the next, or must be listed by now. */
export type Expectation = (sentAt: number) => 'none' | 'held' | 'listed';

export type Difference = Discrepancy & { supplier: string; requestId: string };

export type Finding =
  | { verdict: 'matched' | 'held' }
  /** `onceSettled` is what is left to say if the order is given that result. */
  | { verdict: 'differs'; difference: Difference; settles?: StatedResult; onceSettled?: Finding };

const MATCHED: Finding = { verdict: 'matched' };
/** A supplier may ask a little more than the order sold for. */
const MAX_PERCENT_OF_PRICE = 105;

export function compare(evidence: Evidence, expectationOf: Expectation): Finding {
  const { requestId, lines, order, wasSent } = evidence;
  const isStanding = wasSent && order?.requestId === requestId;
  if (lines.length === 0)
    return isStanding && !order.isReversed ? compareUnlisted(evidence, order, expectationOf) : MATCHED;

  const listing = listingOf(lines, wholeRefundFen(order));
  const finding = compareListed(evidence, listing, isStanding);
  if (finding.verdict === 'differs' && order && !isStanding && mayBeForgottenCharge(order, listing))
    return settling(finding, evidence, order, listing);
  if (finding.verdict === 'differs' && listing.state === 'refund-only') {
    const { difference } = finding;
    difference.cause = { code: 'check-signs', finding: difference.cause, supplier: evidence.supplier };
  }
  return finding;
}

function compareListed(evidence: Evidence, listed: Listing, isStanding: boolean): Finding {
  const { supplier, order, wasSent } = evidence;
  const { charges, state, doubt, amountFen } = listed;
  const listing = { code: state };
  if (!order || !wasSent)
    return differs(evidence, 'missing-locally', { code: 'listed-unsent', supplier, listing });
  if (charges > 1)
    return differs(evidence, 'charged-twice', { code: 'listed-repeatedly', supplier, charges });
  if (!isStanding) return compareClosed(evidence, order, listed);
  if (isOpen(order)) return compareOpen(evidence, order, listed);
  if (order.isReversed && (state === 'failed' || state === 'refund-only')) return MATCHED;
  if (order.isReversed || state !== 'charged')
    return differs(evidence, 'status-mismatch', listedOtherwise(supplier, state, order));
  if (doubt === 'refund-unknown')
    return differs(evidence, 'amount-mismatch', { code: 'listed-unclearly', supplier });
  return compareAmount(evidence, order, amountFen);
}

function compareAmount(evidence: Evidence, order: BookedOrder, listedFen: number | null): Finding {
  const { supplier } = evidence;
  const reportedFen = order.costFen;
  if (listedFen === null || listedFen === reportedFen) return MATCHED;
  if (reportedFen === null) return compareWithPrice(evidence, order, listedFen);
  const amounts = { listedFen, reportedFen };
  return differs(evidence, 'amount-mismatch', { code: 'other-cost', supplier, ...amounts }, amounts);
}

function compareWithPrice(
  evidence: Evidence,
  { priceFen, faceValueFen }: BookedOrder,
  listedFen: number,
): Finding {
  const worthFen = priceFen ?? faceValueFen;
  if (worthFen === undefined || listedFen * 100 <= worthFen * MAX_PERCENT_OF_PRICE) return MATCHED;
  const code = priceFen === null ? 'above-face-value' : 'above-price';
  return differs(
    evidence,
    'amount-mismatch',
    { code, supplier: evidence.supplier, listedFen, worthFen },
    { listedFen },
  );
}

function compareUnlisted(evidence: Evidence, order: BookedOrder, expectationOf: Expectation): Finding {
  const expectation = expectationOf(order.requestSentAt ?? 0);
  if (expectation !== 'listed') return expectation === 'held' ? { verdict: 'held' } : MATCHED;
  const { supplier } = evidence;
  return differs(evidence, 'missing-in-statement', {
    code: 'not-listed',
    supplier,
    booking: bookingOf(order),
  });
}

function compareClosed(evidence: Evidence, { status }: BookedOrder, { state, doubt }: Listing): Finding {
  if (state === 'failed') return MATCHED;
  const { supplier } = evidence;
  const listing = { code: doubt === 'refund-unknown' ? doubt : state };
  return state === 'charged' && stateOf(status) === 'succeeded'
    ? differs(evidence, 'charged-twice', { code: 'listed-and-charged', supplier, listing })
    : differs(evidence, 'status-mismatch', { code: 'listed-closed', supplier, listing });
}

function compareOpen(evidence: Evidence, order: BookedOrder, listed: Listing): Finding {
  const { supplier } = evidence;
  const { state, doubt } = listed;
  if (state === 'pending') return MATCHED;
  const finding = differs(evidence, 'status-mismatch', listedOtherwise(supplier, doubt ?? state, order));
  const isClear = doubt === undefined && (state === 'charged' || state === 'failed');
  return isClear ? settling(finding, evidence, order, listed) : finding;
}

/** A restored database lacks the requests that came after its backup. The settler sees whether the order is in doubt. */
function mayBeForgottenCharge({ status }: BookedOrder, { state, charges, doubt }: Listing): boolean {
  return stateOf(status) === 'processing' && state === 'charged' && charges === 1 && doubt === undefined;
}

function settling(
  finding: Finding & { verdict: 'differs' },
  evidence: Evidence,
  order: BookedOrder,
  { state, amountFen }: Listing,
): Finding {
  const { requestId } = evidence;
  const { orderId, outOrderId } = order;
  const wasCharged = state === 'charged';
  const costFen = order.requestId === requestId ? order.costFen : null;
  const onceSettled = wasCharged ? compareAmount(evidence, { ...order, costFen }, amountFen) : MATCHED;
  // An amount that differs must not become the order's cost, or it would match from then on.
  const settles = {
    orderId,
    outOrderId,
    requestId,
    wasCharged,
    amountFen: onceSettled === MATCHED ? amountFen : null,
  };
  return { ...finding, settles, onceSettled };
}

/** An open request seldom has a reported cost. It is then taken to be over half of the price. */
function wholeRefundFen(order: BookedOrder | undefined): number {
  return order?.costFen ?? (order?.priceFen ? order.priceFen / 2 + 1 : Infinity);
}

function listedOtherwise(supplier: string, code: ReasonCode, order: BookedOrder): Reason {
  return { code: 'listed-otherwise', supplier, listing: { code }, booking: bookingOf(order) };
}

function bookingOf(order: BookedOrder): Reason {
  if (order.isReversed) return { code: 'booked-reversed' };
  return { code: isOpen(order) ? 'booked-open' : 'booked-charged' };
}

function isOpen({ status }: BookedOrder): boolean {
  return status === OrderStatus.CHARGING;
}

function differs(
  { supplier, requestId, order }: Evidence,
  kind: Difference['kind'],
  cause: Reason,
  amounts?: object,
): Finding & { verdict: 'differs' } {
  const { orderId, platform, outOrderId } = order ?? {};
  const id = md5(`${supplier} ${requestId} ${reasonKey(cause)}`).slice(0, 16);
  return {
    verdict: 'differs',
    difference: {
      id,
      kind,
      supplier,
      requestId,
      orderId,
      platform,
      outOrderId,
      cause,
      amountFen: null,
      occurredAt: order?.requestSentAt ?? 0,
      ...amounts,
    },
  };
}

/** Two findings are the same if these are. The advice that comes with one is no part of it. */
export function findingKey({ requestId = '', cause }: Discrepancy): string {
  return `${requestId} ${reasonKey(cause.code === 'check-signs' ? (cause.finding as Reason) : cause)}`;
}
