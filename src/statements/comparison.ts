// What a supplier's statements mean for one request. docs/reconciliation.md has the same rules as a table.
import { formatYuan } from '../input/money.js';
import type { Discrepancy } from '../orders/discrepancy.js';
import { OrderStatus, stateOf } from '../orders/status.js';
import { md5 } from '../wire/signatures.js';

export interface StatementLine {
  requestId: string;
  /** In the file. */
  number: number;
  meaning: 'charged' | 'failed' | 'refunded' | 'pending';
  amountFen: number | null;
}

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
  costFen: number | null;
}

export interface Case {
  supplier: string;
  requestId: string;
  /** From all of the supplier's statements. */
  lines: StatementLine[];
  /** Absent if we never sent this request to this supplier. */
  order?: BookedOrder;
}

export type Difference = Discrepancy & { supplier: string; requestId: string };

/** The supplier's last word on a request that is still open here. */
export interface Word {
  orderId: string;
  requestId: string;
  wasCharged: boolean;
  amountFen: number | null;
}

export type Finding =
  { verdict: 'matched' | 'held' } | { verdict: 'differs'; difference: Difference; settles?: Word };

const MATCHED: Finding = { verdict: 'matched' };

export function compare(subject: Case, heldIfSentAfter: number): Finding {
  const { supplier, requestId, lines, order } = subject;
  const isStanding = order?.requestId === requestId;
  if (lines.length === 0) {
    if (!isStanding) return MATCHED;
    if ((order.requestSentAt ?? 0) > heldIfSentAfter) return { verdict: 'held' };
    return differs(
      subject,
      'missing-in-statement',
      `no statement of ${supplier} lists the request, which is ${isOpen(order) ? 'still open' : 'booked as charged'} here`,
    );
  }

  const reading = readingOf(lines);
  const said = `${supplier} lists the request as ${reading.state}`;
  if (!order) return differs(subject, 'missing-locally', `${said}, and there is no record of sending it`);
  if (reading.charges > 1)
    return differs(
      subject,
      'charged-twice',
      `${supplier} lists the request as charged ${reading.charges} times`,
    );
  if (!isStanding) return reading.state === 'failed' ? MATCHED : compareClosed(subject, order, reading);
  if (isOpen(order)) return compareOpen(subject, order, reading);
  if (reading.state !== 'charged')
    return differs(subject, 'status-mismatch', `${said}, and it is booked as charged here`);

  const [listedFen, reportedFen] = [reading.amountFen, order.costFen];
  if (listedFen === null || reportedFen === null || listedFen === reportedFen) return MATCHED;
  return differs(
    subject,
    'amount-mismatch',
    `${supplier} lists ¥${formatYuan(listedFen)}, and reported ¥${formatYuan(reportedFen)} when it charged`,
    { listedFen, reportedFen },
  );
}

interface Reading {
  state: 'charged' | 'failed' | 'pending';
  /** Those that were not taken back. */
  charges: number;
  amountFen: number | null;
  /** False if it could be read another way, and so must not settle an order. */
  isClear: boolean;
}

function readingOf(lines: StatementLine[]): Reading {
  const having = (meaning: StatementLine['meaning']): StatementLine[] =>
    lines.filter((line) => line.meaning === meaning);
  const [charged, refunded, failed] = [having('charged'), having('refunded'), having('failed')];
  const listedFen = charged[0]?.amountFen ?? null;
  const partials = refunded.filter(
    ({ amountFen }) => amountFen && listedFen && Math.abs(amountFen) < listedFen,
  );
  const partialFen = partials.reduce((sum, { amountFen }) => sum + Math.abs(amountFen ?? 0), 0);
  const amountFen = listedFen === null ? null : listedFen - partialFen;
  const reversals =
    refunded.length - partials.length + failed.length + (partials.length > 0 && amountFen === 0 ? 1 : 0);

  const charges = Math.max(0, charged.length - reversals);
  const state = charges > 0 ? 'charged' : reversals > 0 ? 'failed' : 'pending';
  // A failure beside a charge may be that of a repeat, and not a reversal.
  return { state, charges, amountFen, isClear: charged.length === 0 || failed.length === 0 };
}

function compareClosed(subject: Case, { status }: BookedOrder, { state }: Reading): Finding {
  const said = `${subject.supplier} lists the request as ${state}`;
  return state === 'charged' && stateOf(status) === 'succeeded'
    ? differs(subject, 'charged-twice', `${said}, and the order was charged by other means too`)
    : differs(subject, 'status-mismatch', `${said}, and it was closed as not charged here`);
}

function compareOpen(
  subject: Case,
  { orderId }: BookedOrder,
  { state, amountFen, isClear }: Reading,
): Finding {
  const { supplier, requestId } = subject;
  if (state === 'pending') return MATCHED;
  const finding = differs(
    subject,
    'status-mismatch',
    `${supplier} lists the request as ${isClear ? state : 'both charged and failed'}, and it is still open here`,
  );
  return isClear
    ? { ...finding, settles: { orderId, requestId, wasCharged: state === 'charged', amountFen } }
    : finding;
}

function isOpen({ status }: BookedOrder): boolean {
  return status === OrderStatus.CHARGING;
}

function differs(
  { supplier, requestId, order }: Case,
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
