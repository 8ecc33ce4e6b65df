import type { Database } from './database.js';

export interface OpenRequests {
  supplier: string;
  identity: string;
  count: number;
}

/** Counts over the unfinished orders. Each reads only as much as there are retry records. */
export class OrderTallies {
  constructor(private readonly database: Database) {}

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
