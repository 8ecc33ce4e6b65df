import { isClaimed, isParked } from '../retry/record.js';
import type { StoredOrder } from '../store/order-search.js';
import { describeRefusal } from './admission.js';
import { FAILURE_TEXTS } from './events.js';
import { PREVIOUS_SYSTEM } from './order.js';
import type { OrderStatus } from './status.js';

/** An order as it is reported. Times are epoch milliseconds. */
export interface OrderView {
  orderId: string;
  platform: string;
  outOrderId: string;
  product: string;
  account: string;
  quantity: number;
  status: OrderStatus;
  /** Why it failed or was refused. */
  failure: string | null;
  parked: boolean;
  parkedReason: string | null;
  retryCount: number;
  supplier: string | null;
  requestId: string | null;
  requestSentAt: number | null;
  supplierOrderId: string | null;
  priceFen: number | null;
  costFen: number | null;
  traceId: string;
  receivedAt: number;
  updatedAt: number;
  inFlight: boolean;
  nextAttemptAt: number | null;
  /** Of its retry record; 0 once it is finished. */
  version: number;
}

export function viewOf(
  { order, record, supplier, retryCount, updatedAt }: StoredOrder,
  now: number,
): OrderView {
  const { id: orderId, platform, outOrderId, product, account, quantity, status, terms, progress } = order;
  const request = progress.request?.supplier === supplier ? progress.request : undefined;
  const ownRequest = request?.identity === PREVIOUS_SYSTEM ? undefined : request;
  const inFlight = record !== undefined && isClaimed(record, now);
  return {
    ...{ orderId, platform, outOrderId, product, account, quantity, status },
    failure: terms.refusal
      ? describeRefusal(terms.refusal)
      : progress.failure
        ? FAILURE_TEXTS[progress.failure]
        : null,
    parked: record !== undefined && isParked(record),
    parkedReason: record?.parkedReason ?? null,
    retryCount,
    supplier,
    requestId: ownRequest?.id ?? null,
    requestSentAt: ownRequest?.sentAt ?? null,
    supplierOrderId: request?.supplierOrderId ?? null,
    priceFen: order.priceFen,
    costFen: request?.costFen ?? null,
    traceId: order.traceId,
    receivedAt: order.receivedAt,
    updatedAt,
    inFlight,
    version: record?.version ?? 0,
    nextAttemptAt: inFlight ? null : (record?.dueAt ?? null),
  };
}
