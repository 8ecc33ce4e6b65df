import { Piscina } from 'piscina';
import { messageOf } from '../input/input-error.js';
import type { Logger, LogSink } from '../logging/logger.js';
import type { Interruption } from '../retry/lifecycle.js';
import type { Attempt } from '../retry/runner.js';
import { systemClock, within } from '../time/clock.js';
import { Tickets } from './tickets.js';

/** The tasks are network calls, and the destinations' own limits already bound them. */
const TASKS_PER_THREAD = 100_000;
const QUARANTINE = { minThreads: 0, maxThreads: 4, concurrentTasksPerWorker: 1, idleTimeout: 10_000 };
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

export interface PoolOptions<Setup> {
  /** A module that exports `inspect()`, and handlers that each take an `Assignment`. */
  workerFile: URL;
  setup: Setup;
  threads: number;
  log: Logger;
  /** Where the lines that workers log go. */
  logSink: LogSink;
}

type Ward = 'shared' | 'quarantine';

/**
 * Runs tasks on Piscina threads. A thread that dies takes all its tasks with it, so each of their subjects
 * has its next task run alone. The one at fault then harms nobody else until it is parked.
 */
export class WorkerPool<Setup> {
  private readonly pools = new Map<Ward, Piscina>();
  private readonly suspects = new Set<string>();
  private readonly tickets = new Tickets();
  private readonly running = new Set<Promise<unknown>>();

  constructor(private readonly options: PoolOptions<Setup>) {}

  /** Starts the threads, and asks one what it loaded. */
  async inspect(): Promise<unknown> {
    return (await this.pool('shared').run(undefined, { name: 'inspect' })) as unknown;
  }

  /** `handler` names an export of the worker's module. */
  async run<Outcome>(handler: string, task: unknown, attempt: Attempt): Promise<Outcome | Interruption> {
    const result = this.assign<Outcome>(handler, { ...attempt, task, ticket: this.tickets.issue() });
    this.running.add(result);
    return result.finally(() => this.running.delete(result));
  }

  /** Lets the tasks in flight end first. */
  async close(): Promise<void> {
    await Promise.all(this.running);
    await Promise.all([...this.pools.values()].map((pool) => pool.destroy()));
  }

  private async assign<Outcome>(
    handler: string,
    assignment: Assignment<unknown>,
  ): Promise<Outcome | Interruption> {
    const ward = this.suspects.delete(assignment.subjectId) ? 'quarantine' : 'shared';
    const pool = this.pool(ward);
    const patienceMs = assignment.leaseEndsAt - Date.now() + STUCK_AFTER_LEASE_MS;
    try {
      return await within(
        systemClock,
        patienceMs,
        pool.run(assignment, { name: handler }) as Promise<Outcome>,
        () => {
          if (this.pools.get(ward) === pool) this.pools.delete(ward);
          void pool.destroy();
          throw new Error('it stopped responding');
        },
      );
    } catch (error) {
      const wasStarted = !this.tickets.redeem(assignment.ticket);
      if (wasStarted || ward === 'quarantine') this.suspects.add(assignment.subjectId);
      return {
        status: wasStarted ? 'lost' : 'not-started',
        message: `the worker thread ended: ${messageOf(error)}`,
      };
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
