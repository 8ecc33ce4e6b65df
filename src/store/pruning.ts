import { sql } from 'kysely';
import { idFloor } from '../retry/ids.js';
import type { Database } from './database.js';
import { deleteByIds } from './record-rows.js';
import type { Session } from './session.js';

const BATCH_SIZE = 200;

export interface Cutoff {
  /** What is older than this goes. */
  before: number;
  dryRun: boolean;
}

/** Deletes what is old, one small commit at a time. Each step yields how many rows it took. */
export class Pruning {
  constructor(private readonly database: Database) {}

  /** A story goes whole or not at all, and stays while its subject is unfinished or has an open discrepancy. */
  async *history({ before, dryRun }: Cutoff): AsyncIterable<number> {
    for (let after = 0, isLast = false; !isLast;) {
      const rest = (session: Session) =>
        session.sql
          .selectFrom('budan_history')
          .select(['position', 'subject_id', 'at'])
          .where('position', '>', after);
      const rows = await this.database.read((session) =>
        session.run(rest(session).orderBy('position').limit(BATCH_SIZE)),
      );
      const old = rows.filter(({ at }) => at < before);
      // Rows are stored in order of time, nearly enough.
      if (old.length === 0) return;
      [after, isLast] = [rows.at(-1)?.position ?? 0, rows.length < BATCH_SIZE];

      yield await this.database.transact(async (session) => {
        const kept = await subjectsToKeep(
          session,
          old.map((row) => row.subject_id),
          before,
        );
        const positions = old.filter((row) => !kept.has(row.subject_id)).map(({ position }) => position);
        if (!dryRun && positions.length > 0)
          await session.run(session.sql.deleteFrom('budan_history').where('position', 'in', positions));
        return positions.length;
      });
    }
  }

  /** With their history and content. The id and digest stay, so that a repeat is still known. */
  async *messages({ before, dryRun }: Cutoff): AsyncIterable<number> {
    for (let afterId: string | undefined = ''; afterId !== undefined;) {
      const rows: { id: string; updated_at: number }[] = await this.database.read((session) => {
        const rest = session.sql
          .selectFrom('budan_message_log')
          .select(['id', 'updated_at'])
          .where('id', '>', afterId ?? '');
        return session.run(
          rest
            .where('id', '<', idFloor(Math.max(0, before)))
            .orderBy('id')
            .limit(BATCH_SIZE),
        );
      });
      afterId = rows.length === BATCH_SIZE ? rows.at(-1)?.id : undefined;
      const ids = rows.filter((row) => row.updated_at < before).map(({ id }) => id);
      yield dryRun || ids.length === 0
        ? ids.length
        : await this.database.transact((session) => deleteMessages(session, ids, before));
    }
  }

  async *jobRuns({ before, dryRun }: Cutoff): AsyncIterable<number> {
    for (let afterId: string | undefined = ''; afterId !== undefined;) {
      const ids: string[] = await this.database.transact(async (session) => {
        const rest = session.sql
          .selectFrom('budan_job_runs')
          .select('id')
          .where('id', '>', afterId ?? '')
          .where('updated_at', '<', before);
        const old = (await session.run(rest.orderBy('id').limit(BATCH_SIZE))).map(({ id }) => id);
        if (!dryRun) deleteByIds(session, 'budan_job_runs', old);
        return old;
      });
      afterId = ids.length === BATCH_SIZE ? ids.at(-1) : undefined;
      yield ids.length;
    }
  }

  async *activity(before: number): AsyncIterable<number> {
    for (;;) {
      const old = await this.database.read((session) =>
        session.run(
          session.sql
            .selectFrom('budan_activity')
            .select('at')
            .where('at', '<', before)
            .orderBy('at')
            .limit(BATCH_SIZE),
        ),
      );
      const last = old.at(-1);
      if (!last) return;
      await this.database.transact((session) =>
        session.run(session.sql.deleteFrom('budan_activity').where('at', '<=', last.at)),
      );
      yield old.length;
    }
  }
}

async function subjectsToKeep(session: Session, ids: string[], before: number): Promise<Set<string>> {
  const list = session.dialect.list(ids);
  const query = sql<{ id: string }>`
    select id from budan_retry_records where id in ${list}
    union all select subject_id from budan_history where subject_id in ${list} and at >= ${before}
    union all select order_id from budan_discrepancies where order_id in ${list} and closure is null`;
  return new Set((await session.run(query.compile(session.sql))).map(({ id }) => id));
}

async function deleteMessages(session: Session, candidates: string[], before: number): Promise<number> {
  const { dialect } = session;
  // Under its lock a message cannot be resent, and one that just was is no longer here.
  const locking = sql<{ id: string; sending_id: string; message_id: string }>`
    select id, sending_id, message_id from budan_message_log ${dialect.through('primary')}
    where id in ${dialect.list(candidates)} and updated_at < ${before} order by id ${dialect.lockClause('skip')}`;
  const rows = await session.run(locking.compile(session.sql));
  if (rows.length === 0) return 0;
  const ids = rows.map(({ id }) => id);
  deleteByIds(session, 'budan_message_log', ids);
  session.defer(
    session.sql.deleteFrom('budan_history').where('subject_id', 'in', dialect.list(ids)).compile(),
  );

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
