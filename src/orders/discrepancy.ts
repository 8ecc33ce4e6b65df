import { md5 } from '../wire/signatures.js';
import type { IncomingOrder } from './admission.js';
import type { Order } from './order.js';
import { stateOf } from './status.js';

/** The outside world contradicts our books. Nothing is changed; a person has to look. */
export interface Discrepancy {
  /** The same finding always has the same id, so that it is stored once. */
  id: string;
  kind:
    | 'missing-locally'
    | 'missing-in-statement'
    | 'status-mismatch'
    | 'amount-mismatch'
    | 'charged-twice'
    | 'order-conflict';
  /** These three are absent if no order of ours is known to be involved. */
  orderId?: string;
  platform?: string;
  outOrderId?: string;
  supplier?: string;
  requestId?: string;
  /** In the statement, and when the supplier charged. */
  listedFen?: number;
  reportedFen?: number;
  message: string;
}

export function statusMismatch(
  order: Order,
  supplier: string,
  requestId: string,
  wasCharged: boolean,
): Discrepancy {
  const message = wasCharged
    ? `supplier ${supplier} now says that it charged request ${requestId}, which was closed as not charged; ${consequence(order)}`
    : `supplier ${supplier} now says that request ${requestId} failed, which was closed as charged`;
  return { ...about(order, requestId), kind: 'status-mismatch', supplier, requestId, message };
}

export function orderConflict(
  order: Order,
  { productCode, account, quantity, paidFen }: IncomingOrder,
): Discrepancy {
  const price = paidFen === undefined ? '' : ` at ${paidFen} fen`;
  const message = `the order came again with other content: ${productCode} × ${quantity} for ${account}${price}`;
  return { ...about(order, message), kind: 'order-conflict', message };
}

function consequence({ status, progress }: Order): string {
  const state = stateOf(status);
  if (state === 'succeeded')
    return `it was CHARGED TWICE, since ${progress.request?.supplier ?? 'an operator'} charged it too`;
  return state === 'failed'
    ? 'the order failed, so the buyer is refunded'
    : 'the order is still being worked, so it may be charged twice';
}

function about(
  { id: orderId, platform, outOrderId }: Order,
  finding: string,
): Pick<Discrepancy, 'id' | 'orderId' | 'platform' | 'outOrderId'> {
  return { id: md5(`${orderId} ${finding}`).slice(0, 16), orderId, platform, outOrderId };
}
