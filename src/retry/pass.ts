import { EventEmitter, once } from 'node:events';
import type { Page } from '../store/record-reader.js';
import { isNewWork, isTray } from './lane.js';
import type { Moment, Settlement } from './lifecycle.js';
import { pagesOf } from './pages.js';
import { isClaimed, isDue, isParked, isReady, type Change, type Entry, type RetryRecord } from './record.js';
import type { Runner, Turn } from './runner.js';

export interface PassOptions<Subject> {
  /** Reads the records in question, in order of id. */
  readPage(page: Page): Promise<RetryRecord[]>;
  /** The steady time when the pass began. Whatever falls due later is left for the next one. */
  startedAt: number;
  /** Whether a filter named the records. If not, those that are not to be worked do not count as skipped. */
  isNarrowed: boolean;
  pageSize: number;
  limit: number;
  ignoreDueTime: boolean;
  /** Gives a parked subject a fresh start. Without it, parked records are skipped. */
  revive?: (subject: Subject, moment: Moment) => Settlement<Subject>;
  /** Marks a subject whose wait is cut short by `ignoreDueTime`. */
  force?: (subject: Subject) => Subject;
  dryRun: boolean;
  signal?: AbortSignal;
}

export interface PassReport {
  /** The sum of the next three, except in a dry run. */
  selected: number;
  finished: number;
  rescheduled: number;
  parked: number;
  skipped: number;
}

/** Works each record of a selection once, and follows it to where it comes to rest. */
export class Pass<Subject, Task, Outcome> extends EventEmitter<{ progress: [PassReport] }> {
  private readonly report: PassReport = { selected: 0, finished: 0, rescheduled: 0, parked: 0, skipped: 0 };
  /** Records that another destination's pages could turn up a second time. */
  private readonly alreadyTaken = new Set<string>();
  /** Records whose next step found no slot, by destination and sort of work. */
  private readonly followUps = new Map<string, RetryRecord[]>();
  private failure: { error: unknown } | undefined;

  constructor(
    private readonly runner: Runner<Subject, Task, Outcome>,
    private readonly options: PassOptions<Subject>,
  ) {
    super();
  }

  async run(destinations: readonly string[]): Promise<PassReport> {
    await Promise.all(
      destinations.map((destination) =>
        this.workDestination(destination).catch((error: unknown) => (this.failure ??= { error })),
      ),
    );
    const { report } = this;
    while (!this.options.dryRun && report.finished + report.rescheduled + report.parked < report.selected) {
      await once(this, 'progress');
    }
    if (this.failure) throw this.failure.error;
    return report;
  }

  private get remaining(): number {
    return this.options.signal?.aborted || this.failure ? 0 : this.options.limit - this.report.selected;
  }

  private async workDestination(destination: string): Promise<void> {
    const { pageSize, dryRun } = this.options;
    for await (const page of pagesOf(pageSize, (range) => this.options.readPage({ destination, ...range }))) {
      if (this.remaining <= 0) return;
      const unseen = page.filter(({ id }) => !this.alreadyTaken.has(id));
      const queue = unseen.filter((record) => this.isWorkable(record));
      this.passOver(unseen.length - queue.length);
      for (const isNew of [false, true]) {
        const turn = turnAt(destination, isNew);
        const share = queue.filter(({ lane }) => isNewWork(lane) === isNew);
        if (dryRun) this.rehearse(turn, share);
        else await this.work(turn, share);
      }
    }
  }

  private rehearse(turn: Turn, queue: RetryRecord[]): void {
    const isAvailable = this.runner.surroundings.destinations.get(turn.destination).gate.isAvailable(turn);
    const taken = isAvailable ? queue : queue.filter(isParked);
    this.count('selected', Math.min(taken.length, this.remaining));
    this.count('skipped', queue.length - taken.length);
  }

  private async work(turn: Turn, queue: RetryRecord[]): Promise<void> {
    if (await this.drain(turn, queue, (freeSlots) => this.select(turn, queue, freeSlots))) return;
    // The destination is unavailable. Nothing else would revive the parked, and they may have somewhere else to go.
    const parked = queue.filter(isParked);
    this.count('skipped', queue.length - parked.length);
    await this.select(turn, parked, parked.length);
  }

