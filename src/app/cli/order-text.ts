import type { Config } from '../../adapters/settings/schema.js';
import type { OrderDetails, OrderView } from '../../domain/views/orders.js';
import { formatYuan } from '../../lib/money.js';
import { formatTime, timeFormatter } from '../../lib/time/zoned-time.js';
import { formatDetails } from './details-text.js';
import { formatTable, say } from './output.js';

export function formatOrderList(orders: OrderView[], config: Config): string {
  if (orders.length === 0) return 'No orders match.';
  const time = timeFormatter(config.timezone);
  return formatTable([
    ['RECEIVED', 'PLATFORM', 'ORDER', 'PRODUCT', 'ACCOUNT', 'STATUS', 'SUPPLIER', 'RETRIES', 'PARKED'],
    ...orders.map((order) => [
      time(order.receivedAt),
      order.platform,
      order.outOrderId,
      order.product,
      order.account,
      order.status,
      order.supplier ?? '',
      String(order.retryCount),
      order.parkedReasonCode ? say(order.parkedReasonCode, config) : '',
    ]),
  ]);
}

export function formatOrder(order: OrderDetails, config: Config): string {
  const yuan = (fen: number | null): string | null => (fen === null ? null : `¥${formatYuan(fen)}`);
  const facts = {
    Order: `${order.outOrderId} on ${order.platform} (ours: ${order.orderId})`,
    Product: order.quantity === 0 ? null : `${order.product} × ${order.quantity} for ${order.account}`,
    Status: order.status + (order.failureCode ? `: ${say(order.failureCode, config)}` : ''),
    Supplier: order.supplier,
    "Supplier's order": order.supplierOrderId,
    Request:
      order.requestSentAt === null
        ? null
        : `${order.requestId ?? ''}, sent at ${formatTime(order.requestSentAt, config.timezone)}`,
    Price: yuan(order.priceFen),
    Cost: yuan(order.costFen),
    Retries: String(order.retryCount),
    Trace: order.traceId,
    Next: describeNext(order, config),
  };
  return formatDetails(
    facts,
    [{ at: order.receivedAt, event: `received from ${order.platform}` }, ...order.history],
    config,
  );
}

function describeNext(
  { parkedReasonCode, inFlight, nextAttemptAt }: OrderView,
  config: Config,
): string | null {
  if (parkedReasonCode) return `parked for a person: ${say(parkedReasonCode, config)}`;
  if (inFlight) return 'a call is in flight';
  if (nextAttemptAt === null) return null;
  const time = formatTime(nextAttemptAt, config.timezone);
  return nextAttemptAt > Date.now()
    ? `due at ${time}`
    : `waiting since ${time}; \`budan status\` shows pauses and breakers`;
}
