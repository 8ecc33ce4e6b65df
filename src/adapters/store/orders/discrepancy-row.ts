import type { Discrepancy } from '../../../domain/orders/discrepancy.js';
import type { DiscrepancyRow } from '../sql/tables.js';

export function toDiscrepancyRow(
  { id, kind, ...details }: Discrepancy,
  now: number,
  statementId: string | null,
): DiscrepancyRow {
  return {
    id,
    kind,
    order_id: details.orderId ?? null,
    supplier: details.supplier ?? null,
    request_id: details.requestId ?? null,
    statement_id: statementId,
    found_at: now,
    details: JSON.stringify(details),
    closure: null,
  };
}
