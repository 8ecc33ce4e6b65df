import { sql, type Expression, type ExpressionBuilder, type SqlBool } from 'kysely';
import type { OrderFilter, StatusTerm } from '../../../domain/orders/filter.js';
import { orderIdOf } from '../../../domain/orders/request-id.js';
import { unindexed } from '../search/indexes.js';
import { given, keysOf } from '../sql/conditions.js';
import type { OrderRow, Tables } from '../sql/tables.js';

export type WithOrders = Tables & { o: OrderRow };

export function column<Value>(name: keyof OrderRow, isIndexed: boolean): Expression<Value> {
  return isIndexed ? sql.ref(`o.${name}`) : unindexed(`o.${name}`);
}

/** Only what names an order may choose the index. One platform, supplier or status may be on most orders. */
export function matches(where: ExpressionBuilder<WithOrders, 'o'>, filter: OrderFilter): Expression<SqlBool> {
  const broad = (name: keyof OrderRow): Expression<string> => column(name, false);
  const arrival = column<number>('received_at', false);
  const isStatus = (term: StatusTerm): Expression<SqlBool> =>
    term === 'CALLBACK_FAILED' ? where('o.callback_failed', '=', 1) : where(broad('status'), '=', term);
  const record = where.selectFrom('budan_retry_records as p').select('p.id').whereRef('p.id', '=', 'o.id');
  const reversal = where.selectFrom('budan_reversals as v').select('v.id').whereRef('v.id', '=', 'o.id');
  // MySQL would turn `exists` into a join, and might then begin with all the records.
  const isFound = (found: typeof record, wanted = true): Expression<SqlBool> =>
    where(found, wanted ? 'is not' : 'is', null);
  const isHeld = where.and([sql<SqlBool>`json_extract(o.progress, '$.hold') is not null`, isFound(record)]);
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
    ...given(filter.product, (name) => where('o.product', '=', name)),
    ...given(filter.accounts, (spellings) => where('o.account', 'in', spellings)),
    ...given(filter.statuses, (terms) => where.or([...new Set(terms)].map(isStatus))),
    ...given(filter.receivedFrom, (time) => where(arrival, '>=', time)),
    ...given(filter.receivedUntil, (time) => where(arrival, '<=', time)),
    ...given(filter.retriesBelow, (count) => where('o.retry_count', '<', count)),
    ...given(filter.supplierIdentity, (identity) => where('o.supplier_identity', '=', identity)),
    ...given(filter.isUnfinished, () => isFound(record)),
    ...given(filter.isParked, (wanted) => isFound(record.where('p.due_at', 'is', null), wanted)),
    ...given(filter.isReversed, (wanted) => where(reversal, wanted ? 'is not' : 'is', null)),
    ...given(filter.isHeld, (wanted) => (wanted ? isHeld : where.not(isHeld))),
    ...given(filter.parkedReasons, (reasons) =>
      isFound(record.where('p.parked_reason', 'in', keysOf(reasons))),
    ),
  ]);
}
