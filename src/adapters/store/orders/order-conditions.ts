import { sql, type Expression, type ExpressionBuilder, type SqlBool } from 'kysely';
import type { OrderFilter, StatusTerm } from '../../../domain/orders/filter.js';
import { orderIdOf } from '../../../domain/orders/request-id.js';
import { given, keysOf } from '../sql/conditions.js';
import type { OrderRow, Tables } from '../sql/tables.js';

export type WithOrders = Tables & { o: OrderRow };

/** The columns that have an index for listing, and of which one value may be on most orders. */
export type BroadColumn = 'status' | 'supplier' | 'platform' | 'received_at';

/** SQLite has no statistics to choose by, and uses no index for a column with a plus before it. MySQL chooses for itself. */
export function column<Value>(name: keyof OrderRow, isIndexed: boolean): Expression<Value> {
  return sql<Value>`${sql.raw(isIndexed ? '' : '+')}${sql.ref(`o.${name}`)}`;
}

export function matches(
  where: ExpressionBuilder<WithOrders, 'o'>,
  filter: OrderFilter,
  leadingColumn?: BroadColumn,
): Expression<SqlBool> {
  const broad = (name: BroadColumn): Expression<string> => column(name, name === leadingColumn);
  const arrival = column<number>('received_at', leadingColumn !== undefined);
  const isStatus = (term: StatusTerm): Expression<SqlBool> =>
    term === 'CALLBACK_FAILED' ? where('o.callback_failed', '=', 1) : where(broad('status'), '=', term);
  const record = where.selectFrom('budan_retry_records as p').select('p.id').whereRef('p.id', '=', 'o.id');
  const isParked = where.exists(record.where('p.due_at', 'is', null));
  const isNamed = (spellings: string[]): Expression<SqlBool> =>
    where.or([
      where('o.out_order_id', 'in', spellings),
      where('o.account', 'in', spellings),
      where('o.id', 'in', [...spellings, ...spellings.map(orderIdOf)]),
    ]);

  return where.and([
    ...given(filter.ids, (ids) => where('o.id', 'in', ids)),
    ...given(filter.outOrderIds, (numbers) => where('o.out_order_id', 'in', numbers)),
    ...given(filter.anyOf, isNamed),
    ...given(filter.platform, (name) => where(broad('platform'), '=', name)),
    ...given(filter.supplier, (name) => where(broad('supplier'), '=', name)),
    ...given(filter.accounts, (spellings) => where('o.account', 'in', spellings)),
    ...given(filter.statuses, (terms) => where.or([...new Set(terms)].map(isStatus))),
    ...given(filter.receivedFrom, (time) => where(arrival, '>=', time)),
    ...given(filter.receivedUntil, (time) => where(arrival, '<=', time)),
    ...given(filter.retriesBelow, (count) => where('o.retry_count', '<', count)),
    ...given(filter.supplierIdentity, (identity) => where('o.supplier_identity', '=', identity)),
    ...given(filter.isUnfinished, () => where.exists(record)),
    ...given(filter.isParked, (wanted) => (wanted ? isParked : where.not(isParked))),
    ...given(filter.isNotHeld, () => sql<SqlBool>`json_extract(o.progress, '$.hold') is null`),
    ...given(filter.parkedReasons, (reasons) =>
      where.exists(record.where('p.parked_reason', 'in', keysOf(reasons))),
    ),
  ]);
}
