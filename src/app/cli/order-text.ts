import type { Config } from '../../adapters/settings/schema.js';
import { OrderStatus } from '../../domain/orders/status.js';
import type { OrderDetails, OrderView } from '../../domain/views/orders.js';
import { formatMoney } from '../../lib/money.js';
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
      order.status + (order.reversal ? ` REVERSED, ${order.reversal.remedy ?? 'no remedy yet'}` : ''),
      order.supplier ?? '',
      String(order.retryCount),
      order.parkedReasonCode ? say(order.parkedReasonCode, config) : '',
    ]),
  ]);
}

export function formatOrder(order: OrderDetails, config: Config): string {
  const yuan = (fen: number | null): string | null => (fen === null ? null : formatMoney(fen));
  const facts = {
    Order: `${order.outOrderId} on ${order.platform} (ours: ${order.orderId})`,
    Product:
      order.quantity === 0
        ? null
        : `${order.product} × ${order.quantity}${order.account && ` for ${order.account}`}`,
    Status: order.status + (order.failureCode ? `: ${say(order.failureCode, config)}` : ''),
    Reversed: describeReversal(order, config),
    Cancelled:
      order.cancelRequested && order.status === OrderStatus.CHARGING
        ? 'it fails unless its open request is charged'
        : null,
    'Makes good': order.makesGood,
    Supplier: order.supplier,
    "Supplier's order": order.supplierOrderId,
    Request:
      order.requestSentAt === null
        ? null
        : `${order.requestId ?? ''}, sent at ${formatTime(order.requestSentAt, config.timezone)}`,
    Price: yuan(order.priceFen),
    Cost: yuan(order.costFen),
    'Cost from': order.isCostStated ? 'the statement' : null,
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

function describeReversal({ reversal, replacement }: OrderDetails, { timezone }: Config): string | null {
  if (!reversal) return null;
  const remedy =
    reversal.remedy === 'refunded'
      ? 'the buyer was refunded'
      : replacement
        ? `charged again as ${replacement.outOrderId}, which is ${replacement.status}`
        : 'the buyer has nothing; see `budan orders charge-again` and `budan orders refund`';
  return `at ${formatTime(reversal.at, timezone)}; ${remedy}`;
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
