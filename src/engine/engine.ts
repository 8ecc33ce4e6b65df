import type { EventEmitter } from 'node:events';
import { pagesOf } from '../lib/pages.js';
import { Backlog } from './backlog.js';
import type { JobContext, RunParameters } from './job.js';
import { Pulls } from './pulls.js';
import type { Decision, Rule, StepContext } from './records/lifecycle.js';
import { READY_QUEUES, type QueueAddress } from './records/queue.js';
import { isClaimed, isParked, isReady, type Change, type RetryRecord } from './records/record.js';
import type { RecordSearch, RecordStore, TransactionTime } from './records/record-store.js';
import { staleness, type ChangeOfMeaning, type Versions } from './records/staleness.js';
import { RetryRun, type RunOptions } from './retry-run.js';
import { RetryTimer } from './retry-timer.js';
import { RunTally, type RunReport } from './run-tally.js';
import { Runner, type RunnerEvents, type Runtime, type SubjectKind, type TransitionsAt } from './runner.js';
import { Sweep } from './sweep.js';
import { withEarlier, type NewSubject } from './transitions.js';

const SEARCH_PAGE_SIZE = 200;

/** Gives new subjects their retry records, inside the transaction that stores them. */
export type Admit<Subject, Outcome> = (
  time: TransactionTime,
  create: (context: StepContext) => NewSubject<Subject, Outcome>[],
) => Change<Subject>[];

export interface InterventionOptions<Subject> {
  /** What a person saw. An entry that has changed in meaning since is refused. */
  seen?: { versions: Versions; changeOfMeaning: ChangeOfMeaning<Subject> };
  /** A lease that has run out is settled as a lost call before the rule sees the entry. */
  endsLapsedLease?: boolean;
  /** By default, the calls that follow are left to the service or the job. */
  mayClaim?: boolean;
  dryRun?: boolean;
}

export interface Selection<Subject, Filter> extends Pick<RunOptions<Subject>, 'revive' | 'force'> {
  search: RecordSearch<Filter>;
  filter: Filter;
  /** What is left out even of a run that nobody narrowed. */
  exceptions?: Partial<Filter>;
}

/** Retries one kind of subject. The other layers reach its records through these verbs alone. */
export class Engine<Subject, Task, Outcome> {
  readonly events: EventEmitter<RunnerEvents<Subject>>;
  readonly sweep: Sweep<Subject, Task, Outcome>;
  readonly timer: RetryTimer<Subject, Task, Outcome>;
  readonly pulls: Pulls<Subject, Task, Outcome>;
  private readonly runner: Runner<Subject, Task, Outcome>;
  private readonly backlog: Backlog<Subject, Task, Outcome>;

  constructor(
    kind: SubjectKind<Subject, Task, Outcome>,
    private readonly records: RecordStore<Subject>,
    readonly runtime: Runtime,
  ) {
    this.events = this.runner = new Runner(kind, records, runtime);
    this.backlog = new Backlog(this.runner);
    this.sweep = new Sweep(this.runner);
    this.timer = new RetryTimer(this.runner);
    this.pulls = new Pulls(this.runner);
  }

  /** `store` commits the subjects that `admit` gives it. One that finds a free slot is committed already claimed. */
  enqueue(
    store: (admit: Admit<Subject, Outcome>) => Promise<Change<Subject>[]>,
    options?: { mayClaim: boolean },
  ): Promise<Change<Subject>[]> {
    const write = (transitionsAt: TransitionsAt<Subject, Task, Outcome>): Promise<Change<Subject>[]> =>
      store((time, create) => {
        const transitions = transitionsAt(time);
        return create(transitions.context).map((subject) => transitions.start(subject));
      });
    return this.runner.write(write, options);
  }

