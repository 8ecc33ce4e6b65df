import { ObstacleError } from '../../../engine/records/database-errors.js';
import type { Change, Entry, HistoryEvent, RetryRecord } from '../../../engine/records/record.js';
import type {
  RecordStore,
  Revision,
  Selector,
  Settling,
  TransactionTime,
} from '../../../engine/records/record-store.js';
import { sleep } from '../../../lib/time/clock.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';
import { allEnded, type BulkOperation, type SharedCommits } from '../sql/shared-commits.js';
import { appendLateAnswers, loadPastEvents } from './history.js';
import { RecordReader } from './record-reader.js';
import { lockAsClaimed, lockDueRecords, lockRecords, updateRecords, type Update } from './record-rows.js';

const BUSY_PAUSES_MS = [5, 10, 20, 50, 100, 200, 400, 800, 0];

/** `busy` if another write holds a row that the write needs. */
type Written<Subject> = Change<Subject>[] | 'busy';

/** Has `decide` see a subject with what is reserved for it, and writes what the change used. */
export type Reservation<Subject> = (
  subject: Subject,
  decide: (subject: Subject) => Change<Subject>,
) => Change<Subject> | 'busy';

/** Where one kind of subject is kept. A subject's row is written only under its record's lock. */
export interface SubjectTable<Subject> {
  kind: string;
  load(session: Session, ids: string[]): Promise<Map<string, Subject>>;
  update(session: Session, updates: Update<Subject>[], now: number): void;
  /** Locks what these claimed subjects need in order to settle. Undefined if they need nothing. */
  reserve?(
    session: Session,
    subjects: Subject[],
    time: TransactionTime,
  ): Promise<Reservation<Subject>> | undefined;
}

/** The retry records of one kind of subject. */
export class SqlRecordStore<Subject> extends RecordReader implements RecordStore<Subject> {
  constructor(
    database: Database,
    private readonly commits: SharedCommits,
    private readonly subjects: SubjectTable<Subject>,
  ) {
    super(database, subjects.kind);
  }

  settle(claimed: Entry<Subject>, settling: Settling<Subject>): Promise<Change<Subject>[]> {
    return this.untilNotBusy(() => this.commits.submit(this.settleAll, { claimed, settling }));
  }

  revise(selector: Selector, revision: Revision<Subject>): Promise<Change<Subject>[]> {
    return this.untilNotBusy(() => this.commits.submit(this.reviseEach, { selector, revision }));
  }

  private async untilNotBusy(write: () => Promise<Written<Subject>>): Promise<Change<Subject>[]> {
    for (const pauseMs of BUSY_PAUSES_MS) {
      const written = await write();
      if (written !== 'busy') return written;
      await sleep(this.database.clock, pauseMs);
    }
    throw new ObstacleError('another transaction holds the record');
  }

  private readonly settleAll: BulkOperation<
    { claimed: Entry<Subject>; settling: Settling<Subject> },
    Written<Subject>
  > = async (session, inputs, time) => {
    const claims = inputs.map(({ claimed }) => claimed.record);
    const { records, busyIds } = session.isOptimistic
      ? lockAsClaimed(session, claims)
      : await lockRecords(
          session,
          claims.map(({ id }) => id),
        );
    const byToken = new Map(records.map((record) => [record.token, record]));
    // Somebody may have added to the subject while the call was in flight.
    const touched = claims.filter(
      ({ token, version }) => (byToken.get(token)?.version ?? version) !== version,
    );
    const reloaded =
      touched.length > 0
        ? await this.subjects.load(
            session,
            touched.map(({ id }) => id),
          )
        : undefined;
    const reserving = this.subjects.reserve?.(
      session,
      inputs.map(({ claimed }) => claimed.subject),
      time,
    );
    const reservation = reserving && (await reserving);
    const updates: Update<Subject>[] = [];
    const late: { id: string; history: HistoryEvent[] }[] = [];
    const results = inputs.map(({ claimed, settling }): Written<Subject> => {
      const { id, token } = claimed.record;
      if (busyIds.includes(id)) return 'busy';
      const record = byToken.get(token);
      if (!record) {
        late.push({ id, history: settling.superseded(time) });
        return [];
      }
      byToken.delete(token);
      const before = { record, subject: reloaded?.get(id) ?? claimed.subject };
      const after = reservation
        ? reservation(before.subject, (subject) => settling.held({ record, subject }, time))
        : settling.held(before, time);
      if (after === 'busy') return after;
      updates.push({ before, after });
      return [after];
    });
    this.update(session, updates, time);
    await appendLateAnswers(session, late, time.now);
    return results;
  };

  private readonly reviseEach: BulkOperation<
    { selector: Selector; revision: Revision<Subject> },
    Written<Subject>
  > = (session, inputs, time) =>
    allEnded(
      inputs.map(async ({ selector, revision }) => {
        const records = await this.lock(session, selector, time);
        if (records === 'busy') return records;
        const entries = await this.withSubjects(session, records);
        if (selector.by === 'id' && selector.seen) await loadPastEvents(session, entries, selector.seen);
        const changes = revision(entries, time);
        const changesById = new Map(changes.map((change) => [change.record.id, change]));
        const updates = entries.flatMap((before) => {
          const after = changesById.get(before.record.id);
          return after ? { before, after } : [];
        });
        this.update(session, updates, time);
        return changes;
      }),
    );

  private async lock(
    session: Session,
    selector: Selector,
    { steadyNow }: TransactionTime,
  ): Promise<RetryRecord[] | 'busy'> {
    if (selector.by === 'due') return lockDueRecords(session, this.subjects.kind, selector, steadyNow);
    const { records, busyIds } = await lockRecords(session, selector.ids);
    return busyIds.length > 0 && !selector.skipsBusy ? 'busy' : records;
  }

  private async withSubjects(session: Session, records: RetryRecord[]): Promise<Entry<Subject>[]> {
    if (records.length === 0) return [];
    const subjects = await this.subjects.load(
      session,
      records.map(({ id }) => id),
    );
    return records.flatMap((record) => {
      const subject = subjects.get(record.id);
      return subject === undefined ? [] : { record, subject };
    });
  }

  private update(session: Session, updates: Update<Subject>[], { now }: TransactionTime): void {
    if (updates.length === 0) return;
    this.subjects.update(session, updates, now);
    updateRecords(session, this.subjects.kind, updates, now);
  }
}
