import { supplierAt } from '../../../domain/orders/destination.js';
import { failedReplacement, lateSuccess } from '../../../domain/orders/discrepancy.js';
import { PREVIOUS_SYSTEM, type Order, type Progress, type Terms } from '../../../domain/orders/order.js';
import { OrderStatus, stateOf } from '../../../domain/orders/status.js';
import type { Entry } from '../../../engine/records/record.js';
import type { SubjectTable } from '../records/record-store.js';
import { updateChangedColumns } from '../sql/changed-columns.js';
import type { Session } from '../sql/session.js';
import type { OrderRow } from '../sql/tables.js';
import { releaseAmounts } from './daily-limits.js';
import { toDiscrepancyRow } from './discrepancy-row.js';

/** The columns that follow from an order's state, and are kept apart for searching. */
type DerivedColumns = Pick<
  OrderRow,
  | 'id'
  | 'status'
  | 'supplier'
  | 'supplier_identity'
  | 'request_id'
  | 'request_sent_at'
  | 'cost_fen'
  | 'callback_failed'
  | 'retry_count'
>;
type ChangingColumns = DerivedColumns & Pick<OrderRow, 'updated_at' | 'epoch'> & { progress?: string };

export const orderTable: SubjectTable<Order> = {
  kind: 'order',

  async load(session, ids) {
    const rows = await session.run(
      session.sql.selectFrom('budan_orders').selectAll().where('id', 'in', session.dialect.list(ids)),
    );
    return new Map(rows.map((row) => [row.id, toOrder(row)]));
  },

  update(session, updates, now) {
    const rows = updates.map(({ before, after }) => {
      const { progress } = after.subject;
      const columns = changingColumns(after, now);
      columns.progress = progress === before.subject.progress ? undefined : JSON.stringify(progress);
      return { before: derivedColumns(before), after: columns };
    });
    updateChangedColumns(session, 'budan_orders', rows);

    const newly = (holds: (order: Order) => unknown): Order[] =>
      updates
        .filter(({ before, after }) => holds(after.subject) && !holds(before.subject))
        .map(({ after }) => after.subject);
    const failed = newly(({ status }) => stateOf(status) === 'failed');
    releaseAmounts(session, failed);
    const reversed = newly(({ progress }) => progress.reversal).map(({ id }) => ({ id }));
    if (reversed.length > 0) session.defer(session.dialect.insert('budan_reversals', reversed));
    const withdrawn = newly(({ progress }) => !progress.reversal).map(({ id }) => id);
    if (withdrawn.length > 0)
      session.defer(session.sql.deleteFrom('budan_reversals').where('id', 'in', withdrawn));
    // In the commit that marks the order, so that no crash loses the discrepancy or repeats it.
    const discrepancies = [
      ...newly(({ progress }) => progress.isLateSuccess).map(lateSuccess),
      ...failed.filter(({ terms }) => terms.makesGood !== undefined).map(failedReplacement),
    ].map((discrepancy) => toDiscrepancyRow(discrepancy, now));
    if (discrepancies.length > 0) session.defer(session.dialect.insert('budan_discrepancies', discrepancies));
  },
};

/** A write, since some servers take no lock for a read. */
export function lockOrder(session: Session, id: string): void {
  session.defer(
    session.sql
      .updateTable('budan_orders')
      .set((row) => ({ updated_at: row('updated_at', '+', 1) }))
      .where('id', '=', id),
  );
}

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

export function toOrderRow(entry: Entry<Order>, now: number): OrderRow {
  const { subject: order } = entry;
  return Object.assign(changingColumns(entry, now), {
    platform: order.platform,
    out_order_id: order.outOrderId,
    product: order.product,
    account: order.account,
    quantity: order.quantity,
    price_fen: order.priceFen,
    received_at: order.receivedAt,
    trace_id: order.traceId,
    terms: JSON.stringify(order.terms),
    progress: JSON.stringify(order.progress),
  });
}

function changingColumns(entry: Entry<Order>, now: number): ChangingColumns {
  const columns = derivedColumns(entry) as ChangingColumns;
  columns.updated_at = now;
  columns.epoch = entry.subject.progress.epoch ?? 0;
  return columns;
}

function derivedColumns({ subject: { id, status, progress }, record }: Entry<Order>): DerivedColumns {
  const request =
    status === OrderStatus.CHARGING || stateOf(status) === 'succeeded' ? progress.request : undefined;
  const sent = request?.identity === PREVIOUS_SYSTEM ? undefined : request;
  return {
    id,
    status,
    supplier:
      (status === OrderStatus.RECEIVED ? supplierAt(record.destination) : progress.request?.supplier) ?? null,
    supplier_identity: (status === OrderStatus.CHARGING ? sent?.identity : undefined) ?? null,
    request_id: sent?.id ?? null,
    request_sent_at: sent?.sentAt ?? null,
    cost_fen: request?.costFen ?? null,
    callback_failed: Number(progress.didLastCallbackFail),
    retry_count: record.retryCount,
  };
}
