import type { SelectQueryBuilder } from 'kysely';
import type { DiscrepancyKind } from '../../../lib/reasons/discrepancy-kinds.js';
import { given } from '../sql/conditions.js';
import type { Session } from '../sql/session.js';
import type { Tables } from '../sql/tables.js';

/** Discrepancies must match every field that is given. */
export interface DiscrepancyFilter {
  includeClosed: boolean;
  excludeOpen?: boolean;
  ids?: string[];
  supplier?: string;
  /** Alone, it means the platform's own. Beside a supplier, it means that supplier's, about the platform's orders. */
  platform?: string;
  kinds?: DiscrepancyKind[];
  occurredFrom?: number;
  occurredUntil?: number;
  /** The platform's order number, or our id of the order or the request. */
  number?: string;
}

export function discrepanciesMatching(
  { sql, dialect }: Session,
  filter: DiscrepancyFilter,
): SelectQueryBuilder<Tables, 'budan_discrepancies', object> {
  const { supplier, platform } = filter;
  return sql
    .selectFrom('budan_discrepancies')
    .where((where) =>
      where.and([
        ...(filter.includeClosed ? [] : [where('closure', 'is', null)]),
        ...(filter.excludeOpen ? [where('closure', 'is not', null)] : []),
        ...given(filter.ids, (ids) => where('id', 'in', dialect.list(ids))),
        ...given(supplier, (name) => where('supplier', '=', name)),
        ...given(platform, (name) => where('platform', '=', name)),
        ...(platform !== undefined && supplier === undefined ? [where('supplier', 'is', null)] : []),
        ...given(filter.kinds, (kinds) => where('kind', 'in', kinds)),
        ...given(filter.occurredFrom, (time) => where('occurred_at', '>=', time)),
        ...given(filter.occurredUntil, (time) => where('occurred_at', '<=', time)),
        ...given(filter.number, (number) =>
          where.or([
            where('request_id', '=', number),
            where('order_id', '=', number),
            where(
              'order_id',
              'in',
              sql.selectFrom('budan_orders').select('id').where('out_order_id', '=', number),
            ),
          ]),
        ),
      ]),
    );
}
