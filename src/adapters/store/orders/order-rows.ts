import { supplierAt } from '../../../domain/orders/destination.js';
import { PREVIOUS_SYSTEM, type Order, type Progress, type Terms } from '../../../domain/orders/order.js';
import { OrderStatus, stateOf } from '../../../domain/orders/status.js';
import type { Change } from '../../../engine/records/record.js';
import type { SubjectTable } from '../records/record-store.js';
import type { OrderRow } from '../sql/tables.js';

const CHANGING_COLUMNS = [
  'status',
  'supplier',
  'supplier_identity',
  'request_id',
  'request_sent_at',
  'cost_fen',
  'callback_failed',
  'retry_count',
  'updated_at',
  'progress',
  'epoch',
] satisfies (keyof OrderRow)[];

export const orderTable: SubjectTable<Order> = {
  kind: 'order',

  async load(session, ids) {
    const rows = await session.run(
      session.sql.selectFrom('budan_orders').selectAll().where('id', 'in', session.dialect.list(ids)),
    );
    return new Map(rows.map((row) => [row.id, toOrder(row)]));
  },

  save(session, changes, now) {
    const rows = changes.map((change) => toOrderRow(change, now));
    session.defer(session.dialect.update('budan_orders', rows, CHANGING_COLUMNS));
  },
};

export function toOrder(row: OrderRow): Order {
  return {
    id: row.id,
    platform: row.platform,
    outOrderId: row.out_order_id,
    product: row.product,
    account: row.account,
    quantity: row.quantity,
    priceFen: row.price_fen,
    receivedAt: row.received_at,
    traceId: row.trace_id,
    terms: JSON.parse(row.terms) as Terms,
    status: row.status,
    progress: JSON.parse(row.progress) as Progress,
  };
}

export function toOrderRow({ subject: order, record }: Change<Order>, now: number): OrderRow {
  const { status, progress } = order;
  const request =
    status === OrderStatus.CHARGING || stateOf(status) === 'succeeded' ? progress.request : undefined;
  const sent = request?.identity === PREVIOUS_SYSTEM ? undefined : request;
  return {
    id: order.id,
    platform: order.platform,
    out_order_id: order.outOrderId,
    product: order.product,
    account: order.account,
    quantity: order.quantity,
    price_fen: order.priceFen,
    received_at: order.receivedAt,
    trace_id: order.traceId,
    terms: JSON.stringify(order.terms),
    status,
    supplier:
      (status === OrderStatus.RECEIVED ? supplierAt(record.destination) : progress.request?.supplier) ?? null,
    supplier_identity: (status === OrderStatus.CHARGING ? sent?.identity : undefined) ?? null,
    request_id: sent?.id ?? null,
    request_sent_at: sent?.sentAt ?? null,
    cost_fen: request?.costFen ?? null,
    callback_failed: Number(progress.didLastCallbackFail),
    retry_count: record.retryCount,
    updated_at: now,
    progress: JSON.stringify(progress),
    epoch: progress.epoch ?? 0,
  };
}
