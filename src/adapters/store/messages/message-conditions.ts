import { sql, type Expression, type ExpressionBuilder, type SelectQueryBuilder, type SqlBool } from 'kysely';
import { UNFINISHED_STATES, type MessageFilter } from '../../../domain/messages/filter.js';
import { PULL_PREFIX } from '../../../engine/records/queue.js';
import { idRangeOf, isInRange } from '../search/id-range.js';
import { unindexed } from '../search/indexes.js';
import { given, keysOf } from '../sql/conditions.js';
import type { Dialect } from '../sql/dialect.js';
import type { Session } from '../sql/session.js';
import type { MessageRow, RecordRow, Tables } from '../sql/tables.js';

export type WithMessages = Tables & { m: MessageRow };
type WithRecords = WithMessages & { r: RecordRow };

export function unfinishedMatching(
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

/** Only ids may choose the index. One app or topic may be on most messages. */
export function matches(
  { dialect }: Session,
  where: ExpressionBuilder<WithMessages, 'm'>,
  filter: MessageFilter,
): Expression<SqlBool> {
  return where.and([
    ...given(filter.isCall, (isCall) => where(unindexed('m.is_call'), '=', Number(isCall))),
    ...given(filter.deliveryIds, (ids) =>
      ids.length > 0 ? where('m.id', 'in', dialect.list(ids)) : where.or([]),
    ),
    ...given(filter.from, (name) => where('m.sender', '=', name)),
    ...given(filter.app, (name) => where(unindexed('m.app'), '=', name)),
    ...given(filter.topic, (topic) => where(unindexed('m.topic'), '=', topic)),
    ...given(filter.instance, (name) => where('m.instance', '=', name)),
    ...given(filter.text, (text) => mentions(dialect, where, text)),
    isInRange('m.id', idRangeOf(filter.sentFrom, filter.sentUntil)),
  ]);
}

function mentions(
  dialect: Dialect,
  where: ExpressionBuilder<WithMessages, 'm'>,
  text: string,
): Expression<SqlBool> {
  const places = [sql`s.message_id`, sql`json_extract(s.terms, '$.call.description')`, sql`s.payload`];
  const sending = where
    .selectFrom('budan_sendings as s')
    .select('s.id')
    .whereRef('s.id', '=', 'm.sending_id')
    .where((sent) =>
      sent.or(
        places.map(
          (place) => sql<SqlBool>`(instr(${place}, ${text}) > 0 and ${dialect.hasWord(place, text)})`,
        ),
      ),
    );
  // MySQL would turn `exists` into a join, and might then begin with all the sendings.
  return where(sending, 'is not', null);
}
