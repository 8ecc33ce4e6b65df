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
import { lockDueRecords, lockRecords, saveRecords } from './record-rows.js';

const BUSY_PAUSES_MS = [5, 10, 20, 50, 100, 200, 400, 800, 0];

/** `busy` if another write holds a record that the write needs. */
type Written<Subject> = Change<Subject>[] | 'busy';

/** Where one kind of subject is kept. A subject's row is written only under its record's lock. */
export interface SubjectTable<Subject> {
  kind: string;
  load(session: Session, ids: string[]): Promise<Map<string, Subject>>;
  save(session: Session, changes: Change<Subject>[], now: number): void;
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

  settle(claimed: RetryRecord, settling: Settling<Subject>): Promise<Change<Subject>[]> {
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
    { claimed: RetryRecord; settling: Settling<Subject> },
    Written<Subject>
  > = async (session, inputs, time) => {
    const { records, busyIds } = await lockRecords(
      session,
      inputs.map(({ claimed }) => claimed.id),
    );
    const byToken = new Map(records.map((record) => [record.token, record]));
    const late: { id: string; history: HistoryEvent[] }[] = [];
    const results = inputs.map(({ claimed, settling }): Written<Subject> => {
      if (busyIds.includes(claimed.id)) return 'busy';
      const record = byToken.get(claimed.token);
      byToken.delete(claimed.token);
      if (record) return [settling.held(record, time)];
      late.push({ id: claimed.id, history: settling.superseded(time) });
      return [];
    });
    this.save(session, results.filter((written) => written !== 'busy').flat(), time);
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
        this.save(session, changes, time);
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

  private save(session: Session, changes: Change<Subject>[], { now }: TransactionTime): void {
    if (changes.length === 0) return;
    this.subjects.save(session, changes, now);
    saveRecords(session, this.subjects.kind, changes, now);
  }
}
