// What a supplier's statements mean for one request. docs/reconciliation.md has the same rules as a table.
import type { ReasonCode } from '../../lib/reasons/english.js';
import type { Reason } from '../../lib/reasons/reason.js';
import type { Discrepancy } from '../orders/discrepancy.js';
import { OrderStatus, stateOf } from '../orders/status.js';
import {
  differs,
  MATCHED,
  missing,
  type BookedOrder,
  type Differing,
  type Evidence,
  type Finding,
} from './finding.js';
import { listingOf, type Listing } from './listing.js';

/** A supplier may ask a little more than the order sold for. */
export const MAX_PERCENT_OF_PRICE = 105;

export function compareRequest(evidence: Evidence): Finding {
  const { party, reference, lines, order, isBooked } = evidence;
  const isStanding = isBooked && order?.requestId === reference;
  if (lines.length === 0) return isStanding && !order.isReversed ? compareUnlisted(evidence, order) : MATCHED;

  const listing = listingOf(lines, wholeRefundFen(order));
  const finding = compareListed(evidence, listing, isStanding);
  if (finding.verdict === 'differs' && order && !isStanding && mayBeForgottenCharge(order, listing))
    return settling(finding, evidence, order, listing);
  if (finding.verdict === 'differs' && listing.state === 'refund-only') {
    const { discrepancy } = finding.difference;
    discrepancy.cause = { code: 'check-signs', finding: discrepancy.cause, supplier: party.name };
  }
  return finding;
}

function compareListed(evidence: Evidence, listed: Listing, isStanding: boolean): Finding {
  const { party, order, isBooked } = evidence;
  const [supplier, { charges, state, doubt }] = [party.name, listed];
  if (!order || !isBooked) {
    const cause = { code: 'listed-unsent', supplier, listing: { code: state } } as const;
    return billed(evidence, 'missing-locally', cause, listed);
  }
  if (charges > 1) return compareRepeated(evidence, isStanding ? order : undefined, listed);
  if (!isStanding) return compareClosed(evidence, order, listed);
  if (isOpen(order)) return compareOpen(evidence, order, listed);
  if (order.isReversed && (state === 'failed' || state === 'refund-only')) return MATCHED;
  if (order.isReversed || state !== 'charged') {
    const cause = listedOtherwise(supplier, state, order);
    // The charge that a lone refund takes back is in no statement, and so is not counted against the books.
    const bookedFen = order.isReversed || state === 'refund-only' ? 0 : order.costFen;
    return billed(evidence, 'status-mismatch', cause, listed, bookedFen);
  }
  if (doubt === 'refund-unknown')
    return billed(evidence, 'amount-mismatch', { code: 'listed-unclearly', supplier }, listed, null);
  return compareAmount(evidence, order, listed.amountFen);
}

/** One of the charges is due, if the books have the request as charged. */
function compareRepeated(evidence: Evidence, order: BookedOrder | undefined, listed: Listing): Finding {
  const cause = {
    code: 'listed-repeatedly',
    supplier: evidence.party.name,
    charges: listed.charges,
  } as const;
  if (!order || order.isReversed || isOpen(order) || listed.amountFen === null)
    return billed(evidence, 'charged-twice', cause, listed);
  const onceFen = Math.round(listed.netFen / listed.charges);
  const finding = billed(evidence, 'charged-twice', cause, listed, order.costFen ?? onceFen);
  return order.costFen === null ? { ...finding, statedCostFen: onceFen } : finding;
}

function compareAmount(evidence: Evidence, order: BookedOrder, listedFen: number | null): Finding {
  const reportedFen = order.costFen;
  if (listedFen === null || listedFen === reportedFen) return MATCHED;
  if (reportedFen === null) return compareWithPrice(evidence, order, listedFen);
  const amounts = { listedFen, reportedFen };
  const cause = { code: 'other-cost', supplier: evidence.party.name, ...amounts } as const;
  return differs(evidence, {
    kind: 'amount-mismatch',
    cause,
    amountFen: reportedFen - listedFen,
    ...amounts,
  });
}

function compareWithPrice(
  evidence: Evidence,
  { priceFen, faceValueFen }: BookedOrder,
  listedFen: number,
): Finding {
  const worthFen = priceFen ?? faceValueFen;
  if (worthFen === undefined || listedFen * 100 <= worthFen * MAX_PERCENT_OF_PRICE)
    return { verdict: 'matched', statedCostFen: listedFen };
  const code = priceFen === null ? 'above-face-value' : 'above-price';
  const cause = { code, supplier: evidence.party.name, listedFen, worthFen } as const;
  // It does not become the order's cost, so the books explain none of it.
  return differs(evidence, { kind: 'amount-mismatch', cause, amountFen: -listedFen, listedFen });
}

function compareUnlisted(evidence: Evidence, order: BookedOrder): Finding {
  return missing(evidence, {
    kind: 'missing-in-statement',
    cause: { code: 'not-listed', supplier: evidence.party.name, booking: bookingOf(order) },
    amountFen: isOpen(order) ? 0 : order.costFen,
  });
}

function compareClosed(evidence: Evidence, { status }: BookedOrder, listed: Listing): Finding {
  const [supplier, { state, doubt }] = [evidence.party.name, listed];
  if (state === 'failed') return MATCHED;
  const listing = { code: doubt === 'refund-unknown' ? doubt : state };
  return state === 'charged' && stateOf(status) === 'succeeded'
    ? billed(evidence, 'charged-twice', { code: 'listed-and-charged', supplier, listing }, listed)
    : billed(evidence, 'status-mismatch', { code: 'listed-closed', supplier, listing }, listed);
}

function compareOpen(evidence: Evidence, order: BookedOrder, listed: Listing): Finding {
  const { state, doubt } = listed;
  if (state === 'pending') return MATCHED;
  const cause = listedOtherwise(evidence.party.name, doubt ?? state, order);
  const finding = billed(evidence, 'status-mismatch', cause, listed);
  const isClear = doubt === undefined && (state === 'charged' || state === 'failed');
  return isClear ? settling(finding, evidence, order, listed) : finding;
}

/** A restored database lacks the requests that came after its backup. The settler sees whether the order is in doubt. */
function mayBeForgottenCharge({ status }: BookedOrder, { state, charges, doubt }: Listing): boolean {
  return stateOf(status) === 'processing' && state === 'charged' && charges === 1 && doubt === undefined;
}

function settling(
  finding: Differing,
  evidence: Evidence,
  order: BookedOrder,
  { state, amountFen }: Listing,
): Finding {
  const { reference: requestId } = evidence;
  const { orderId, outOrderId } = order;
  const wasCharged = state === 'charged';
  const costFen = order.requestId === requestId ? order.costFen : null;
  const onceSettled = wasCharged ? compareAmount(evidence, { ...order, costFen }, amountFen) : MATCHED;
  const settles = {
    orderId,
    outOrderId,
    requestId,
    wasCharged,
    amountFen: onceSettled.verdict === 'matched' && wasCharged ? amountFen : null,
  };
  return { ...finding, settles, onceSettled };
}

/** `bookedFen` is the request's cost in the books, or null if that is not known. */
function billed(
  evidence: Evidence,
  kind: Discrepancy['kind'],
  cause: Reason,
  { charges, amountFen, netFen }: Listing,
  bookedFen: number | null = 0,
): Differing {
  const isUnknown = bookedFen === null || (charges > 0 && amountFen === null);
  return differs(evidence, { kind, cause, amountFen: isUnknown ? null : bookedFen - netFen });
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
