import { EventEmitter, once } from 'node:events';
import { isParked, type Change, type RetryRecord } from './records/record.js';

export interface RunReport {
  /** The sum of the next three, except in a dry run. */
  selected: number;
  finished: number;
  rescheduled: number;
  parked: number;
  skipped: number;
}

/** Counts what an operator's run has done, and holds it to its limit. */
export class RunTally extends EventEmitter<{ progress: [] }> {
  readonly counts: RunReport = { selected: 0, finished: 0, rescheduled: 0, parked: 0, skipped: 0 };
  /** A record that was worked may turn up again, in a later page or in another queue. */
  private readonly takenIds = new Set<string>();

  constructor(
    public limit: number,
    private readonly signal?: AbortSignal,
  ) {
    super();
  }

  get remaining(): number {
    return this.signal?.aborted ? 0 : Math.max(0, this.limit - this.counts.selected);
  }

  get atRest(): number {
    return this.counts.finished + this.counts.rescheduled + this.counts.parked;
  }

  untaken(records: RetryRecord[]): RetryRecord[] {
    return records.filter(({ id }) => !this.takenIds.has(id));
  }

  take(records: RetryRecord[]): void {
    for (const { id } of records) this.takenIds.add(id);
    this.counts.selected += records.length;
  }

  /** Undefined if the claim passed to somebody else. */
  countRest(change: Change<unknown> | undefined): void {
    if (change?.isDone) this.takenIds.delete(change.record.id);
    this.count(change?.isDone ? 'finished' : change && isParked(change.record) ? 'parked' : 'rescheduled', 1);
  }

  count(name: keyof RunReport, amount: number): void {
    this.counts[name] += amount;
    this.emit('progress');
  }

  async untilAllRest(): Promise<void> {
    while (this.atRest < this.counts.selected) await once(this, 'progress');
  }
}
