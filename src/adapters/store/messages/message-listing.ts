// Chooses the indexes that a list of messages is read by, among the unfinished and in the log.
import { sql, type SelectQueryBuilder } from 'kysely';
import { FINISHED_STATES, type MessageFilter } from '../../../domain/messages/filter.js';
import type { Ending } from '../../../domain/messages/message.js';
import { idRangeOf, isInRange, type IdRange } from '../search/id-range.js';
import { tableThrough, unindexed } from '../search/indexes.js';
import { parkedRanges } from '../search/parked-records.js';
import {
  narrowest,
  rangeOf,
  readNewest,
  type Found,
  type NewestFirst,
  type Range,
} from '../search/ranges.js';
import { timeBeyond } from '../search/reach.js';
import type { Session } from '../sql/session.js';
import type { MessageLogRow, Tables } from '../sql/tables.js';
import { matches, unfinishedMatching } from './message-conditions.js';
import { messageTable } from './message-rows.js';

type Log = SelectQueryBuilder<Tables & { m: MessageLogRow }, 'm', object>;

/** The delivery ids of the newest messages that match. `beforeId` is the last of the page before. */
export async function newestMessages(
  session: Session,
  { sentFrom, sentUntil, ...filter }: MessageFilter,
  now: number,
  limit: number,
  beforeId?: string,
): Promise<Found[]> {
  const range = idRangeOf(sentFrom, sentUntil, beforeId);
  const unfinished =
    isParkedOnly(filter) && (filter.deliveryIds ?? filter.retriesBelow) === undefined
      ? await parkedQueries(session, filter, range)
      : [
          unfinishedMatching(session, filter, now)
            .select('m.id')
            .where(isInRange('m.id', range))
            .orderBy('m.id', 'desc'),
        ];
  return readNewest(session, [...unfinished, ...(await logQueries(session, filter, range))], limit);
}

/** How far back `count` messages of the log reach, for a filter that no index serves. */
export async function reachOfMessages(
  session: Session,
  { text, ids, deliveryIds, states, isCall, sentFrom, sentUntil }: MessageFilter,
  count: number,
  beforeId?: string,
): Promise<number | undefined> {
  const readsLog = FINISHED_STATES.some((ending) => states?.includes(ending) ?? true);
  if (text === undefined || !readsLog || (ids ?? deliveryIds)) return undefined;
  const range = idRangeOf(sentFrom, sentUntil, beforeId);
  // Nearly every message ends confirmed.
  const entries =
    isCall === undefined
      ? logThrough(session, 'primary', range)
      : logOfSort(session, 'confirmed', Number(isCall), range);
  return timeBeyond(session, entries, 'm.id', count);
}

/** Among the unfinished. */
function isParkedOnly({ states, parkedReasons }: MessageFilter): boolean {
  if (!states) return parkedReasons !== undefined;
  return states.includes('parked') && !states.includes('waiting') && !states.includes('in-flight');
}

async function parkedQueries(
  session: Session,
  filter: MessageFilter,
  range: IdRange,
): Promise<NewestFirst[]> {
  const message = session.sql
    .selectFrom('budan_messages as m')
    .select('m.id')
    .where('m.id', '=', sql.ref<string>('r.id'))
    .where((where) => matches(session, where, filter));
  const ranges = await parkedRanges(
    session,
    messageTable.kind,
    { ...range, reasons: filter.parkedReasons },
    message,
  );
  return ranges.map(({ matching }) => matching);
}

async function logQueries(session: Session, filter: MessageFilter, range: IdRange): Promise<NewestFirst[]> {
  const { deliveryIds, states, isCall, app, topic, parkedReasons } = filter;
  const endings = FINISHED_STATES.filter((ending) => states?.includes(ending) ?? true);
  if (parkedReasons || endings.length === 0) return [];

  const log = (index: string): Log => logThrough(session, index, range);
  const newestMatching = (entries: Log): NewestFirst =>
    entries
      .select('m.id')
      .where((where) => matches(session, where, filter))
      .where(unindexed<Ending>('m.ending'), 'in', endings)
      .orderBy('m.id', 'desc');
  const ranges = (stretches: Log[]): Range[] =>
    stretches.map((entries) => rangeOf(entries, newestMatching(entries)));

  const byName = Object.entries({ topic, app }).flatMap(([name, value]) =>
    value === undefined
      ? []
      : () => ranges([log(`budan_message_log_by_${name}`).where(sql.ref(`m.${name}`), '=', value)]),
  );
  const sorts = endings.flatMap((ending) =>
    (isCall === undefined ? [0, 1] : [Number(isCall)]).map((flag) => logOfSort(session, ending, flag, range)),
  );
  const bySort = (states ?? isCall) === undefined ? [] : [() => ranges(sorts)];
  // Nearly every message ends confirmed, and then a topic or an app narrows it more.
  const paths = endings.includes('confirmed') ? [...byName, ...bySort] : [...bySort, ...byName];
  return deliveryIds || paths.length === 0 ? [newestMatching(log('primary'))] : narrowest(session, paths);
}

function logThrough(session: Session, index: string, range: IdRange): Log {
  return session.sql
    .selectFrom(tableThrough(session, 'budan_message_log', 'm', index))
    .where(isInRange('m.id', range));
}

function logOfSort(session: Session, ending: Ending, isCall: number, range: IdRange): Log {
  return logThrough(session, 'budan_message_log_by_sort', range)
    .where('m.ending', '=', ending)
    .where('m.is_call', '=', isCall);
}
