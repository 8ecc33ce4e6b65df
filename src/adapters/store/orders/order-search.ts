import type { SelectQueryBuilder } from 'kysely';
import type { OrderFilter } from '../../../domain/orders/filter.js';
import type { Order } from '../../../domain/orders/order.js';
import { stateOf } from '../../../domain/orders/status.js';
import type { ParkedGroup } from '../../../domain/views/status.js';
import type { RetryRecord, StoredSubject } from '../../../engine/records/record.js';
import type { Page, RecordSearch } from '../../../engine/records/record-store.js';
import { parkedGroupOf, readPage, recordsOf } from '../records/record-rows.js';
import { parkedRecords } from '../search/parked-records.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';
import type { OrderRow, RecordRow } from '../sql/tables.js';
import { matches, type WithOrders } from './order-conditions.js';
import { newestOrders, ordersThrough, reachOfOrders } from './order-listing.js';
import { orderTable, toOrder } from './order-rows.js';

export interface StoredOrder extends StoredSubject {
  order: Order;
  /** The supplier that it waits for, or else the one that had its latest request. */
  supplier: string | null;
  retryCount: number;
  updatedAt: number;
  /** What a statement bills for it, if its supplier reported no cost. */
  statedCostFen?: number;
}

/** Read-only questions about orders, for people and jobs. */
export class OrderSearch implements RecordSearch<OrderFilter> {
  constructor(private readonly database: Database) {}

  /** Newest first. */
  list(filter: OrderFilter, limit: number, beforeId?: string): Promise<StoredOrder[]> {
    return this.database.snapshot(async (session) => {
      const found = await newestOrders(session, filter, limit, beforeId);
      const time = await this.database.timeIn(session);
      const [rows, records] = await Promise.all([rowsOf(session, found), recordsOf(session, found, time)]);
      const statedCosts = await statedCostsOf(session, rows);
      return rows.map((row) => ({
        id: row.id,
        version: records.get(row.id)?.version ?? 0,
        order: toOrder(row),
        supplier: row.supplier,
        retryCount: row.retry_count,
        updatedAt: row.updated_at,
        statedCostFen: statedCosts.get(row.id),
        record: records.get(row.id),
      }));
    });
  }

  versions(filter: OrderFilter, limit: number): Promise<[id: string, version: number, outOrderId: string][]> {
    return this.database.snapshot(async (session) => {
      const rows = await rowsOf(session, await newestOrders(session, filter, limit));
      const records = await recordsOf(session, rows, await this.database.timeIn(session));
      return rows.map(({ id, out_order_id }) => [id, records.get(id)?.version ?? 0, out_order_id]);
    });
  }

  reach(filter: OrderFilter, count: number, beforeId?: string): Promise<number | undefined> {
    return this.database.read((session) => reachOfOrders(session, filter, count, beforeId), 'report');
  }

  async hasAny(filter: OrderFilter): Promise<boolean> {
    return (await this.list(filter, 1)).length > 0;
  }

  /** The largest group first. */
  parkedByReason(): Promise<ParkedGroup[]> {
    return this.database.read(async (session) => {
      const groups = (await parkedRecords(session, orderTable.kind))
        .select(({ fn }) => ['r.parked_reason', fn.countAll<number>().as('count')])
        .groupBy('r.parked_reason');
      return (await session.run(groups.orderBy('count', 'desc'))).map(parkedGroupOf);
    }, 'report');
  }

  /** Reads only ids, and stops at the limit, so it is quick however many match. */
  async hasMoreThan(filter: OrderFilter, limit: number): Promise<boolean> {
    const found = await this.database.read((session) => newestOrders(session, filter, limit + 1), 'report');
    return found.length > limit;
  }

  async unknownNumbers(outOrderIds: string[]): Promise<string[]> {
    const rows = await this.database.select(
      (sql) => sql.selectFrom('budan_orders').select('out_order_id').where('out_order_id', 'in', outOrderIds),
      'report',
    );
    const known = new Set(rows.map((row) => row.out_order_id));
    return outOrderIds.filter((number) => !known.has(number));
  }

  recordPage(filter: OrderFilter, page: Page): Promise<RetryRecord[]> {
    return this.database.read(
      (session) => readPage(session, recordsMatching(session, filter), page),
      'report',
    );
  }

  countRecords(filter: OrderFilter, dueBy?: number): Promise<number> {
    return this.database.read((session) => {
      const records = recordsMatching(session, filter);
      return session.count(dueBy === undefined ? records : records.where('r.due_at', '<=', dueBy));
    }, 'report');
  }
}

function recordsMatching(
  session: Session,
  filter: OrderFilter,
): SelectQueryBuilder<WithOrders & { r: RecordRow }, 'r' | 'o', object> {
  const { sql } = session;
  // SQLite has no statistics, and would search a whole queue for a few orders. It keeps the order of a cross join.
  const joined =
    (filter.ids ?? filter.outOrderIds ?? filter.accounts)
      ? sql.selectFrom('budan_orders as o').crossJoin('budan_retry_records as r')
      : sql.selectFrom('budan_retry_records as r').crossJoin('budan_orders as o');
  return joined
    .whereRef('o.id', '=', 'r.id')
    .where('r.kind', '=', orderTable.kind)
    .where((where) => matches(where, filter));
}

/** Newest first. */
async function rowsOf(session: Session, found: { id: string }[]): Promise<OrderRow[]> {
  if (found.length === 0) return [];
  const ids = session.dialect.list(found.map(({ id }) => id));
  return session.run(
    ordersThrough(session, 'primary').selectAll().where('o.id', 'in', ids).orderBy('o.id', 'desc'),
  );
}

async function statedCostsOf(session: Session, orders: OrderRow[]): Promise<Map<string, number>> {
  const ids = orders.flatMap((row) =>
    row.cost_fen === null && stateOf(row.status) === 'succeeded' ? row.id : [],
  );
  if (ids.length === 0) return new Map();
  const costs = await session.run(
    session.sql.selectFrom('budan_stated_costs').selectAll().where('id', 'in', session.dialect.list(ids)),
  );
  return new Map(costs.map((row) => [row.id, row.cost_fen]));
}
