import type { Expression, ExpressionBuilder, SelectQueryBuilder, SqlBool } from 'kysely';
import { FINISHED_STATES, UNFINISHED_STATES, type MessageFilter } from '../messages/filter.js';
import type { Message, MessageSummary } from '../messages/message.js';
import type { RecordSearch } from '../retry/engine.js';
import { idFloor } from '../retry/ids.js';
import type { RetryRecord } from '../retry/record.js';
import { given } from './conditions.js';
import type { Database } from './database.js';
import { messageTable, toSummary } from './message-rows.js';
import type { Page } from './record-reader.js';
import { recordsOf, toRecord } from './record-rows.js';
import type { Session } from './session.js';
import type { MessageRow, RecordRow, Tables } from './tables.js';

export interface StoredMessage {
  message: MessageSummary;
  updatedAt: number;
  /** Absent once the message is finished. */
  record?: RetryRecord;
}

type WithMessages = Tables & { m: MessageRow };
type WithRecords = WithMessages & { r: RecordRow };

/** Sorts after every id. */
const LAST_ID = '~';
const SUMMARY_COLUMNS = [
  'm.id',
  'm.sending_id',
  'm.message_id',
  'm.sender',
  'm.app',
  'm.topic',
  'm.instance',
  'm.progress',
  'm.updated_at',
] as const;

/** Read-only questions about messages, for people and jobs. */
export class MessageSearch implements RecordSearch<MessageFilter> {
  constructor(private readonly database: Database) {}

  /** Newest first, from the unfinished and from the log. */
  list(filter: MessageFilter, limit: number, beforeId = LAST_ID): Promise<StoredMessage[]> {
    return this.database.snapshot(async (session) => {
      const unfinished = unfinishedMatching(session, filter, await session.now()).select(SUMMARY_COLUMNS);
      const endings = FINISHED_STATES.filter((state) => filter.states?.includes(state) ?? true);
      const finished = session.sql
        .selectFrom('budan_message_log as m')
        .select([...SUMMARY_COLUMNS, 'm.ending'])
        .where((where) => matches(where, filter))
        .where('m.ending', 'in', endings);

      const rows = [
        ...(await session.run(unfinished.where('m.id', '<', beforeId).orderBy('m.id', 'desc').limit(limit))),
        ...(endings.length > 0
          ? await session.run(finished.where('m.id', '<', beforeId).orderBy('m.id', 'desc').limit(limit))
          : []),
      ]
        .sort((a, b) => (a.id < b.id ? 1 : -1))
        .slice(0, limit);
      const [records, terms] = [await recordsOf(session, rows), await termsOf(session, rows)];
      return rows.map((row) => ({
        message: toSummary({ ...row, terms: terms.get(row.sending_id) ?? '' }),
        updatedAt: row.updated_at,
        record: records.get(row.id),
      }));
    });
  }

  /** Each message comes once, even if it changes while the pages are being worked. */
  async *pages(filter: MessageFilter, limit: number): AsyncIterable<StoredMessage[]> {
    for (let beforeId: string | undefined = LAST_ID; beforeId !== undefined;) {
      const page = await this.list(filter, limit, beforeId);
      beforeId = page.length === limit ? page.at(-1)?.message.deliveryId : undefined;
      yield page;
    }
  }

  async hasAny(filter: MessageFilter): Promise<boolean> {
    return (await this.list(filter, 1)).length > 0;
  }

  contentOf({ deliveryId, sendingId }: MessageSummary): Promise<Pick<Message, 'payload' | 'result'>> {
    return this.database.read(async (session) => {
      const [sending] = await session.run(
        session.sql.selectFrom('budan_sendings').select('payload').where('id', '=', sendingId),
      );
      const [logged] = await session.run(
        session.sql.selectFrom('budan_message_log').select('result').where('id', '=', deliveryId),
      );
      return { payload: sending?.payload ?? 'null', result: logged?.result ?? null };
    }, 'report');
  }

  unknownIds(ids: string[]): Promise<string[]> {
    return this.database.read(async (session) => {
      const rows = await session.run(
        session.sql.selectFrom('budan_sendings').select('message_id').where('message_id', 'in', ids),
      );
      const known = new Set(rows.map((row) => row.message_id));
      return ids.filter((id) => !known.has(id));
    }, 'report');
  }

  /** The retry records of matching messages, in order of id. */
  recordPage(
    filter: MessageFilter,
    { destination, afterId, limit, dueBy }: Page & { dueBy?: number },
  ): Promise<RetryRecord[]> {
    return this.database.read(async (session) => {
      const rest = unfinishedMatching(session, filter, await session.now(), dueBy)
        .where('r.kind', '=', messageTable.kind)
        .where('r.destination', '=', destination)
        .where('r.id', '>', afterId);
      return (await session.run(rest.selectAll('r').orderBy('r.id').limit(limit))).map(toRecord);
    }, 'report');
  }

  countRecords(filter: MessageFilter, dueBy?: number): Promise<number> {
    return this.database.read(async (session) => {
      const matching = unfinishedMatching(session, filter, await session.now(), dueBy);
      const [row] = await session.run(matching.select(({ fn }) => fn.countAll().as('count')));
      return Number(row?.count);
    }, 'report');
  }
}

function unfinishedMatching(
  session: Session,
  filter: MessageFilter,
  now: number,
  dueBy?: number,
): SelectQueryBuilder<WithRecords, 'm' | 'r', object> {
  return session.sql
    .selectFrom('budan_messages as m')
    .innerJoin('budan_retry_records as r', 'r.id', 'm.id')
    .where((where) => {
      const isClaimed = where('r.token', 'is not', null).and('r.due_at', '>', now);
      const tests = {
        waiting: where('r.due_at', 'is not', null).and(where.not(isClaimed)),
        'in-flight': isClaimed,
        parked: where('r.due_at', 'is', null),
      };
      return where.and([
        matches(where, filter),
        ...given(filter.states, (states) =>
          where.or(UNFINISHED_STATES.filter((state) => states.includes(state)).map((state) => tests[state])),
        ),
        ...given(filter.retriesBelow, (count) => where('r.retry_count', '<', count)),
        ...given(dueBy, (time) => where('r.due_at', '<=', time)),
      ]);
    });
}

function matches(where: ExpressionBuilder<WithMessages, 'm'>, filter: MessageFilter): Expression<SqlBool> {
  return where.and([
    ...given(filter.ids, (ids) => where('m.message_id', 'in', ids)),
    ...given(filter.deliveryIds, (ids) => where('m.id', 'in', ids)),
    ...given(filter.from, (name) => where('m.sender', '=', name)),
    ...given(filter.app, (name) => where('m.app', '=', name)),
    ...given(filter.topic, (topic) => where('m.topic', '=', topic)),
    ...given(filter.instance, (name) => where('m.instance', '=', name)),
    // An id begins with its time.
    ...given(filter.sentFrom, (time) => where('m.id', '>=', idFloor(Math.max(0, time)))),
    ...given(filter.sentUntil, (time) => where('m.id', '<', idFloor(Math.max(0, time + 1)))),
  ]);
}

async function termsOf(session: Session, rows: MessageRow[]): Promise<Map<string, string>> {
  if (rows.length === 0) return new Map();
  const ids = rows.map((row) => row.sending_id);
  const sendings = await session.run(
    session.sql.selectFrom('budan_sendings').select(['id', 'terms']).where('id', 'in', ids),
  );
  return new Map(sendings.map(({ id, terms }) => [id, terms]));
}
