import type { Fetch } from '../../../domain/statements/fetch-plan.js';
import type { DaySpan } from '../../../lib/time/zoned-time.js';
import { tableThrough, unindexed } from '../search/indexes.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';
import { differencesWith } from './statement-findings.js';

interface Day {
  supplier: string;
  day: string;
}

/** The tries at fetching each supplier's days, so that all nodes share the work. */
export class FetchStore {
  constructor(private readonly database: Database) {}

  last(day: Day): Promise<Fetch | undefined> {
    return this.database.read((session) => readFetch(session, day));
  }

  /** False if another process has tried the day since `seen`. */
  claim(day: Day, seen: Fetch | undefined): Promise<boolean> {
    return this.database.transact(async (session, { now }) => {
      if ((await readFetch(session, day))?.triedAt !== seen?.triedAt) return false;
      const row = { tried_at: now, state: 'unfinished' } as const;
      const update = session.sql
        .updateTable('budan_statement_fetches')
        .set(row)
        .where((where) => where.and({ ...day, tried_at: seen?.triedAt }));
      // The loser of a race fails on the key or on the count of changes, and starts over.
      if (seen) session.defer({ ...update.compile(), changes: 1 });
      else session.defer(session.dialect.insert('budan_statement_fetches', [{ ...day, ...row }]));
      return true;
    });
  }

  note(day: Day, state: Fetch['state']): Promise<void> {
    return this.database.write(({ dialect }, now) =>
      dialect.insert('budan_statement_fetches', [{ ...day, tried_at: now, state }], ['tried_at', 'state']),
    );
  }

  forgetBefore(day: string): Promise<void> {
    return this.database.write(({ sql }) => sql.deleteFrom('budan_statement_fetches').where('day', '<', day));
  }

  /** Open or charged ones. */
  async hasRequests(supplier: string, { from, until }: DaySpan): Promise<boolean> {
    const rows = await this.database.select(
      (sql, session) =>
        sql
          .selectFrom(tableThrough(session, 'budan_orders', 'o', 'budan_orders_by_request_time'))
          .select('o.id')
          .where((where) => where.between('o.request_sent_at', from, until))
          .where(unindexed<string>('o.supplier'), '=', supplier)
          .limit(1),
      'report',
    );
    return rows.length > 0;
  }

  async hasOpenDiscrepancies(name: string, { from, until }: DaySpan): Promise<boolean> {
    const rows = await this.database.select(
      (_, session) =>
        differencesWith(session, { side: 'supplier', name })
          .select('id')
          .where((where) => where.between('occurred_at', from, until))
          .where('closure', 'is', null)
          .limit(1),
      'report',
    );
    return rows.length > 0;
  }
}

async function readFetch(session: Session, day: Day): Promise<Fetch | undefined> {
  const query = session.sql.selectFrom('budan_statement_fetches').selectAll();
  const [row] = await session.run(query.where((where) => where.and(day)));
  return row && { triedAt: row.tried_at, state: row.state };
}
