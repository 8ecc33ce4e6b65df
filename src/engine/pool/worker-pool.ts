import { messageOf } from '../../lib/errors.js';
import { holdSmallHeap } from '../../lib/heap.js';
import type { Logger, LogSink } from '../../lib/logging/logger.js';
import type { Redactor } from '../../lib/logging/redaction.js';
import { systemClock, within } from '../../lib/time/clock.js';
import type { Attempt, Interruption } from '../records/lifecycle.js';
import type { TaskSecrets, WorkerData } from './batches.js';
import { BatchingPool, type BatchingPoolOptions } from './batching-pool.js';
import { CrashQuarantine } from './crash-quarantine.js';
import { StartFlags } from './start-flags.js';

/** The tasks are network calls, and the destinations' own limits already bound them. */
const TASKS_PER_THREAD = 100_000;
const ISOLATED = { minThreads: 0, maxThreads: 4, concurrentTasksPerWorker: 1, idleTimeout: 10_000 };
const MANY_TASKS = 1500;
const START_WITHIN_MS = 20_000;

export interface PoolTask extends TaskSecrets {
  /** Tells the worker what sort of task it is. */
  handler: string;
  /** Tasks of one subject and activity run the same code, so if one kills its thread the next may too. */
  activity: string;
  task: unknown;
}

export interface PoolOptions<Setup> {
  /** A module that exports `inspect` and `runBatch`. */
  workerFile: URL;
  setup: Setup;
  threads: number;
  log: Logger;
  redactor: Redactor;
  /** Where the lines that workers log go. */
  logSink: LogSink;
}

/** Runs tasks on Piscina threads: many to a thread, except those that are suspected of killing one. */
export class WorkerPool<Setup> {
  private readonly crashes = new CrashQuarantine();
  private readonly startFlags = new StartFlags();
  private readonly shared: BatchingPool;
  private readonly isolated: BatchingPool;
  private running = 0;
  private releaseHeap: (() => void) | undefined;
  private onIdle: (() => void) | undefined;

  constructor(private readonly options: PoolOptions<Setup>) {
    const { threads } = options;
    this.shared = this.createPool(
      { minThreads: threads, maxThreads: threads, concurrentTasksPerWorker: TASKS_PER_THREAD },
      threads,
    );
    this.isolated = this.createPool(ISOLATED, Infinity);
  }

  get tasks(): number {
    return this.running;
  }

  /** Starts the threads, and asks one what it loaded. */
  async inspect(): Promise<unknown> {
    const inspection = this.shared.piscina.run(undefined, { name: 'inspect' }) as Promise<unknown>;
    return within(systemClock, START_WITHIN_MS, inspection, () => {
      throw new Error('loading the modules took too long');
    });
  }

  async run<Outcome>(
    { handler, activity, task, accessToken, secrets }: PoolTask,
    { subjectId, retryCount, leaseEndsAt }: Attempt,
  ): Promise<Outcome | Interruption> {
    if (systemClock.monotonic() >= leaseEndsAt)
      return { status: 'not-started', message: 'the lease had ended' };
    const isAlone = this.crashes.mustRunAlone(subjectId, activity);
    const taskNumber = this.startFlags.issue();
    if (++this.running === MANY_TASKS) this.releaseHeap ??= holdSmallHeap();
    try {
      const outcome = await (isAlone ? this.isolated : this.shared).run({
        handler,
        task,
        taskNumber,
        subjectId,
        retryCount,
        leaseEndsAt,
        accessToken,
        secrets,
      });
      if (isAlone && !this.startFlags.take(taskNumber)) this.crashes.noteHarmless(subjectId, activity);
      return outcome as Outcome;
    } catch (error) {
      const wasStarted = !this.startFlags.take(taskNumber);
      if (wasStarted) this.crashes.noteCrash(subjectId, activity);
      const message = `the worker thread ended: ${this.options.redactor.excerpt(messageOf(error))}`;
      return { status: wasStarted ? 'lost' : 'not-started', message };
    } finally {
      if (--this.running === 0) this.onIdle?.();
      if (this.releaseHeap && this.running < MANY_TASKS / 2) {
        this.releaseHeap();
        this.releaseHeap = undefined;
      }
    }
  }

  /** Lets the tasks in flight end first. */
  async close(): Promise<void> {
    if (this.running > 0) await new Promise<void>((resolve) => (this.onIdle = resolve));
    await Promise.all([this.shared.close(), this.isolated.close()]);
  }

  private createPool(sizing: BatchingPoolOptions['piscina'], maxBatches: number): BatchingPool {
    const { workerFile, setup, log, logSink } = this.options;
    return new BatchingPool({
      piscina: {
        filename: workerFile.href,
        workerData: { setup, startFlags: this.startFlags.buffer } satisfies WorkerData<Setup>,
        // The default blocks an idle thread, and with it the timers and sockets of its other tasks.
        atomics: 'disabled',
        recordTiming: false,
        resourceLimits: { maxYoungGenerationSizeMb: 48 },
        ...sizing,
      },
      maxBatches,
      onLogLine: (line) => logSink.write(line),
      onIdleCrash: (error) => log.error({ err: error }, 'an idle worker thread ended'),
    });
  }
}
