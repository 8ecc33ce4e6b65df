import { sql } from 'kysely';
import type { MessageFilter } from '../../../domain/messages/filter.js';
import type { Ending, Message, MessageSummary } from '../../../domain/messages/message.js';
import type { ParkedGroup } from '../../../domain/views/status.js';
import type { RetryRecord, StoredSubject } from '../../../engine/records/record.js';
import type { Page, RecordSearch } from '../../../engine/records/record-store.js';
import { pagesOf } from '../../../lib/pages.js';
import { parkedGroupOf, readPage, recordsOf } from '../records/record-rows.js';
import { tableThrough } from '../search/indexes.js';
import { parkedRecords } from '../search/parked-records.js';
import { readNewest } from '../search/ranges.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';
import type { MessageRow } from '../sql/tables.js';
import { unfinishedMatching } from './message-conditions.js';
import { newestMessages, reachOfMessages } from './message-listing.js';
import { messageTable, toSummary } from './message-rows.js';

export interface StoredMessage extends StoredSubject {
  message: MessageSummary;
  updatedAt: number;
}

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
  list(filter: MessageFilter, limit: number, beforeId?: string): Promise<StoredMessage[]> {
    return this.database.snapshot(async (session) => {
      const exact = await withDeliveryIds(session, filter);
      const time = await this.database.timeIn(session);
      const rows = await rowsOf(
        session,
        await newestMessages(session, exact, time.steadyNow, limit, beforeId),
      );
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

  reach(filter: MessageFilter, count: number, beforeId?: string): Promise<number | undefined> {
    return this.database.read((session) => reachOfMessages(session, filter, count, beforeId), 'report');
  }

  async hasAny(filter: MessageFilter): Promise<boolean> {
    return (await this.list(filter, 1)).length > 0;
  }

  parkedByReason(): Promise<(ParkedGroup & { areCalls: boolean })[]> {
    return this.database.read(async (session) => {
      const groups = (await parkedRecords(session, messageTable.kind))
        .select((row) => [
          'r.parked_reason',
          // As a join, MySQL might begin with the messages.
          row
            .selectFrom('budan_messages as m')
            .select('m.is_call')
            .whereRef('m.id', '=', 'r.id')
            .as('is_call'),
          row.fn.countAll<number>().as('count'),
        ])
        .groupBy(['r.parked_reason', 'is_call']);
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

/** Newest first. Each is in one of the two tables. */
async function rowsOf(
  session: Session,
  found: { id: string }[],
): Promise<(MessageRow & { ending?: Ending })[]> {
  if (found.length === 0) return [];
  const ids = session.dialect.list(found.map(({ id }) => id));
  const rowsIn = (table: 'budan_messages' | 'budan_message_log') =>
    session.sql
      .selectFrom(tableThrough(session, table, 'm', 'primary'))
      .select(SUMMARY_COLUMNS)
      .where('m.id', 'in', ids);
  const finished = rowsIn('budan_message_log').select(sql<Ending>`m.ending`.as('ending'));
  return readNewest<MessageRow>(session, [rowsIn('budan_messages'), finished], found.length);
}

async function termsOf(session: Session, rows: MessageRow[]): Promise<Map<string, string>> {
  if (rows.length === 0) return new Map();
  const ids = rows.map((row) => row.sending_id);
  const sendings = await session.run(
    session.sql.selectFrom('budan_sendings').select(['id', 'terms']).where('id', 'in', ids),
  );
  return new Map(sendings.map(({ id, terms }) => [id, terms]));
}
