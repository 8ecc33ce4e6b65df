import type { Expression, ExpressionBuilder, SelectQueryBuilder, SqlBool } from 'kysely';
import { FINISHED_STATES, UNFINISHED_STATES, type MessageFilter } from '../../../domain/messages/filter.js';
import type { Ending, Message, MessageSummary } from '../../../domain/messages/message.js';
import type { ParkedGroup } from '../../../domain/views/status.js';
import { PULL_PREFIX } from '../../../engine/records/queue.js';
import type { RetryRecord, StoredSubject } from '../../../engine/records/record.js';
import type { Page, RecordSearch } from '../../../engine/records/record-store.js';
import { idFloor } from '../../../lib/ids.js';
import { pagesOf } from '../../../lib/pages.js';
import { parkedGroupOf, readPage, recordsOf } from '../records/record-rows.js';
import { given, keysOf } from '../sql/conditions.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';
import type { MessageRow, RecordRow, Tables } from '../sql/tables.js';
import { messageTable, toSummary } from './message-rows.js';

export interface StoredMessage extends StoredSubject {
  message: MessageSummary;
  updatedAt: number;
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
  'm.is_call',
  'm.progress',
  'm.updated_at',
] as const;

/** Read-only questions about messages, for people and jobs. */
export class MessageSearch implements RecordSearch<MessageFilter> {
  constructor(private readonly database: Database) {}

  /** Newest first, from the unfinished and from the log. */
  list(filter: MessageFilter, limit: number, beforeId = LAST_ID): Promise<StoredMessage[]> {
    return this.database.snapshot(async (session) => {
      const exact = await withDeliveryIds(session, filter);
      const time = await this.database.timeIn(session);
      const unfinished = unfinishedMatching(session, exact, time.steadyNow).select(SUMMARY_COLUMNS);
      const found = await session.run(
        unfinished.where('m.id', '<', beforeId).orderBy('m.id', 'desc').limit(limit),
      );
      for (const sort of logSorts(filter)) {
        const finished = session.sql
          .selectFrom('budan_message_log as m')
          .select([...SUMMARY_COLUMNS, 'm.ending'])
          .where((where) => where.and([matches(session, where, exact), where.and(sort)]));
        found.push(
          ...(await session.run(finished.where('m.id', '<', beforeId).orderBy('m.id', 'desc').limit(limit))),
        );
      }
      const rows = found.sort((a, b) => (a.id < b.id ? 1 : -1)).slice(0, limit);
      const [records, terms] = [await recordsOf(session, rows, time), await termsOf(session, rows)];
      return rows.map(({ id, ...row }) => {
        const message = toSummary({ id, ...row, terms: terms.get(row.sending_id) ?? '' });
        const record = records.get(id);
        const version = record?.version ?? message.progress.finalVersion ?? 0;
        return { id, version, record, message, updatedAt: row.updated_at };
      });
    });
  }

  /** Each message comes once, even if it changes while the pages are being worked. */
  pages(filter: MessageFilter, limit: number): AsyncIterable<StoredMessage[]> {
    return pagesOf(limit, (last) => this.list(filter, limit, last?.id));
  }

  async hasAny(filter: MessageFilter): Promise<boolean> {
    return (await this.list(filter, 1)).length > 0;
  }