  /** Applies a rule to each of these subjects under its lock. Resolves to the decisions, by id; one that is finished has none. */
  async intervene(
    ids: string[],
    rule: Rule<Subject>,
    { seen, endsLapsedLease, mayClaim = false, dryRun }: InterventionOptions<Subject> = {},
  ): Promise<Map<string, Decision<Subject>>> {
    const decisions = new Map<string, Decision<Subject>>();
    if (ids.length === 0) return decisions;
    await this.runner.revise(
      { by: 'id', ids, seen: seen?.versions },
      (entries, transitions) => {
        decisions.clear();
        return entries.flatMap((entry) => {
          const { record } = entry;
          const hasLapsed = record.token !== null && !isClaimed(record, transitions.context.steadyNow);
          const lapsed = endsLapsedLease && hasLapsed ? transitions.runNow(entry) : undefined;
          const stale = seen && staleness(entry, seen.versions, seen.changeOfMeaning);
          const decision = stale ?? rule(lapsed ?? entry, transitions.context);
          decisions.set(record.id, decision);
          if (!decision || 'code' in decision || dryRun) return [];
          // One commit moves a record on by one version.
          const current = lapsed
            ? { ...lapsed, record: { ...lapsed.record, version: record.version } }
            : entry;
          return withEarlier(lapsed?.history ?? [], transitions.intervene(current, decision));
        });
      },
      { mayClaim },
    );
    return decisions;
  }

  /** A beat of a retry job's timer. */
  async runDue(): Promise<void> {
    await this.timer.runDue();
    await this.sweep.run();
  }

  /** The same run for an operator, who may narrow or widen it, and waits for its end. */
  async run<Filter extends object>(
    { search, filter, exceptions, revive, force }: Selection<Subject, Filter>,
    { pageSize, limit = Infinity, ignoreDueTime, includeParked, dryRun }: RunParameters,
    { signal, onProgress }: JobContext,
  ): Promise<RunReport> {
    const isNarrowed = Object.values(filter).some((value) => value !== undefined);
    const report = new RunTally(limit, signal);
    // A re-push would only undo the sweep's parking.
    if (!isNarrowed && !dryRun && limit === Infinity && !includeParked) await this.sweepInto(report);

    const startedAt = await this.records.steadyNow();
    const wanted = { ...filter, ...exceptions };
    const run = new RetryRun(this.runner, {
      readPage: (page) => search.recordPage(wanted, page),
      revive: includeParked ? revive : undefined,
      force: ignoreDueTime ? force : undefined,
      ...{ report, isNarrowed, startedAt, pageSize, ignoreDueTime, dryRun },
    });
    if (onProgress && !dryRun) {
      const dueBy = isNarrowed || ignoreDueTime || includeParked ? undefined : startedAt;
      const total = report.atRest + (await search.countRecords(wanted, dueBy));
      const { counts } = report;
      report.on('progress', () =>
        onProgress(report.atRest + counts.skipped, Math.min(total, limit + counts.skipped)),
      );
    }

    const works = (await this.queues()).map((address) => run.work(address));
    // After one failure nothing more is started, and what was started is still followed to its end.
    await Promise.all(works.map((work) => work.catch(() => (report.limit = 0))));
    if (!dryRun) await report.untilAllRest();
    await Promise.all(works);
    return report.counts;
  }

  /** From now on, ready work that this process queues is taken up without waiting for `runReady`. */
  followReady(): void {
    this.runner.on('rested', (change) => isReady(change) && void this.backlog.drain(change.record));
  }

  /** Sets the ready work going, also what other processes have queued. */
  async runReady(): Promise<void> {
    for (const address of (await this.records.dueQueues(READY_QUEUES)).due) void this.backlog.drain(address);
  }

  /** The ids of the unfinished subjects that match, a page at a time. One that moves meanwhile may come twice. */
  async *idsMatching<Filter>(
    search: RecordSearch<Filter>,
    filter: Filter,
    destination?: string,
  ): AsyncIterable<string[]> {
    for (const address of await this.queues(destination)) {
      for (const isParked of [true, false]) {
        const read = (after?: RetryRecord): Promise<RetryRecord[]> =>
          search.recordPage(filter, { ...address, isParked, after, limit: SEARCH_PAGE_SIZE });
        for await (const page of pagesOf(SEARCH_PAGE_SIZE, read)) yield page.map(({ id }) => id);
      }
    }
  }

  /** Claims nothing more, and waits for the calls in flight to be recorded. False if some could not be. */
  stop(): Promise<boolean> {
    return this.runner.stop();
  }

  private async queues(only?: string): Promise<QueueAddress[]> {
    const found: QueueAddress[] = [];
    for (const destination of only === undefined ? await this.records.destinations() : [only])
      for (const { queue } of await this.records.queues(destination)) found.push({ destination, queue });
    return found;
  }

  private sweepInto(report: RunTally): Promise<void> {
    return this.sweep.run((change) => {
      if (change && isParked(change.record))
        for (const name of ['selected', 'parked'] as const) report.count(name, 1);
    });
  }
}
