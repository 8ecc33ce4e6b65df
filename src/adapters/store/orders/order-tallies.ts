import { sql } from 'kysely';
import type { SummaryRow } from '../../../domain/views/books.js';
import { idsMadeBetween } from '../search/id-range.js';
import type { Database } from '../sql/database.js';

export interface OpenRequests {
  supplier: string;
  identity: string;
  count: number;
}

type Sales = Omit<SummaryRow, 'period'>;

/** Counts and sums over orders. */
export class OrderTallies {
  constructor(private readonly database: Database) {}

  sales({ from, until }: { from: number; until: number }): Promise<Sales[]> {
    const ifCharged = (value: string): unknown =>
      sql.raw(`sum(case when status in ('CHARGED', 'CHARGED_NOTIFIED') then ${value} end)`);
    const query = sql<Record<keyof Sales, string | number | null>>`
      select platform, supplier, product, count(*) as orders, ${ifCharged('1')} as succeeded,
        sum(case when status in ('FAILED', 'FAILED_NOTIFIED') then 1 end) as failed,
        sum(case when status in ('RECEIVED', 'CHARGING') then 1 end) as unfinished,
        ${ifCharged('price_fen')} as revenueFen, ${ifCharged('cost_fen')} as costFen,
        ${ifCharged('price_fen - cost_fen')} as marginFen, ${ifCharged('(price_fen - cost_fen) is null')} as withoutMargin
      from budan_orders where ${sql.join(idsMadeBetween('id', from, until), sql` and `)}
      group by +platform, +supplier, product`;
    return this.database.read(
      async (session) =>
        (await session.run(query.compile(session.sql))).map(({ platform, supplier, product, ...sums }) => {
          // MySQL gives a sum as text, and a sum of nothing is null.
          const figures = Object.fromEntries(Object.entries(sums).map(([name, sum]) => [name, Number(sum)]));
          return { platform, supplier, product, ...figures } as Sales;
        }),
      'report',
    );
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