  parkedByReason(): Promise<(ParkedGroup & { areCalls: boolean })[]> {
    return this.database.read(async (session) => {
      const groups = session.sql
        .selectFrom('budan_retry_records as r')
        .innerJoin('budan_messages as m', 'm.id', 'r.id')
        .select(({ fn }) => ['r.parked_reason', 'm.is_call', fn.countAll<number>().as('count')])
        .where('r.kind', '=', messageTable.kind)
        .where('r.due_at', 'is', null)
        .groupBy(['r.parked_reason', 'm.is_call']);
      const rows = await session.run(groups.orderBy('count', 'desc'));
      return rows.map((row) => ({ ...parkedGroupOf(row), areCalls: row.is_call === 1 }));
    }, 'report');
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

  recordPage(filter: MessageFilter, page: Page): Promise<RetryRecord[]> {
    return this.database.read(async (session) => {
      const [exact, now] = [await withDeliveryIds(session, filter), await this.database.steadyNowIn(session)];
      const matching = unfinishedMatching(session, exact, now, page.isParked ? undefined : page.dueBy);
      return readPage(session, matching.where('r.kind', '=', messageTable.kind), page);
    }, 'report');
  }

  countRecords(filter: MessageFilter, dueBy?: number): Promise<number> {
    return this.database.read(async (session) => {
      const [exact, now] = [await withDeliveryIds(session, filter), await this.database.steadyNowIn(session)];
      return session.count(unfinishedMatching(session, exact, now, dueBy));
    }, 'report');
  }
}

/** Looks the senders' ids up first. Beside other conditions, the planner may not choose their index. */
async function withDeliveryIds(session: Session, { ids, ...filter }: MessageFilter): Promise<MessageFilter> {
  if (!ids) return filter;
  const named = (table: 'budan_messages' | 'budan_message_log'): Promise<{ id: string }[]> =>
    session.run(session.sql.selectFrom(table).select('id').where('message_id', 'in', ids));
  const found = [...(await named('budan_messages')), ...(await named('budan_message_log'))].map(
    ({ id }) => id,
  );
  return { ...filter, deliveryIds: found.filter((id) => filter.deliveryIds?.includes(id) ?? true) };
}

/** One query of the log for each, so that each reads a range of an index in order. */
function logSorts({ states, isCall, parkedReasons }: MessageFilter): { ending?: Ending; is_call?: number }[] {
  if (parkedReasons) return [];
  if (!states && isCall === undefined) return [{}];
  const callFlags = isCall === undefined ? [0, 1] : [Number(isCall)];
  return FINISHED_STATES.filter((ending) => states?.includes(ending) ?? true).flatMap((ending) =>
    callFlags.map((is_call) => ({ ending, is_call })),
  );
}

function unfinishedMatching(
  session: Session,
  filter: MessageFilter,
  now: number,
  dueBy?: number,
): SelectQueryBuilder<WithRecords, 'm' | 'r', object> {
  const messages = session.sql.selectFrom('budan_messages as m');
  // A cross join makes SQLite begin with the few that are named.
  const joined = filter.deliveryIds
    ? messages.crossJoin('budan_retry_records as r').whereRef('r.id', '=', 'm.id')
    : messages.innerJoin('budan_retry_records as r', 'r.id', 'm.id');
  return joined.where((where) => {
    const isClaimed = where('r.token', 'is not', null).and('r.due_at', '>', now);
    const tests = {
      waiting: where('r.due_at', 'is not', null).and(where.not(isClaimed)),
      'in-flight': isClaimed,
      parked: where('r.due_at', 'is', null),
    };
    return where.and([
      matches(session, where, filter),
      ...given(filter.states, (states) =>
        where.or(UNFINISHED_STATES.filter((state) => states.includes(state)).map((state) => tests[state])),
      ),
      ...given(filter.parkedReasons, (reasons) => where('r.parked_reason', 'in', keysOf(reasons))),
      ...given(filter.retriesBelow, (count) => where('r.retry_count', '<', count)),
      // What is due in a pull queue waits for its puller, not for a job.
      ...given(dueBy, (time) =>
        where('r.due_at', '<=', time).and(
          where('r.lane', 'not like', `${PULL_PREFIX}%`).or('r.token', 'is not', null),
        ),
      ),
    ]);
  });
}

function matches(
  { dialect }: Session,
  where: ExpressionBuilder<WithMessages, 'm'>,
  filter: MessageFilter,
): Expression<SqlBool> {
  return where.and([
    ...given(filter.isCall, (isCall) => where('m.is_call', '=', Number(isCall))),
    ...given(filter.deliveryIds, (ids) =>
      ids.length > 0 ? where('m.id', 'in', dialect.list(ids)) : where.or([]),
    ),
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
