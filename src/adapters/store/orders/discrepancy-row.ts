import type { Discrepancy, StoredDiscrepancy } from '../../../domain/orders/discrepancy.js';
import type { DiscrepancyRow } from '../sql/book-tables.js';

export function toDiscrepancyRow(
  { id, kind, occurredAt, amountFen, ...details }: Discrepancy,
  now: number,
): DiscrepancyRow {
  return {
    id,
    kind,
    order_id: details.orderId ?? null,
    supplier: details.supplier ?? null,
    platform: details.platform ?? null,
    request_id: details.requestId ?? null,
    statement_id: null,
    occurred_at: occurredAt,
    found_at: now,
    amount_fen: amountFen,
    turnover_fen: null,
    details: JSON.stringify(details),
    closure: null,
  };
}

export function toDiscrepancy(row: DiscrepancyRow): StoredDiscrepancy {
  const { id, kind, occurred_at: occurredAt, found_at: foundAt, amount_fen: amountFen } = row;
  const details = JSON.parse(row.details) as Pick<Discrepancy, 'cause'>;
  const closed = JSON.parse(row.closure ?? 'null') as StoredDiscrepancy['closed'];
  return { id, kind, ...details, amountFen, occurredAt, foundAt, closed };
}
