import { pagesOf, readAhead } from '../lib/pages.js';
import { PROBE_CANDIDATES } from './backlog.js';
import type { Settlement, StepContext } from './records/lifecycle.js';
import { isNewWork, isPullQueue, type QueueAddress } from './records/queue.js';
import {
  isClaimed,
  isDue,
  isParked,
  isReady,
  type Change,
  type Entry,
  type RetryRecord,
} from './records/record.js';
import type { Page } from './records/record-store.js';
import type { RunTally } from './run-tally.js';
import type { QueuedCall, Runner } from './runner.js';
import type { Transitions } from './transitions.js';

/** By default, a run takes every record that is due. The rest is what an operator's parameters can change. */
export interface RunOptions<Subject> {
  readPage(page: Page): Promise<RetryRecord[]>;
  /** The steady time when the run began. Whatever falls due later is left for the next one. */
  startedAt: number;
  pageSize: number;
  /** Given if somebody waits for the report. Each subject is then followed to where it comes to rest. */
  report?: RunTally;
  /** Whether a filter named the records. If so, those that are not to be worked are read too, and count as skipped. */
  isNarrowed?: boolean;
  ignoreDueTime?: boolean;
  /** Marks a subject whose wait is cut short by `ignoreDueTime`. */
  force?: (subject: Subject) => Subject;
  /** Gives a parked subject a fresh start. Without it, parked records are left. */
  revive?: (subject: Subject, context: StepContext) => Settlement<Subject>;
  dryRun?: boolean;
}

/** One run of a retry job, by its timer or by an operator: reads the retry records a page at a time, and claims each once. */
export class RetryRun<Subject, Task, Outcome> {
  /** Records whose next step found no slot, by queue. */
  private readonly followUps = new Map<string, RetryRecord[]>();

  /** One that was chosen and not claimed is not chosen again. */
  private readonly probeIds = new Set<string | undefined>();

  constructor(
    private readonly runner: Runner<Subject, Task, Outcome>,
    private readonly options: RunOptions<Subject>,
  ) {}

  /** Resolves when the last record has been claimed. Its call goes on. */
  async work({ destination, queue }: QueueAddress): Promise<void> {
    const { startedAt, pageSize: limit, report, isNarrowed, ignoreDueTime, revive } = this.options;
    const range = { destination, queue, limit, dueBy: isNarrowed || ignoreDueTime ? undefined : startedAt };
    // What is scheduled has mostly failed before, and lets fresh work probe first. An operator's work does not wait.
    const queued = { destination, isNewWork: isNewWork(queue), hasFailedBefore: !report };
    if (!report && !this.runner.runtime.destinations.get(destination).gate.isAvailable(queued)) return;

    for (const isParked of isNarrowed || revive ? [true, false] : [false]) {
      const read = (page: Partial<Page>): Promise<RetryRecord[]> =>
        this.options.readPage({ ...range, isParked, ...page });
      for await (const page of readAhead(pagesOf<RetryRecord>(limit, (after) => read({ after })))) {
        if (report?.remaining === 0) return;
        const records = this.workableIn(page);
        if (isNarrowed) report?.count('skipped', report.untaken(page).length - records.length);
        if (await this.workPage(queued, records, read)) continue;

        // The destination is unavailable. Nothing else would revive the parked, and they may have somewhere else to go.
        if (!report) return;
        if (isParked) await this.select(queued, records, records.length);
        else report.count('skipped', records.length);
      }
    }
  }

  private workableIn(page: RetryRecord[]): RetryRecord[] {
    const { startedAt, report, ignoreDueTime, revive } = this.options;
    return (report?.untaken(page) ?? page).filter((record) => {
      if (isParked(record)) return revive !== undefined;
      const awaitsPull = isPullQueue(record.queue) && record.token === null && isDue(record, startedAt);
      return !awaitsPull && (ignoreDueTime ? !isClaimed(record, startedAt) : isDue(record, startedAt));
    });
  }

  /** False if the destination is unavailable. `records` then holds those that are left. */
  private async workPage(
    queued: QueuedCall,
    records: RetryRecord[],
    read: (page: Partial<Page>) => Promise<RetryRecord[]>,
  ): Promise<boolean> {
    const { gate } = this.runner.runtime.destinations.get(queued.destination);
    if (this.options.dryRun) {
      if (gate.isAvailable(queued)) await this.select(queued, records, records.length);
      return records.length === 0;
    }
    return this.drain(queued, records, async (freeSlots) => {
      if (gate.isBreakerOpen(queued.isNewWork))
        await this.putProbeFirst(
          records,
          this.workableIn(await read({ newestFirst: true, limit: PROBE_CANDIDATES })),
        );
      await this.select(queued, records, freeSlots);
    });
  }

