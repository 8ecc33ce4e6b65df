import { sql } from 'kysely';
import { partyOf, type Party } from '../../../domain/statements/statement.js';
import type { DiscrepancyAmounts } from '../../../domain/views/reports.js';
import type { DiscrepancyKind } from '../../../lib/reasons/discrepancy-kinds.js';
import { QUARTER_HOUR_MS } from '../../../lib/time/zoned-time.js';
import type { Database } from '../sql/database.js';
import { discrepanciesMatching, type DiscrepancyFilter } from './discrepancy-conditions.js';

export interface DiscrepancyTally extends DiscrepancyAmounts {
  party: Party;
  kind: DiscrepancyKind;
  isOpen: boolean;
  /** The start of the quarter hour in which they occurred, which lies in one day of any zone. */
  at: number;
}

/** Counts and sums over discrepancies. */
export class BookTallies {
  constructor(private readonly database: Database) {}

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
      ...{ party: partyOf(row), kind, isOpen: Boolean(row.is_open), at: row.quarter_hour },
      ...{ count, withoutAmount: count - row.with_amount },
      // MySQL gives a sum as text.
      ...{ lossFen: Number(row.loss), gainFen: Number(row.gain) },
    }));
  }
}
