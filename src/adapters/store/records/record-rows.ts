import { sql, type SelectQueryBuilder, type SqlBool } from 'kysely';
import type { ParkedGroup } from '../../../domain/views/status.js';
import { isReadyQueue } from '../../../engine/records/queue.js';
import type { Change, Entry, RetryRecord } from '../../../engine/records/record.js';
import type { DueRecords, Page, TransactionTime } from '../../../engine/records/record-store.js';
import { reasonKey, worded, type Reason } from '../../../lib/reasons/reason.js';
import { updateChangedColumns } from '../sql/changed-columns.js';
import type { Session } from '../sql/session.js';
import type { RecordRow, Tables } from '../sql/tables.js';
import { appendHistory } from './history.js';

/** A change, with the entry that it replaces. */
export interface Update<Subject> {
  before: Entry<Subject>;
  after: Change<Subject>;
}

/** Never waits for a row that another transaction holds, since the whole shared commit would wait with it. */
export async function lockRecords(
  session: Session,
  ids: readonly string[],
): Promise<{ records: RetryRecord[]; busyIds: string[] }> {
  const { dialect } = session;
  const query = sql<RecordRow>`
    select * from budan_retry_records ${dialect.through('primary')}
    where id in ${dialect.list(ids)} order by id ${dialect.lockClause('skip')}`;
  const records = take(session, await session.run(query.compile(session.sql)));

  const locked = new Set(records.map(({ id }) => id));
  const others = ids.filter((id) => !locked.has(id));
  if (others.length === 0) return { records, busyIds: [] };
  const busy = await session.run(
    session.sql.selectFrom('budan_retry_records').select('id').where('id', 'in', dialect.list(others)),
  );
  return { records, busyIds: busy.map(({ id }) => id) };
}

/** The same for records as they were claimed, with no read: the transaction fails unless each can be locked and has its token. */
export function lockAsClaimed(
  session: Session,
  claimed: RetryRecord[],
): { records: RetryRecord[]; busyIds: string[] } {
  const { dialect, takenIds } = session;
  const busyIds = claimed.filter(({ id }) => takenIds.has(id)).map(({ id }) => id);
  const records = claimed.filter(({ id }) => !takenIds.has(id) && takenIds.add(id));
  if (records.length === 0) return { records, busyIds };
  const [ids, tokens] = [records.map(({ id }) => id), records.map(({ token }) => token ?? '')];
  const { sql: text, parameters } = sql`
    select count(*) from budan_retry_records ${dialect.through('primary')}
    where id in ${dialect.list(ids)} and token in ${dialect.list(tokens)} ${dialect.lockClause('skip')}`.compile(
    session.sql,
  );
  session.defer({ sql: text, parameters, expected: records.length });
  return { records, busyIds };
}

/** Takes from each queue in turn, up to the limit. Passes over rows that another node is claiming. */
export async function lockDueRecords(
  session: Session,
  kind: string,
  { destination, queues, limit, newestFirst }: DueRecords,
  steadyNow: number,
): Promise<RetryRecord[]> {
  const { dialect } = session;
  const records: RetryRecord[] = [];
  for (const queue of queues) {
    if (records.length === limit) break;
    const [key, wanted] = [`${destination} ${queue}`, limit - records.length];
    const offset = session.askedFor.get(key) ?? 0;
    session.askedFor.set(key, offset + wanted);
    // Ready work is due even if it was queued by a time that was a little ahead of this one.
    const dueBy = isReadyQueue(queue) ? Number.MAX_SAFE_INTEGER : steadyNow;
    const query = sql<RecordRow>`
      select * from budan_retry_records ${dialect.through('budan_records_by_due_time')}
      where kind = ${kind} and destination = ${destination} and lane = ${queue} and due_at <= ${dueBy}
      order by due_at ${sql.raw(newestFirst ? 'desc' : '')} limit ${wanted} offset ${offset} ${dialect.lockClause('skip')}`;
    records.push(...take(session, await session.run(query.compile(session.sql))));
  }
  return records;
}

/** Writes the records and the history of new subjects. */
export function insertRecords(session: Session, kind: string, changes: Change<unknown>[], now: number): void {
  const rows = changes.filter(({ isDone }) => !isDone).map(({ record }) => toRow(kind, record));
  for (const { id } of rows) session.takenIds.add(id);
  if (rows.length > 0) session.defer(session.dialect.insert('budan_retry_records', rows));
  appendHistoryOf(session, changes, now);
}

