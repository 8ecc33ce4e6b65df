// What a supplier's statements mean for one request. docs/reconciliation.md has the same rules as a table.
import { formatYuan } from '../input/money.js';
import type { Discrepancy } from '../orders/discrepancy.js';
import { OrderStatus, stateOf } from '../orders/status.js';
import { md5 } from '../wire/signatures.js';
import { listingOf, UNKNOWN_REFUND, type Listing, type StatementLine } from './listing.js';
import { negativeChargesSetting } from './signs.js';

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

/** What the supplier lists for a request of an order that has no result here. */
export interface StatedResult {
  orderId: string;
  outOrderId: string;
  requestId: string;
  wasCharged: boolean;
  amountFen: number | null;
}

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
  if (lines.length === 0) return isStanding ? compareUnlisted(evidence, order, expectationOf) : MATCHED;

  const listing = listingOf(lines, wholeRefundFen(order));
  const finding = compareListed(evidence, listing, isStanding);
  if (finding.verdict === 'differs' && order && !isStanding && mayBeForgottenCharge(order, listing))
    return settling(finding, evidence, order, listing);
  // After the id is made, so that a difference that was closed under the shorter words stays closed.
  if (finding.verdict === 'differs' && listing.state === 'refunded, with no charge')
    finding.difference.message += `; if a minus marks its charges, see ${negativeChargesSetting(evidence.supplier)}`;
  return finding;
}

function compareListed(evidence: Evidence, listing: Listing, isStanding: boolean): Finding {
  const { supplier, order, wasSent } = evidence;
  const said = `${supplier} lists the request as ${listing.state}`;
  if (!order || !wasSent)
    return differs(evidence, 'missing-locally', `${said}, and there is no record of sending it`);
  if (listing.charges > 1)
    return differs(
      evidence,
      'charged-twice',
      `${supplier} lists the request as charged ${listing.charges} times`,
    );
  if (!isStanding) return compareClosed(evidence, order, listing);
  if (isOpen(order)) return compareOpen(evidence, order, listing);
  if (listing.state !== 'charged')
    return differs(evidence, 'status-mismatch', `${said}, and it is booked as charged here`);
  if (listing.doubt === UNKNOWN_REFUND)
    return differs(evidence, 'amount-mismatch', `${supplier} lists the request as ${listing.doubt}`);
  return compareAmount(evidence, order, listing.amountFen);
}

function compareAmount(evidence: Evidence, order: BookedOrder, listedFen: number | null): Finding {
  const { supplier } = evidence;
  const reportedFen = order.costFen;
  if (listedFen === null || listedFen === reportedFen) return MATCHED;
  if (reportedFen === null) return compareWithPrice(evidence, order, listedFen);
  return differs(
    evidence,
    'amount-mismatch',
    `${supplier} lists ¥${formatYuan(listedFen)}, and reported ¥${formatYuan(reportedFen)} when it charged`,
    { listedFen, reportedFen },
  );
}

function compareWithPrice(
  evidence: Evidence,
  { priceFen, faceValueFen }: BookedOrder,
  listedFen: number,
): Finding {
  const worthFen = priceFen ?? faceValueFen;
  if (worthFen === undefined || listedFen * 100 <= worthFen * MAX_PERCENT_OF_PRICE) return MATCHED;
  const worth = `${priceFen === null ? 'face value' : 'price'} is ¥${formatYuan(worthFen)}`;
  return differs(
    evidence,
    'amount-mismatch',
    `${evidence.supplier} lists ¥${formatYuan(listedFen)}, for an order whose ${worth}`,
    { listedFen },
  );
}

function compareUnlisted(evidence: Evidence, order: BookedOrder, expectationOf: Expectation): Finding {
  const expectation = expectationOf(order.requestSentAt ?? 0);
  if (expectation !== 'listed') return expectation === 'held' ? { verdict: 'held' } : MATCHED;
  return differs(
    evidence,
    'missing-in-statement',
    `no statement of ${evidence.supplier} lists the request, which is ${isOpen(order) ? 'still open' : 'booked as charged'} here`,
  );
}

function compareClosed(evidence: Evidence, { status }: BookedOrder, { state, doubt }: Listing): Finding {
  if (state === 'failed') return MATCHED;
  const said = `${evidence.supplier} lists the request as ${doubt === UNKNOWN_REFUND ? doubt : state}`;
  return state === 'charged' && stateOf(status) === 'succeeded'
    ? differs(evidence, 'charged-twice', `${said}, and the order was charged by other means too`)
    : differs(evidence, 'status-mismatch', `${said}, and it was closed as not charged here`);
}

function compareOpen(evidence: Evidence, order: BookedOrder, listing: Listing): Finding {
  const { supplier } = evidence;
  const { state, doubt } = listing;
  if (state === 'pending') return MATCHED;
  const finding = differs(
    evidence,
    'status-mismatch',
    `${supplier} lists the request as ${doubt ?? state}, and it is still open here`,
  );
  const isClear = doubt === undefined && (state === 'charged' || state === 'failed');
  return isClear ? settling(finding, evidence, order, listing) : finding;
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

function isOpen({ status }: BookedOrder): boolean {
  return status === OrderStatus.CHARGING;
}

function differs(
  { supplier, requestId, order }: Evidence,
  kind: Difference['kind'],
  message: string,
  amounts?: object,
): Finding & { verdict: 'differs' } {
  const { orderId, platform, outOrderId } = order ?? {};
  const id = md5(`${supplier} ${requestId} ${message}`).slice(0, 16);
  return {
    verdict: 'differs',
    difference: { id, kind, supplier, requestId, orderId, platform, outOrderId, message, ...amounts },
  };
}
