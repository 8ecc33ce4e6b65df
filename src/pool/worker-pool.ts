import { Piscina } from 'piscina';
import { messageOf } from '../input/input-error.js';
import type { Logger, LogSink } from '../logging/logger.js';
import type { Redactor } from '../logging/redaction.js';
import type { Interruption } from '../retry/lifecycle.js';
import type { Attempt } from '../retry/runner.js';
import { systemClock, within } from '../time/clock.js';
import { Suspects } from './suspects.js';
import { Tickets } from './tickets.js';

/** The tasks are network calls, and the destinations' own limits already bound them. */
const TASKS_PER_THREAD = 100_000;
const QUARANTINE = { minThreads: 0, maxThreads: 4, concurrentTasksPerWorker: 1, idleTimeout: 10_000 };
const START_WITHIN_MS = 20_000;
/** A worker times its own calls out. One that is silent this long after the lease is stuck. */
const STUCK_AFTER_LEASE_MS = 1000;

export interface WorkerData<Setup> {
  setup: Setup;
  tickets: SharedArrayBuffer;
}

export interface Assignment<Task> extends Attempt {
  task: Task;
  ticket: number;
}

export interface Errand {
  /** An export of the worker's module. */
  handler: string;
  /** Tasks of one subject and activity run the same code, so if one kills its thread the next may too. */
  activity: string;
  task: unknown;
}

export interface PoolOptions<Setup> {
  /** A module that exports `inspect()`, and handlers that each take an `Assignment`. */
  workerFile: URL;
  setup: Setup;
  threads: number;
  log: Logger;
  redactor: Redactor;
  /** Where the lines that workers log go. */
  logSink: LogSink;
}

type Ward = 'shared' | 'quarantine';

/** Runs tasks on Piscina threads: many to a thread, except those that are suspected of killing one. */
export class WorkerPool<Setup> {
  private readonly pools = new Map<Ward, Piscina>();
  private readonly suspects = new Suspects();
  private readonly tickets = new Tickets();
  private readonly running = new Set<Promise<unknown>>();

  constructor(private readonly options: PoolOptions<Setup>) {}

  /** Starts the threads, and asks one what it loaded. */
  async inspect(): Promise<unknown> {
    const inspection = this.pool('shared').run(undefined, { name: 'inspect' }) as Promise<unknown>;
    return within(systemClock, START_WITHIN_MS, inspection, () => {
      throw new Error('loading the modules took too long');
    });
  }

  async run<Outcome>(errand: Errand, attempt: Attempt): Promise<Outcome | Interruption> {
    if (Date.now() >= attempt.leaseEndsAt) return { status: 'not-started', message: 'the lease had ended' };
    const result = this.assign<Outcome>(errand, attempt);
    this.running.add(result);
    return result.finally(() => this.running.delete(result));
  }

  /** Lets the tasks in flight end first. */
  async close(): Promise<void> {
    await Promise.all(this.running);
    await Promise.all([...this.pools.values()].map((pool) => pool.destroy()));
  }

  private async assign<Outcome>(
    { handler, activity, task }: Errand,
    attempt: Attempt,
  ): Promise<Outcome | Interruption> {
    const { subjectId, leaseEndsAt } = attempt;
    const ward = this.suspects.mustRunAlone(subjectId, activity) ? 'quarantine' : 'shared';
    const pool = this.pool(ward);
    const assignment: Assignment<unknown> = { ...attempt, task, ticket: this.tickets.issue() };
    try {
      const running = pool.run(assignment, { name: handler }) as Promise<Outcome>;
      const outcome = await within(
        systemClock,
        leaseEndsAt - Date.now() + STUCK_AFTER_LEASE_MS,
        running,
        () => {
          if (this.pools.get(ward) === pool) this.pools.delete(ward);
          void pool.destroy();
          throw new Error('it stopped responding');
        },
      );
      if (ward === 'quarantine' && !this.tickets.redeem(assignment.ticket))
        this.suspects.noteHarmless(subjectId, activity);
      return outcome;
    } catch (error) {
      const wasStarted = !this.tickets.redeem(assignment.ticket);
      if (wasStarted) this.suspects.noteCrash(subjectId, activity);
      const message = `the worker thread ended: ${this.options.redactor.excerpt(messageOf(error))}`;
      return { status: wasStarted ? 'lost' : 'not-started', message };
    }
  }

  private pool(ward: Ward): Piscina {
    const known = this.pools.get(ward);
    if (known) return known;

    const { workerFile, setup, threads, log, logSink } = this.options;
    const pool = new Piscina({
      filename: workerFile.href,
      workerData: { setup, tickets: this.tickets.buffer } satisfies WorkerData<Setup>,
      // The default blocks an idle thread, and with it the timers and sockets of its other tasks.
      atomics: 'disabled',
      recordTiming: false,
      ...(ward === 'quarantine'
        ? QUARANTINE
        : { minThreads: threads, maxThreads: threads, concurrentTasksPerWorker: TASKS_PER_THREAD }),
    });
    pool.on('error', (error: unknown) => log.error({ err: error }, 'an idle worker thread ended'));
    pool.on('message', (line: unknown) => typeof line === 'string' && logSink.write(line));
    this.pools.set(ward, pool);
    return pool;
  }
}
