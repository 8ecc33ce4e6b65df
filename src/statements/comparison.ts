// What a supplier's statements mean for one request. docs/reconciliation.md has the same rules as a table.
import { formatYuan } from '../input/money.js';
import type { Discrepancy } from '../orders/discrepancy.js';
import { OrderStatus, stateOf } from '../orders/status.js';
import { md5 } from '../wire/signatures.js';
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

/** What the supplier lists for a request that is still open here. */
export interface StatedResult {
  orderId: string;
  outOrderId: string;
  requestId: string;
  wasCharged: boolean;
  amountFen: number | null;
}

export type Finding =
  { verdict: 'matched' | 'held' } | { verdict: 'differs'; difference: Difference; settles?: StatedResult };

const MATCHED: Finding = { verdict: 'matched' };

export function compare(evidence: Evidence, expectationOf: Expectation): Finding {
  const { supplier, requestId, lines, order, wasSent } = evidence;
  const isStanding = wasSent && order?.requestId === requestId;
  if (lines.length === 0) return isStanding ? compareUnlisted(evidence, order, expectationOf) : MATCHED;

  const listing = listingOf(lines, wholeRefundFen(order));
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

  const [listedFen, reportedFen] = [listing.amountFen, order.costFen];
  if (listedFen === null || reportedFen === null || listedFen === reportedFen) return MATCHED;
  return differs(
    evidence,
    'amount-mismatch',
    `${supplier} lists ¥${formatYuan(listedFen)}, and reported ¥${formatYuan(reportedFen)} when it charged`,
    { listedFen, reportedFen },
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

function compareClosed(evidence: Evidence, { status }: BookedOrder, { state }: Listing): Finding {
  if (state === 'failed') return MATCHED;
  const said = `${evidence.supplier} lists the request as ${state}`;
  return state === 'charged' && stateOf(status) === 'succeeded'
    ? differs(evidence, 'charged-twice', `${said}, and the order was charged by other means too`)
    : differs(evidence, 'status-mismatch', `${said}, and it was closed as not charged here`);
}

function compareOpen(
  evidence: Evidence,
  { orderId, outOrderId }: BookedOrder,
  { state, amountFen, doubt }: Listing,
): Finding {
  const { supplier, requestId } = evidence;
  if (state === 'pending') return MATCHED;
  const finding = differs(
    evidence,
    'status-mismatch',
    `${supplier} lists the request as ${doubt ?? state}, and it is still open here`,
  );
  return doubt === undefined && (state === 'charged' || state === 'failed')
    ? { ...finding, settles: { orderId, outOrderId, requestId, wasCharged: state === 'charged', amountFen } }
    : finding;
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
