import { formatYuan } from '../input/money.js';
import type { OrderView } from '../orders/view.js';
import type { HistoryEntry } from '../store/history.js';
import { formatDuration } from '../time/duration.js';
import { formatTime } from '../time/zoned-time.js';
import { formatTable } from './output.js';

const TO_THE_MILLISECOND = 'YYYY-MM-DD HH:mm:ss.SSS';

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
  const facts = Object.entries({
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
  }).flatMap(([name, value]) => (value === null ? [] : [[name, value]]));

  const timeline = [
    [formatTime(order.receivedAt, zone, TO_THE_MILLISECOND), `received from ${order.platform}`],
    ...history.map((entry) => [formatTime(entry.at, zone, TO_THE_MILLISECOND), describeEvent(entry, zone)]),
  ];
  return `${formatTable(facts)}\n\nTimeline (${zone})\n${formatTable(timeline)}`;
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

function describeEvent(entry: HistoryEntry, zone: string): string {
  const field = (name: string): string => String(entry[name]);
  const optional = (name: string, describe: (value: string) => string): string =>
    entry[name] === undefined ? '' : describe(field(name));

  const actions: Partial<Record<string, string>> = {
    send: `sent request ${field('requestId')} to ${field('supplier')}`,
    repeat: `sent the same request to ${field('supplier')} again`,
    query: `asked ${field('supplier')}${optional('actor', (actor) => ` for ${actor}`)}`,
    callback: `told ${field('platform')} "${field('result')}"`,
    notification: `notified by ${field('supplier')}${optional('claim', (claim) => ` that it is ${claim}`)}`,
    operator: `${field('action')} by ${field('actor')}${optional('note', (note) => `: ${note}`)}`,
  };
  return [
    actions[entry.event] ?? entry.event,
    optional('sentAt', (at) => ` at ${formatTime(Number(at), zone, TO_THE_MILLISECOND)}`),
    optional('answer', (answer) => ` → ${answer}`),
    optional('reason', (reason) => ` (${reason})`),
    optional('durationMs', (ms) => ` in ${formatDuration(Number(ms))}`),
    optional('supplierOrderId', (id) => `, supplier's order ${id}`),
    optional('isLate', () => ', too late to count'),
    optional('message', (message) => `: ${message}`),
  ].join('');
}
