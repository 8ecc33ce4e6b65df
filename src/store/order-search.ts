import type { SelectQueryBuilder } from 'kysely';
import type { OrderFilter } from '../orders/filter.js';
import type { Order } from '../orders/order.js';
import type { RecordSearch } from '../retry/engine.js';
import type { RetryRecord } from '../retry/record.js';
import type { Database } from './database.js';
import type { Session } from './session.js';
import { matches, type WithOrders } from './order-conditions.js';
import { listingsOf } from './order-listing.js';
import { orderTable, toOrder } from './order-rows.js';
import { recordsOf, toRecord } from './record-rows.js';
import type { Page } from './record-reader.js';
import { allEnded } from './shared-commits.js';
import type { RecordRow } from './tables.js';

export interface StoredOrder {
  order: Order;
  /** The supplier that it waits for, or else the one that had its latest request. */
  supplier: string | null;
  retryCount: number;
  updatedAt: number;
  /** Absent once the order is finished. */
  record?: RetryRecord;
}

/** Read-only questions about orders, for people and jobs. */
export class OrderSearch implements RecordSearch<OrderFilter> {
  constructor(private readonly database: Database) {}

  /** Newest first. */
  list(filter: OrderFilter, limit: number, beforeId?: string): Promise<StoredOrder[]> {
    return this.database.snapshot(async (session) => {
      const parts = listingsOf(session, filter, beforeId).map((listing) =>
        session.run(listing.selectAll().limit(limit)),
      );
      const rows = newest(await allEnded(parts), limit);
      const records = await recordsOf(session, rows, await this.database.timeIn(session));
      return rows.map((row) => ({
        order: toOrder(row),
        supplier: row.supplier,
        retryCount: row.retry_count,
        updatedAt: row.updated_at,
        record: records.get(row.id),
      }));
    });
  }

  versions(filter: OrderFilter, limit: number): Promise<[id: string, version: number][]> {
    return this.database.snapshot(async (session) => {
      const parts = listingsOf(session, filter, undefined).map((listing) =>
        session.run(listing.select('o.id').limit(limit)),
      );
      const rows = newest(await allEnded(parts), limit);
      const records = await recordsOf(session, rows, await this.database.timeIn(session));
      return rows.map(({ id }) => [id, records.get(id)?.version ?? 0]);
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

function newest<Row extends { id: string }>(parts: Row[][], limit: number): Row[] {
  return parts
    .flat()
    .sort((a, b) => (a.id < b.id ? 1 : -1))
    .slice(0, limit);
}
