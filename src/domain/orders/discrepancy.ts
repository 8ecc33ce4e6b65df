import type { Attribution } from '../../engine/records/attribution.js';
import { md5 } from '../../lib/digest.js';
import type { DiscrepancyKind } from '../../lib/reasons/discrepancy-kinds.js';
import type { Reason } from '../../lib/reasons/reason.js';
import type { IncomingOrder } from './admission.js';
import type { Order } from './order.js';
import { stateOf } from './status.js';

/** The outside world contradicts our books. Nothing is changed; a person has to look. */
export interface Discrepancy {
  /** The same finding always has the same id, so that it is stored once. */
  id: string;
  kind: DiscrepancyKind;
  /** Absent if no order of ours is known to be involved, as are the next two unless a bill names them. */
  orderId?: string;
  platform?: string;
  outOrderId?: string;
  supplier?: string;
  requestId?: string;
  /** In the statement; and in the books, as the reported cost or the order's price. */
  listedFen?: number;
  reportedFen?: number;
  /** By how much the merchant is better off than the books say, so a loss is negative. Null if it is not known. */
  amountFen: number | null;
  /** When the request was sent, or the order came. It decides which day's books it belongs to. */
  occurredAt: number;
  cause: Reason;
}

export type StoredDiscrepancy = Discrepancy & {
  foundAt: number;
  /** It lapses when the statements cease to show it. */
  closed: (Attribution & { at: number; lapsedAt?: number }) | null;
};

export function statusMismatch(
  order: Order,
  supplier: string,
  requestId: string,
  wasCharged: boolean,
): Discrepancy {
  const cause: Reason = wasCharged
    ? { code: 'now-charged', supplier, requestId, effect: effectOfCharge(order, requestId) }
    : { code: 'now-failed', supplier, requestId };
  return { ...about(order, requestId), kind: 'status-mismatch', supplier, requestId, cause };
}

export function orderConflict(
  order: Order,
  { productCode, account, quantity, paidFen }: IncomingOrder,
): Discrepancy {
  const price = paidFen === undefined ? '' : ` at ${paidFen} fen`;
  const content = `${productCode} × ${quantity} for ${account}${price}`;
  return { ...about(order, content), kind: 'order-conflict', cause: { code: 'order-conflict', content } };
}

export function lateSuccess(order: Order): Discrepancy {
  const cause: Reason = { code: 'late-success', platform: order.platform };
  return { ...about(order, 'late-success'), kind: 'late-success', cause };
}

/** No platform is told of such an order, so none refunds its buyer. */
export function failedReplacement(order: Order): Discrepancy {
  return { ...about(order, 'not-made-good'), kind: 'status-mismatch', cause: { code: 'not-made-good' } };
}

function effectOfCharge({ status, progress }: Order, requestId: string): Reason {
  if (progress.reversal && progress.request?.id === requestId) return { code: 'also-reversed' };
  const state = stateOf(status);
  if (state === 'succeeded') return { code: 'also-charged', by: progress.request?.supplier ?? 'an operator' };
  return { code: state === 'failed' ? 'also-refunded' : 'also-open' };
}

/** It has no amount, since a statement will show the same money. */
function about(
  { id: orderId, platform, outOrderId, receivedAt }: Order,
  finding: string,
): Omit<Discrepancy, 'kind' | 'cause'> {
  const id = md5(`${orderId} ${finding}`).slice(0, 16);
  return { id, orderId, platform, outOrderId, amountFen: null, occurredAt: receivedAt };
}
