import type { Database } from './database.js';
import { orderTable } from './order-rows.js';

export interface WaitingOrder {
  platform: string;
  outOrderId: string;
  receivedAt: number;
}

export interface ParkedGroup {
  reason: string;
  count: number;
}

export interface OpenRequests {
  supplier: string;
  identity: string;
  count: number;
}

/** Counts over the unfinished orders. Each reads only as much as there are retry records. */
export class OrderTallies {
  constructor(private readonly database: Database) {}

  /** By destination, without the parked. */
  async backlogs(): Promise<Map<string, { count: number; oldest: WaitingOrder }>> {
    const rows = await this.database.read((session) => {
      const waiting = session.sql
        .selectFrom('budan_retry_records')
        // Ids are ordered by time.
        .select(({ fn }) => ['destination', fn.countAll<number>().as('count'), fn.min('id').as('oldest_id')])
        .where('kind', '=', orderTable.kind)
        .where('due_at', 'is not', null)
        .groupBy('destination');
      return session.run(
        session.sql
          .selectFrom(waiting.as('w'))
          .innerJoin('budan_orders as o', 'o.id', 'w.oldest_id')
          .select([
            'w.destination',
            'w.count',
            'o.platform',
            'o.out_order_id as outOrderId',
            'o.received_at as receivedAt',
          ]),
      );
    }, 'report');
    return new Map(rows.map(({ destination, count, ...oldest }) => [destination, { count, oldest }]));
  }

  parkedByReason(): Promise<ParkedGroup[]> {
    return this.database.read((session) => {
      const groups = session.sql
        .selectFrom('budan_retry_records')
        .select(({ fn }) => ['parked_reason as reason', fn.countAll<number>().as('count')])
        .where('kind', '=', orderTable.kind)
        .where('due_at', 'is', null)
        .groupBy('parked_reason');
      return session.run(groups.orderBy('count', 'desc').$castTo<ParkedGroup>());
    }, 'report');
  }

  openRequests(): Promise<OpenRequests[]> {
    return this.database.read((session) => {
      const groups = session.sql
        .selectFrom('budan_orders')
        .select(({ fn }) => ['supplier', 'supplier_identity as identity', fn.countAll<number>().as('count')])
        .where('id', 'in', session.sql.selectFrom('budan_retry_records').select('id'))
        .where('supplier_identity', 'is not', null)
        .groupBy(['supplier', 'supplier_identity']);
      return session.run(groups.$castTo<OpenRequests>());
    }, 'report');
  }
}
