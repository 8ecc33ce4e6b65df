import { sql, type RawBuilder } from 'kysely';
import type { AnswerCount, HistoryTally } from '../../../domain/alerts/recent-failures.js';
import type { Failure } from '../../../domain/orders/platform.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';

/** Bounds the read after a long time with no look. The newest rows are the ones counted. */
const MAX_ROWS = 200_000;
/** On MySQL a row may be committed after one with a later position, so the very newest wait for the next look. */
const COMMITTED_WITHIN_MS = 2000;

/** Counts over the end of the history, which all nodes write. Each read is one range of the primary key. */
export class HistoryTallies {
  constructor(private readonly database: Database) {}

  /** Of the rows after the position `counted`. Answers from before the window are left out. */
  after(counted: number | undefined, windowMs: number): Promise<HistoryTally> {
    return this.database.read(async (session) => {
      const now = await session.now();
      const positions = session.sql
        .selectFrom('budan_history')
        .select('position')
        .orderBy('position', 'desc')
        .limit(1);
      const newest = (await session.run(positions))[0]?.position ?? 0;
      const isFirstLook = counted === undefined || counted > newest;
      const from = Math.max(isFirstLook ? 0 : counted, newest - MAX_ROWS);
      const [last] = await session.run(
        positions.where('position', '>', from).where('at', '<=', now - COMMITTED_WITHIN_MS),
      );
      if (!last) return { position: from, answers: [], failedByDeadline: 0 };

      const since = (time: number): RawBuilder<unknown> =>
        sql`h.position > ${from} and h.position <= ${last.position} and h.at >= ${time}`;
      const windowStart = now - COMMITTED_WITHIN_MS - windowMs;
      return {
        position: last.position,
        answers: await countAnswers(session, since(windowStart)),
        failedByDeadline: await countFailed(session, since(isFirstLook ? windowStart : 0), 'deadline-passed'),
      };
    }, 'report');
  }
}

function countAnswers(session: Session, range: RawBuilder<unknown>): Promise<AnswerCount[]> {
  const query = sql<AnswerCount>`
    select ${nameIn('h.details', 'supplier')} as supplier, h.event as ${sql.ref('call')},
      ${nameIn('h.details', 'answer')} as answer, count(*) as count
    from budan_history h where ${range} and h.event in ('send', 'query') and json_valid(h.details) group by 1, 2, 3`;
  return session.run(query.compile(session.sql));
}

async function countFailed(session: Session, range: RawBuilder<unknown>, failure: Failure): Promise<number> {
  const query = sql<{ failure: string | null; count: number }>`
    select (select ${nameIn('o.progress', 'failure')} from budan_orders o
      where o.id = h.subject_id and json_valid(o.progress)) as failure, count(*) as count
    from budan_history h where ${range} and h.event = 'failed' group by 1`;
  const groups = await session.run(query.compile(session.sql));
  return groups.find((group) => group.failure === failure)?.count ?? 0;
}

/** MySQL keeps a string's quotes and SQLite does not. A name has none of its own. */
function nameIn(column: string, field: string): RawBuilder<string> {
  return sql`replace(json_extract(${sql.ref(column)}, ${sql.lit(`$.${field}`)}), '"', '')`;
}
