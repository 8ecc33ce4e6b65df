// Finds parked records without reading the backlog that lies between them in the index by due time.
import { sql, type Expression, type SelectQueryBuilder } from 'kysely';
import type { ParkedQueue, Queue } from '../../../engine/records/queue.js';
import type { Reason } from '../../../lib/reasons/reason.js';
import { keysOf } from '../sql/conditions.js';
import type { Session } from '../sql/session.js';
import type { RecordRow, Tables } from '../sql/tables.js';
import { isInRange, type IdRange } from './id-range.js';
import { distinctValues, tableThrough } from './indexes.js';
import { rangeOf, type Range } from './ranges.js';

export type Records = SelectQueryBuilder<Tables & { r: RecordRow }, 'r', object>;

/** A record that waits for a person is parked in `retry`. */
const PARKING_QUEUES = Object.values({
  retry: 'retry',
  unconfigured: 'unconfigured',
  unvouched: 'unvouched',
} satisfies Record<ParkedQueue | 'retry', Queue>);

/** All the parked records of this kind. */
export async function parkedRecords(session: Session, kind: string): Promise<Records> {
  // MySQL takes no empty list.
  const destinations = ['', ...(await destinationsOf(session, kind))];
  return parkedIn(session, kind, destinations, PARKING_QUEUES);
}

/** Those for which `subject` finds a row with the id `r.id`. It is no join, since MySQL might begin one with the subjects. */
export async function parkedRanges(
  session: Session,
  kind: string,
  { reasons, ...range }: IdRange & { reasons: Reason[] | undefined },
  subject: Expression<unknown>,
): Promise<Range[]> {
  return (await destinationsOf(session, kind)).flatMap((destination) =>
    PARKING_QUEUES.map((queue) => {
      const entries = parkedIn(session, kind, [destination], [queue]).where(isInRange('r.id', range));
      const forReasons = reasons ? entries.where('r.parked_reason', 'in', keysOf(reasons)) : entries;
      return rangeOf(
        entries,
        forReasons.select('r.id').where(subject, 'is not', null).orderBy('r.id', 'desc'),
      );
    }),
  );
}

function recordsByDueTime(session: Session, kind: string): Records {
  return session.sql
    .selectFrom(tableThrough(session, 'budan_retry_records', 'r', 'budan_records_by_due_time'))
    .where('r.kind', '=', kind);
}

function destinationsOf(session: Session, kind: string): Promise<string[]> {
  return distinctValues(session, recordsByDueTime(session, kind), sql.ref('r.destination'));
}

function parkedIn(session: Session, kind: string, destinations: string[], queues: Queue[]): Records {
  return recordsByDueTime(session, kind)
    .where('r.destination', 'in', destinations)
    .where('r.lane', 'in', queues)
    .where('r.due_at', 'is', null);
}
