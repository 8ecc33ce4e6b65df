import { sql } from 'kysely';
import { idFloor } from '../../../lib/ids.js';
import { chunksOf, pagesOf } from '../../../lib/pages.js';
import { deleteByIds } from '../records/record-rows.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';

const BATCH_SIZE = 200;
/** Without these, a result that a person decided would seem to be the supplier's word. */
const KEPT_EVENTS = ['operator', 'statement'];

export interface Cutoff {
  /** What is older than this goes. */
  before: number;
  dryRun: boolean;
}

/** Deletes what is old, one small commit at a time. Each step yields how many rows it took. */
export class Pruning {
  private historyCursor = 0;

  constructor(private readonly database: Database) {}

  /**
   * A subject's history goes whole, but for what people did, and stays while its subject is unfinished or has an open discrepancy.
   * A pass that is cut short goes on from there the next time, or it might never get past the histories that stay.
   */
  async *history({ before, dryRun }: Cutoff): AsyncIterable<number> {
    for (let after = dryRun ? 0 : this.historyCursor; ;) {
      const rows = await this.database.read((session) => {
        const rest = session.sql
          .selectFrom('budan_history')
          .select(['position', 'subject_id', 'at', 'event'])
          .where('position', '>', after);
        return session.run(rest.orderBy('position').limit(BATCH_SIZE));
      });
      // Rows are stored in order of time, nearly enough.
      const isOver = !rows.some(({ at }) => at < before);
      after = isOver ? 0 : (rows.at(-1)?.position ?? 0);
      if (!dryRun) this.historyCursor = after;
      if (isOver) return;

      const old = rows.filter(({ at, event }) => at < before && !KEPT_EVENTS.includes(event));
      const ids = old.map((row) => row.subject_id);
      const prunable = await this.database.read((session) => withoutThoseToKeep(session, ids, before));
      if (dryRun || prunable.length === 0)
        yield old.filter((row) => prunable.includes(row.subject_id)).length;
      else yield await this.database.transact((session) => deleteHistories(session, prunable, before));
    }
  }

  /** With their history and content. The id and digest stay, so that a repeat is still known. */
  async *messages({ before, dryRun }: Cutoff): AsyncIterable<number> {
    const read = (last?: { id: string }): Promise<{ id: string; updated_at: number }[]> =>
      this.database.select((sql) => {
        const rest = sql
          .selectFrom('budan_message_log')
          .select(['id', 'updated_at'])
          .where('id', '>', last?.id ?? '');
        return rest
          .where('id', '<', idFloor(Math.max(0, before)))
          .orderBy('id')
          .limit(BATCH_SIZE);
      });
    for await (const rows of pagesOf(BATCH_SIZE, read)) {
      const ids = rows.filter((row) => row.updated_at < before).map(({ id }) => id);
      yield dryRun || ids.length === 0
        ? ids.length
        : await this.database.transact((session) => deleteMessages(session, ids, before));
    }
  }

  async *jobRuns({ before, dryRun }: Cutoff): AsyncIterable<number> {
    const take = (lastId = ''): Promise<string[]> =>
      this.database.transact(async (session) => {
        const rest = session.sql.selectFrom('budan_job_runs').select('id').where('id', '>', lastId);
        const old = await session.run(rest.where('updated_at', '<', before).orderBy('id').limit(BATCH_SIZE));
        const ids = old.map(({ id }) => id);
        if (!dryRun) deleteByIds(session, 'budan_job_runs', ids);
        return ids;
      });
    for await (const ids of pagesOf(BATCH_SIZE, take)) yield ids.length;
  }

  async *activity(before: number): AsyncIterable<number> {
    const read = (): Promise<{ at: number }[]> =>
      this.database.select((sql) =>
        sql
          .selectFrom('budan_activity')
          .select('at')
          .where('at', '<', before)
          .orderBy('at')
          .limit(BATCH_SIZE),
      );
    for await (const old of pagesOf(BATCH_SIZE, read)) {
      await this.database.write(({ sql }) =>
        sql.deleteFrom('budan_activity').where('at', '<=', old.at(-1)?.at ?? 0),
      );
      yield old.length;
    }
  }
}

async function withoutThoseToKeep(session: Session, ids: string[], before: number): Promise<string[]> {
  if (ids.length === 0) return [];
  const list = session.dialect.list(ids);
  const query = sql<{ id: string }>`
    select id from budan_retry_records where id in ${list}
    union all select subject_id from budan_history where subject_id in ${list} and at >= ${before}
    union all select order_id from budan_discrepancies where order_id in ${list} and closure is null`;
  const kept = new Set((await session.run(query.compile(session.sql))).map(({ id }) => id));
  return [...new Set(ids)].filter((id) => !kept.has(id));
}

async function deleteHistories(session: Session, candidates: string[], before: number): Promise<number> {
  const ids = await withoutThoseToKeep(session, candidates, before);
  if (ids.length === 0) return 0;
  const steps = session.sql
    .selectFrom('budan_history')
    .select('position')
    .where('subject_id', 'in', session.dialect.list(ids));
  const positions = (
    await session.run(steps.where('event', 'not in', KEPT_EVENTS).where('at', '<', before))
  ).map(({ position }) => position);
  for (const chunk of chunksOf(positions, BATCH_SIZE))
    session.defer(session.sql.deleteFrom('budan_history').where('position', 'in', chunk));
  return positions.length;
}

async function deleteMessages(session: Session, candidates: string[], before: number): Promise<number> {
  const { dialect } = session;
  // Under its lock a message cannot be resent, and one that just was is no longer here.
  const locking = sql<{ id: string; sending_id: string; message_id: string }>`
    select id, sending_id, message_id from budan_message_log ${dialect.through('primary')}
    where id in ${dialect.list(candidates)} and updated_at < ${before} order by id ${dialect.lockClause('wait')}`;
  const rows = await session.run(locking.compile(session.sql));
  if (rows.length === 0) return 0;
  const ids = rows.map(({ id }) => id);
  deleteByIds(session, 'budan_message_log', ids);
  session.defer(session.sql.deleteFrom('budan_history').where('subject_id', 'in', dialect.list(ids)));

  // One statement, so that a sibling which is moving between the two tables is seen in one of them.
  const messageIds = dialect.list(rows.map((row) => row.message_id));
  const siblings = sql<{ sending_id: string }>`
    select sending_id from budan_messages where message_id in ${messageIds}
    union all select sending_id from budan_message_log where message_id in ${messageIds}`;
  const needed = new Set((await session.run(siblings.compile(session.sql))).map((row) => row.sending_id));
  const unneeded = rows.map((row) => row.sending_id).filter((id) => !needed.has(id));
  if (unneeded.length > 0)
    await session.run(
      session.sql
        .updateTable('budan_sendings')
        .set({ payload: 'null', terms: 'null' })
        .where('id', 'in', dialect.list(unneeded)),
    );
  return rows.length;
}
