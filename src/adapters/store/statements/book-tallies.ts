import { sql } from 'kysely';
import type { DiscrepancyAmounts } from '../../../domain/views/reports.js';
import type { DiscrepancyKind } from '../../../lib/reasons/discrepancy-kinds.js';
import { QUARTER_HOUR_MS } from '../../../lib/time/zoned-time.js';
import type { Database } from '../sql/database.js';
import { discrepanciesMatching, type DiscrepancyFilter } from './discrepancy-conditions.js';

/** A supplier or a platform. */
export interface Counterparty {
  party: 'supplier' | 'platform';
  name: string;
}

export interface StatementInForce extends Counterparty {
  firstDay: string;
  lastDay: string;
  /** Some of its orders are awaited in a later statement. */
  isAwaiting: boolean;
  feeFen: number;
  otherFen: number;
}

export interface DiscrepancyTally extends Counterparty, DiscrepancyAmounts {
  kind: DiscrepancyKind;
  isOpen: boolean;
  /** The start of the quarter hour in which they occurred, which lies in one day of any zone. */
  at: number;
}

/** Counts and sums over statements and discrepancies. */
export class BookTallies {
  constructor(private readonly database: Database) {}

  /** Those that cover any of these days. */
  async statementsInForce(since: string, until: string): Promise<StatementInForce[]> {
    const rows = await this.database.select(
      (builder) =>
        builder
          .selectFrom('budan_statements')
          .select(['supplier', 'platform', 'first_day', 'last_day', 'held_count', 'totals'])
          .where('state', '=', 'current')
          .where('first_day', '<=', until)
          .where('last_day', '>=', since)
          .orderBy('first_day'),
      'report',
    );
    return rows.map((row) => {
      const { feeFen = 0, otherFen = 0 } = JSON.parse(row.totals ?? '{}') as Record<
        string,
        number | undefined
      >;
      const days = { firstDay: row.first_day, lastDay: row.last_day };
      return { ...counterpartyOf(row), ...days, isAwaiting: row.held_count > 0, feeFen, otherFen };
    });
  }

  /** In parts, which the caller adds up. */
  async discrepancies(filter: DiscrepancyFilter): Promise<DiscrepancyTally[]> {
    const rows = await this.database.select(
      (_, session) =>
        discrepanciesMatching(session, filter)
          .select(({ fn }) => [
            'supplier',
            'platform',
            'kind',
            sql<number>`closure is null`.as('is_open'),
            sql<number>`occurred_at - occurred_at % ${sql.lit(QUARTER_HOUR_MS)}`.as('quarter_hour'),
            fn.countAll<number>().as('count'),
            fn.count<number>('amount_fen').as('with_amount'),
            sql`sum(case when amount_fen < 0 then amount_fen else 0 end)`.as('loss'),
            sql`sum(case when amount_fen > 0 then amount_fen else 0 end)`.as('gain'),
          ])
          .groupBy(['supplier', 'platform', 'kind', 'is_open', 'quarter_hour']),
      'report',
    );
    return rows.map(({ kind, count, ...row }) => ({
      ...{ ...counterpartyOf(row), kind, isOpen: Boolean(row.is_open), at: row.quarter_hour },
      ...{ count, withoutAmount: count - row.with_amount },
      // MySQL gives a sum as text.
      ...{ lossFen: Number(row.loss), gainFen: Number(row.gain) },
    }));
  }
}

function counterpartyOf({ supplier, platform }: Record<Counterparty['party'], string | null>): Counterparty {
  return supplier ? { party: 'supplier', name: supplier } : { party: 'platform', name: platform ?? '' };
}