/** A record is written only if it is still at the version that was read, since some servers take no lock for `skip locked`. */
export function updateRecords(session: Session, kind: string, updates: Update<unknown>[], now: number): void {
  const { dialect } = session;
  const unfinished: { before: RecordRow; after: RecordRow }[] = [];
  const doneByVersion = new Map<number, string[]>();
  for (const {
    before,
    after: { record, isDone },
  } of updates) {
    if (isDone) {
      const ids = doneByVersion.get(record.version) ?? [];
      doneByVersion.set(record.version, ids);
      ids.push(record.id);
    } else unfinished.push({ before: toRow(kind, before.record), after: toRow(kind, record) });
  }

  updateChangedColumns(session, 'budan_retry_records', unfinished);
  for (const [version, ids] of doneByVersion) {
    const { sql: text, parameters } =
      sql`${dialect.deleteFrom('budan_retry_records')} where id in ${dialect.list(ids)} and version = ${version - 1}`.compile(
        session.sql,
      );
    session.defer({ sql: text, parameters, changes: ids.length });
  }
  appendHistoryOf(
    session,
    updates.map(({ after }) => after),
    now,
  );
}

export function deleteByIds(session: Session, table: keyof Tables, ids: string[]): void {
  if (ids.length === 0) return;
  const { dialect } = session;
  session.defer(sql`${dialect.deleteFrom(table)} where id in ${dialect.list(ids)}`.compile(session.sql));
}

/** For showing: their due times are by the wall clock. */
export async function recordsOf(
  session: Session,
  subjects: { id: string }[],
  { now, steadyNow }: TransactionTime,
): Promise<Map<string, RetryRecord>> {
  if (subjects.length === 0) return new Map();
  const ids = subjects.map(({ id }) => id);
  const rows = await session.run(
    session.sql.selectFrom('budan_retry_records').selectAll().where('id', 'in', ids),
  );
  return new Map(
    rows.map((row) => [row.id, toRecord({ ...row, due_at: row.due_at && row.due_at + now - steadyNow })]),
  );
}

/** Narrows a query of records to one page. Each page is one range of the index by due time. */
export async function readPage<Schema extends { r: RecordRow }, From extends keyof Schema>(
  session: Session,
  records: SelectQueryBuilder<Schema, From | 'r', object>,
  { destination, queue, isParked, dueBy, after, newestFirst, limit }: Page,
): Promise<RetryRecord[]> {
  const conditions = [sql`r.destination = ${destination} and r.lane = ${queue}`];
  if (isParked) conditions.push(sql`r.due_at is null and r.id > ${after?.id ?? ''}`);
  else conditions.push(sql`r.due_at between ${after?.dueAt ?? 0} and ${dueBy ?? Number.MAX_SAFE_INTEGER}`);
  if (after && !isParked) conditions.push(sql`(r.due_at > ${after.dueAt} or r.id > ${after.id})`);
  const direction = newestFirst ? 'desc' : 'asc';
  const page = records.where(sql<SqlBool>`${sql.join(conditions, sql` and `)}`).selectAll('r');
  const ordered = (isParked ? page : page.orderBy(sql`r.due_at`, direction)).orderBy(sql`r.id`, direction);
  return (await session.run(ordered.limit(limit).$castTo<RecordRow>())).map(toRecord);
}

export function parkedGroupOf(row: { parked_reason: string | null; count: number }): ParkedGroup {
  return { ...worded('reason', JSON.parse(row.parked_reason ?? '') as Reason), count: row.count };
}

function appendHistoryOf(session: Session, changes: Change<unknown>[], now: number): void {
  appendHistory(
    session,
    changes.map(({ record, history }) => ({ id: record.id, history, version: record.version })),
    now,
  );
}

function take({ takenIds }: Session, rows: RecordRow[]): RetryRecord[] {
  const free = rows.filter(({ id }) => !takenIds.has(id));
  for (const { id } of free) takenIds.add(id);
  return free.map(toRecord);
}

function toRecord(row: RecordRow): RetryRecord {
  return {
    id: row.id,
    destination: row.destination,
    queue: row.lane,
    dueAt: row.due_at,
    expiresAt: row.expires_at,
    retryCount: row.retry_count,
    isRetry: row.follows_setback === 1,
    token: row.token,
    isWoken: row.woken === 1,
    parkedReason: row.parked_reason === null ? null : (JSON.parse(row.parked_reason) as Reason),
    version: row.version,
  };
}

function toRow(kind: string, record: RetryRecord): RecordRow {
  return {
    id: record.id,
    kind,
    destination: record.destination,
    lane: record.queue,
    due_at: record.dueAt,
    expires_at: record.expiresAt,
    retry_count: record.retryCount,
    follows_setback: Number(record.isRetry),
    token: record.token,
    woken: Number(record.isWoken),
    parked_reason: record.parkedReason && reasonKey(record.parkedReason),
    version: record.version,
  };
}