  /** Has `take` called with the free slots, until no record is left. */
  private async drain(
    queued: QueuedCall,
    records: RetryRecord[],
    take: (freeSlots: number) => Promise<void>,
  ): Promise<boolean> {
    const claim = (freeSlots: number): Promise<boolean> => take(freeSlots).then(() => records.length > 0);
    const dispatcher = this.runner.runtime.destinations.get(queued.destination);
    return records.length === 0 || dispatcher.drain({ ...queued, outlastsOutage: false, claim });
  }

  /** The newest work that has not failed before is the likeliest to show a recovery. */
  private async putProbeFirst(records: RetryRecord[], newest: RetryRecord[]): Promise<void> {
    let probeId: string | undefined;
    if (newest.length === 0) return;
    await this.runner.revise(
      { by: 'id', ids: newest.map(({ id }) => id), skipsBusy: true },
      (entries, transitions) => {
        probeId = entries.findLast(
          (entry) => !this.probeIds.has(entry.record.id) && !transitions.hasFailedBefore(entry),
        )?.record.id;
        return [];
      },
    );
    this.probeIds.add(probeId);
    const isProbe = ({ id }: RetryRecord): boolean => id === probeId;
    records.splice(0, Infinity, ...newest.filter(isProbe), ...records.filter((record) => !isProbe(record)));
  }

  private async select(queued: QueuedCall, records: RetryRecord[], freeSlots: number): Promise<void> {
    const { report, isNarrowed, dryRun, force } = this.options;
    records.splice(report?.remaining ?? Infinity);
    const selected = records.splice(0, freeSlots);

    // Counted before the claim, so that the destinations together stay within the limit.
    report?.take(selected);
    if (dryRun) return;
    let missed = selected.length;
    try {
      missed -= await this.takeUp(queued, selected, force);
    } finally {
      report?.count('selected', -missed);
      if (isNarrowed) report?.count('skipped', missed);
    }
  }

  /** Takes up those records that nobody has touched since they were read, and says how many. */
  private async takeUp(
    queued: QueuedCall,
    records: RetryRecord[],
    force = (subject: Subject) => subject,
  ): Promise<number> {
    if (records.length === 0) return 0;
    const { report, revive } = this.options;
    const versions = new Map(records.map(({ id, version }) => [id, version]));

    const changeOf = (
      { record, subject }: Entry<Subject>,
      transitions: Transitions<Subject, Task, Outcome>,
    ): Change<Subject> | undefined => {
      if (revive && isParked(record))
        return transitions.intervene({ record, subject }, revive(subject, transitions.context));
      // Without a slot, the timer's work stays scheduled. In a ready queue, a backlog of retries would hold up fresh work.
      return report
        ? transitions.runNow({ record, subject: force(subject) })
        : transitions.resume({ record, subject });
    };
    const changes = await this.runner.revise(
      { by: 'id', ids: [...versions.keys()], skipsBusy: true },
      (entries, transitions) =>
        entries
          .filter(({ record }) => versions.get(record.id) === record.version)
          .flatMap((entry) => changeOf(entry, transitions) ?? []),
      { queued, onRest: report && ((change) => this.follow(change, report)) },
    );
    return changes.length;
  }

  private follow(change: Change<Subject> | undefined, report: RunTally): void {
    if (change && isReady(change)) void this.followUp(change.record, report);
    else report.countRest(change);
  }

  private async followUp(record: RetryRecord, report: RunTally): Promise<void> {
    const queued = {
      destination: record.destination,
      isNewWork: isNewWork(record.queue),
      hasFailedBefore: false,
    };
    const key = JSON.stringify(queued);
    const records = this.followUps.get(key) ?? [];
    records.push(record);
    if (this.followUps.has(key)) return;

    const take = async (freeSlots: number): Promise<void> => {
      const taken = records.splice(0, freeSlots);
      // They are stored as due, so after a failed claim the service or the next run finds them.
      report.count('rescheduled', taken.length - (await this.takeUp(queued, taken).catch(() => 0)));
    };
    this.followUps.set(key, records);
    while (records.length > 0 && (await this.drain(queued, records, take)));
    this.followUps.delete(key);
    report.count('rescheduled', records.length);
  }
}
