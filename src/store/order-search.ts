import type { Expression, ExpressionBuilder, SelectQueryBuilder, SqlBool } from 'kysely';
import type { OrderFilter, StatusTerm } from '../orders/filter.js';
import type { Order } from '../orders/order.js';
import type { RecordSearch } from '../retry/engine.js';
import type { RetryRecord } from '../retry/record.js';
import { given } from './conditions.js';
import type { Database } from './database.js';
import type { Session } from './session.js';
import { orderTable, toOrder } from './order-rows.js';
import { recordsOf, toRecord } from './record-rows.js';
import type { Page } from './record-reader.js';
import type { OrderRow, RecordRow, Tables } from './tables.js';

export interface StoredOrder {
  order: Order;
  /** The supplier that it waits for, or else the one that had its latest request. */
  supplier: string | null;
  retryCount: number;
  updatedAt: number;
  /** Absent once the order is finished. */
  record?: RetryRecord;
}

type WithOrders = Tables & { o: OrderRow };

/** Read-only questions about orders, for people and jobs. */
export class OrderSearch implements RecordSearch<OrderFilter> {
  constructor(private readonly database: Database) {}

  /** Newest first. */
  list(filter: OrderFilter, limit: number): Promise<StoredOrder[]> {
    return this.database.snapshot(async (session) => {
      const matching = session.sql
        .selectFrom('budan_orders as o')
        .selectAll()
        .where((where) => matches(where, filter));
      const rows = await session.run(
        matching.orderBy('o.received_at', 'desc').orderBy('o.id', 'desc').limit(limit),
      );
      const records = await recordsOf(session, rows);
      return rows.map((row) => ({
        order: toOrder(row),
        supplier: row.supplier,
        retryCount: row.retry_count,
        updatedAt: row.updated_at,
        record: records.get(row.id),
      }));
    });
  }

  async hasAny(filter: OrderFilter): Promise<boolean> {
    return (await this.list(filter, 1)).length > 0;
  }

  async unknownNumbers(outOrderIds: string[]): Promise<string[]> {
    const rows = await this.database.read(
      (session) =>
        session.run(
          session.sql
            .selectFrom('budan_orders')
            .select('out_order_id')
            .where('out_order_id', 'in', outOrderIds),
        ),
      'report',
    );
    const known = new Set(rows.map((row) => row.out_order_id));
    return outOrderIds.filter((number) => !known.has(number));
  }

  /** The retry records of matching orders, in order of id. */
  recordPage(
    filter: OrderFilter,
    { destination, afterId, limit, dueBy }: Page & { dueBy?: number },
  ): Promise<RetryRecord[]> {
    return this.database.read(async (session) => {
      const rest = recordsMatching(session, filter, dueBy)
        .where('r.destination', '=', destination)
        .where('r.id', '>', afterId);
      return (await session.run(rest.selectAll('r').orderBy('r.id').limit(limit))).map(toRecord);
    }, 'report');
  }

  countRecords(filter: OrderFilter, dueBy?: number): Promise<number> {
    return this.database.read(async (session) => {
      const [row] = await session.run(
        recordsMatching(session, filter, dueBy).select(({ fn }) => fn.countAll().as('count')),
      );
      return Number(row?.count);
    }, 'report');
  }
}

function recordsMatching(
  session: Session,
  filter: OrderFilter,
  dueBy: number | undefined,
): SelectQueryBuilder<WithOrders & { r: RecordRow }, 'r' | 'o', object> {
  const records = session.sql
    .selectFrom('budan_retry_records as r')
    .innerJoin('budan_orders as o', 'o.id', 'r.id')
    .where('r.kind', '=', orderTable.kind)
    .where((where) => matches(where, filter));
  return dueBy === undefined ? records : records.where('r.due_at', '<=', dueBy);
}

function matches(where: ExpressionBuilder<WithOrders, 'o'>, filter: OrderFilter): Expression<SqlBool> {
  const isStatus = (term: StatusTerm): Expression<SqlBool> =>
    term === 'CALLBACK_FAILED' ? where('o.callback_failed', '=', 1) : where('o.status', '=', term);
  const unfinishedIds = where.selectFrom('budan_retry_records as p').select('p.id');
  const parkedIds = unfinishedIds.where('p.due_at', 'is', null);

  return where.and([
    ...given(filter.outOrderIds, (numbers) => where('o.out_order_id', 'in', numbers)),
    ...given(filter.platform, (name) => where('o.platform', '=', name)),
    ...given(filter.supplier, (name) => where('o.supplier', '=', name)),
    ...given(filter.accounts, (spellings) => where('o.account', 'in', spellings)),
    ...given(filter.statuses, (terms) => where.or([...new Set(terms)].map(isStatus))),
    ...given(filter.receivedFrom, (time) => where('o.received_at', '>=', time)),
    ...given(filter.receivedUntil, (time) => where('o.received_at', '<=', time)),
    ...given(filter.retriesBelow, (count) => where('o.retry_count', '<', count)),
    ...given(filter.supplierIdentity, (identity) => where('o.supplier_identity', '=', identity)),
    ...given(filter.isUnfinished, () => where('o.id', 'in', unfinishedIds)),
    ...given(filter.isParked, (isParked) => where('o.id', isParked ? 'in' : 'not in', parkedIds)),
  ]);
}