  private isWorkable(record: RetryRecord): boolean {
    const { startedAt, ignoreDueTime, revive } = this.options;
    if (isParked(record)) return revive !== undefined;
    const isReadyToCollect = isTray(record.lane) && record.token === null && isDue(record, startedAt);
    if (isReadyToCollect) return false;
    return ignoreDueTime ? !isClaimed(record, startedAt) : isDue(record, startedAt);
  }

  private async drain(
    turn: Turn,
    queue: RetryRecord[],
    take: (free: number) => Promise<void>,
  ): Promise<boolean> {
    if (queue.length === 0) return true;
    return this.runner.surroundings.destinations.get(turn.destination).drain({
      ...turn,
      outlastsOutage: false,
      claim: async (freeSlots) => {
        await take(freeSlots);
        return queue.length > 0;
      },
    });
  }

  private async select(turn: Turn, queue: RetryRecord[], freeSlots: number): Promise<void> {
    queue.splice(this.remaining);
    const records = queue.splice(0, freeSlots);
    // Counted before the claim, so that the destinations together stay within the limit.
    this.report.selected += records.length;
    for (const { id } of records) this.alreadyTaken.add(id);
    let missed = records.length;
    try {
      missed -= await this.claim(turn, records, this.options.force);
    } finally {
      this.report.selected -= missed;
      this.passOver(missed);
    }
  }

  /** Takes up those records that nobody has touched since they were read, and says how many. */
  private async claim(
    turn: Turn,
    records: RetryRecord[],
    force = (subject: Subject) => subject,
  ): Promise<number> {
    if (records.length === 0) return 0;
    const { revive } = this.options;
    const versions = new Map(records.map(({ id, version }) => [id, version]));
    const isUntouched = ({ record }: Entry<Subject>): boolean => versions.get(record.id) === record.version;
    const changes = await this.runner.revise(
      { by: 'id', ids: [...versions.keys()], skipsBusy: true },
      (entries, stepper) =>
        entries
          .filter(isUntouched)
          .map((entry) =>
            revive && isParked(entry.record)
              ? stepper.apply(entry, revive(entry.subject, stepper.moment))
              : stepper.hasten({ record: entry.record, subject: force(entry.subject) }),
          ),
      { turn, follower: (change) => this.follow(change) },
    );
    return changes.length;
  }

  private follow(change: Change<Subject> | undefined): void {
    if (change?.isDone) {
      this.alreadyTaken.delete(change.record.id);
      this.count('finished');
    } else if (change && isParked(change.record)) this.count('parked');
    else if (change && isReady(change)) void this.followUp(change.record);
    else this.count('rescheduled');
  }

  private async followUp(record: RetryRecord): Promise<void> {
    const turn = turnAt(record.destination, isNewWork(record.lane));
    const key = JSON.stringify(turn);
    const known = this.followUps.get(key);
    if (known) {
      known.push(record);
      return;
    }

    const queue = [record];
    const take = async (freeSlots: number): Promise<void> => {
      const records = queue.splice(0, freeSlots);
      // They are stored as due, so after a failed claim the service or the next run finds them.
      const claimed = await this.claim(turn, records).catch(() => 0);
      this.count('rescheduled', records.length - claimed);
    };
    this.followUps.set(key, queue);
    while (queue.length > 0 && (await this.drain(turn, queue, take)));
    this.followUps.delete(key);
    this.count('rescheduled', queue.length);
  }

  private passOver(amount: number): void {
    this.count('skipped', this.options.isNarrowed ? amount : 0);
  }

  private count(name: keyof PassReport, amount = 1): void {
    this.report[name] += amount;
    this.emit('progress', this.report);
  }
}

/** Somebody asked for this work, so it may probe as soon as any could. */
function turnAt(destination: string, isNew: boolean): Turn {
  return { destination, isNewWork: isNew, hasFailedBefore: false };
}
