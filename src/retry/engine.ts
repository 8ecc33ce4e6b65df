import { z } from 'zod';
import { switchedOn, wholeNumber } from '../input/fields.js';
import type { Page } from '../store/record-reader.js';
import { Backlog } from './backlog.js';
import type { JobContext } from './job.js';
import { JOB_LANES } from './lane.js';
import type { Moment, Settlement } from './lifecycle.js';
import { Pass, type PassReport } from './pass.js';
import { isParked, type RetryRecord } from './record.js';
import type { Runner } from './runner.js';
import { Sweep } from './sweep.js';

/** What every retry job takes besides its filters. */
export const passParameters = z.strictObject({
  retryTimesLimit: wholeNumber(0, 1_000_000_000).optional(),
  pageSize: wholeNumber(1, 1000).default(100),
  limit: wholeNumber(0, 1_000_000_000).optional(),
  ignoreDueTime: switchedOn,
  includeParked: switchedOn,
  dryRun: switchedOn,
});
export type PassParameters = z.output<typeof passParameters>;

/** Finds the retry records of the subjects that match a filter. */
export interface RecordSearch<Filter> {
  recordPage(filter: Filter, page: Page & { dueBy?: number }): Promise<RetryRecord[]>;
  countRecords(filter: Filter, dueBy?: number): Promise<number>;
}

export interface Selection<Subject, Filter> {
  search: RecordSearch<Filter>;
  filter: Filter;
  /** What is left out even of a run that nobody narrowed. */
  exceptions?: Partial<Filter>;
  /** Gives a parked subject a fresh start. */
  revive?: (subject: Subject, moment: Moment) => Settlement<Subject>;
  /** Marks a subject whose wait an operator cuts short. */
  force?: (subject: Subject) => Subject;
}

/** The parts that work one kind of subject, and what a retry job does with them. */
export class Engine<Subject, Task, Outcome> {
  readonly backlog: Backlog<Subject, Task, Outcome>;
  readonly sweep: Sweep<Subject, Task, Outcome>;

  constructor(
    readonly runner: Runner<Subject, Task, Outcome>,
    { canReroute }: { canReroute: boolean },
  ) {
    this.backlog = new Backlog(runner);
    this.sweep = new Sweep(runner, canReroute);
  }

  /** Only sets the due work going. If it waited for the results, one slow destination would hold up the next beat. */
  async tick(): Promise<void> {
    await this.backlog.takeUpDue(JOB_LANES);
    await this.sweep.run();
  }

  /** Works a selection to its end. */
  async run<Filter extends object>(
    { search, filter, exceptions, revive, force }: Selection<Subject, Filter>,
    { pageSize, limit = Infinity, ignoreDueTime, includeParked, dryRun }: PassParameters,
    { signal, onProgress }: JobContext,
  ): Promise<PassReport> {
    const isNarrowed = Object.values(filter).some((value) => value !== undefined);
    const isEverything = !isNarrowed && !dryRun && limit === Infinity;
    // A re-push would only undo the sweep's parking.
    const parkedBySweep = isEverything && !includeParked ? await this.sweepAndCountParked() : 0;

    const startedAt = await this.runner.records.steadyNow();
    const dueBy = isNarrowed || ignoreDueTime || includeParked ? undefined : startedAt;
    const wanted = { ...filter, ...exceptions };
    const pass = new Pass(this.runner, {
      readPage: (page) => search.recordPage(wanted, { ...page, dueBy }),
      revive: includeParked ? revive : undefined,
      force: ignoreDueTime ? force : undefined,
      ...{ signal, isNarrowed, startedAt, pageSize, limit, ignoreDueTime, dryRun },
    });
    if (onProgress && !dryRun) {
      const total = await search.countRecords(wanted, dueBy);
      pass.on('progress', ({ finished, rescheduled, parked, skipped }) =>
        onProgress(finished + rescheduled + parked + skipped, Math.min(total, limit + skipped)),
      );
    }
    const report = await pass.run(await this.runner.records.destinations());
    return { ...report, selected: report.selected + parkedBySweep, parked: report.parked + parkedBySweep };
  }

  private async sweepAndCountParked(): Promise<number> {
    let parked = 0;
    await this.sweep.run((change) => (parked += change && isParked(change.record) ? 1 : 0));
    return parked;
  }
}
