import { formatYuan } from '../input/money.js';
import type { OrderView } from '../orders/view.js';
import type { HistoryEntry } from '../store/history.js';
import { formatTime } from '../time/zoned-time.js';
import { formatTable } from './output.js';
import { formatStory } from './story-text.js';

export function formatOrderList(orders: OrderView[], zone: string): string {
  if (orders.length === 0) return 'No orders match.';
  return formatTable([
    ['RECEIVED', 'PLATFORM', 'ORDER', 'PRODUCT', 'ACCOUNT', 'STATUS', 'SUPPLIER', 'RETRIES', 'PARKED'],
    ...orders.map((order) => [
      formatTime(order.receivedAt, zone),
      order.platform,
      order.outOrderId,
      order.product,
      order.account,
      order.status,
      order.supplier ?? '',
      String(order.retryCount),
      order.parkedReason ?? '',
    ]),
  ]);
}

export function formatOrder(order: OrderView, history: HistoryEntry[], zone: string): string {
  const yuan = (fen: number | null): string | null => (fen === null ? null : `¥${formatYuan(fen)}`);
  const facts = {
    Order: `${order.outOrderId} on ${order.platform} (ours: ${order.orderId})`,
    Product: order.quantity === 0 ? null : `${order.product} × ${order.quantity} for ${order.account}`,
    Status: order.status + (order.failure ? `: ${order.failure}` : ''),
    Supplier: order.supplier,
    "Supplier's order": order.supplierOrderId,
    Request:
      order.requestSentAt === null
        ? null
        : `${order.requestId ?? ''}, sent at ${formatTime(order.requestSentAt, zone)}`,
    Price: yuan(order.priceFen),
    Cost: yuan(order.costFen),
    Retries: String(order.retryCount),
    Trace: order.traceId,
    Next: describeNext(order, zone),
  };
  return formatStory(
    facts,
    [{ at: order.receivedAt, event: `received from ${order.platform}` }, ...history],
    zone,
  );
}

function describeNext({ parkedReason, inFlight, nextAttemptAt }: OrderView, zone: string): string | null {
  if (parkedReason !== null) return `parked for a person: ${parkedReason}`;
  if (inFlight) return 'a call is in flight';
  if (nextAttemptAt === null) return null;
  const time = formatTime(nextAttemptAt, zone);
  return nextAttemptAt > Date.now()
    ? `due at ${time}`
    : `waiting since ${time}; \`budan status\` shows pauses and breakers`;
}
