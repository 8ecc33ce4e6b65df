// Finds parked records without reading the backlog that lies between them in the index by due time.
import { sql, type SelectQueryBuilder } from 'kysely';
import type { ParkedQueue, Queue } from '../../../engine/records/queue.js';
import type { Session } from '../sql/session.js';
import type { RecordRow, Tables } from '../sql/tables.js';
import { distinctValues, tableThrough } from './indexes.js';

export type Records = SelectQueryBuilder<Tables & { r: RecordRow }, 'r', object>;

/** A record that waits for a person is parked in `retry`. */
const PARKING_QUEUES = Object.values({
  retry: 'retry',
  unconfigured: 'unconfigured',
  unvouched: 'unvouched',
} satisfies { [Name in ParkedQueue | 'retry']: Name & Queue });

/** Ranges of the index that together hold all the parked records of this kind. Each is in order of id. */
export async function parkedRanges(session: Session, kind: string): Promise<Records[]> {
  const records: Records = session.sql
    .selectFrom(tableThrough(session, 'budan_retry_records', 'r', 'budan_records_by_due_time'))
    .where('r.kind', '=', kind);
  const destinations = await distinctValues(session, records, sql.ref('r.destination'));
  return destinations.flatMap((destination) =>
    PARKING_QUEUES.map((queue) =>
      records
        .where('r.destination', '=', destination)
        .where('r.lane', '=', queue)
        .where('r.due_at', 'is', null),
    ),
  );
}
