import type { StoredOrder } from '../../adapters/store/orders/order-search.js';
import { PREVIOUS_SYSTEM, whyFailed } from '../../domain/orders/order.js';
import type { OrderView } from '../../domain/views/orders.js';
import { isClaimed, isParked } from '../../engine/records/record.js';
import { worded } from '../../lib/reasons/reason.js';

export function orderViewOf(
  { order, record, version, supplier, retryCount, updatedAt, statedCostFen }: StoredOrder,
  now: number,
): OrderView {
  const { id: orderId, platform, outOrderId, product, account, quantity, status, progress } = order;
  const request = progress.request?.supplier === supplier ? progress.request : undefined;
  const ownRequest = request?.identity === PREVIOUS_SYSTEM ? undefined : request;
  const inFlight = record !== undefined && isClaimed(record, now);
  return {
    ...{ orderId, platform, outOrderId, product, account, quantity, status },
    ...worded('failure', whyFailed(order)),
    parked: record !== undefined && isParked(record),
    ...worded('parkedReason', record?.parkedReason ?? null),
    retryCount,
    supplier,
    requestId: ownRequest?.id ?? null,
    requestSentAt: ownRequest?.sentAt ?? null,
    supplierOrderId: request?.supplierOrderId ?? null,
    priceFen: order.priceFen,
    costFen: request?.costFen ?? statedCostFen ?? null,
    isCostStated: statedCostFen !== undefined,
    traceId: order.traceId,
    receivedAt: order.receivedAt,
    updatedAt,
    inFlight,
    cancelRequested: progress.cancelledAs !== undefined,
    reversal: progress.reversal
      ? {
          at: progress.reversal.at,
          confirmed: progress.reversal.isConfirmed === true,
          remedy: progress.reversal.remedy ?? null,
        }
      : null,
    makesGood: order.terms.makesGood ?? null,
    deliversCards: order.terms.deliversCards === true,
    version,
    nextAttemptAt: inFlight ? null : (record?.dueAt ?? null),
  };
}
