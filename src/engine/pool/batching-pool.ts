import { Piscina } from 'piscina';
import { systemClock, within } from '../../lib/time/clock.js';
import type { BatchedTask, Report } from './batches.js';

/** A worker times its own calls out. One that is silent this long after the lease is stuck. */
const STUCK_AFTER_LEASE_MS = 1000;

interface Awaited {
  resolve(outcome: unknown): void;
  reject(error: unknown): void;
}

export interface BatchingPoolOptions {
  piscina: ConstructorParameters<typeof Piscina>[0];
  /** Into how many batches the tasks of one turn are split, at most. */
  maxBatches: number;
  onLogLine(line: string): void;
  onIdleCrash(error: unknown): void;
}

/**
 * A Piscina pool that is handed tasks in batches, since waking a thread costs more than a call does.
 * Their outcomes come back as they happen, so a slow call delays no other.
 */
export class BatchingPool {
  private pool: Piscina | undefined;
  private queued: BatchedTask[] = [];
  /** By task number. Not a Map: one whose entries come and go this fast keeps the old ones from being collected young. */
  private readonly awaited: Record<number, Awaited> = {};

  constructor(private readonly options: BatchingPoolOptions) {}

  get piscina(): Piscina {
    return (this.pool ??= new Piscina(this.options.piscina)
      .on('error', (error: unknown) => this.options.onIdleCrash(error))
      .on('message', (report: Report) => this.receive(report)));
  }

  /** Rejects if the thread ends first. */
  run(batched: BatchedTask): Promise<unknown> {
    if (this.queued.push(batched) === 1) setImmediate(() => this.flush());
    return new Promise((resolve, reject) => (this.awaited[batched.taskNumber] = { resolve, reject }));
  }

  async close(): Promise<void> {
    await this.pool?.destroy();
  }

  private flush(): void {
    const { queued } = this;
    this.queued = [];
    const size = Math.ceil(queued.length / Math.min(queued.length, this.options.maxBatches));
    while (queued.length > 0) void this.runBatch(queued.splice(0, size));
  }

  private async runBatch(batch: BatchedTask[]): Promise<void> {
    const pool = this.piscina;
    const now = systemClock.monotonic();
    const lastLeaseEnd = batch.reduce((latest, { leaseEndsAt }) => Math.max(latest, leaseEndsAt), now);
    try {
      const running = pool.run(JSON.stringify(batch), { name: 'runBatch' });
      await within(systemClock, lastLeaseEnd - now + STUCK_AFTER_LEASE_MS, running, () => {
        if (this.pool === pool) this.pool = undefined;
        void pool.destroy();
        throw new Error('it stopped responding');
      });
    } catch (error) {
      for (const { taskNumber } of batch) this.take(taskNumber)?.reject(error);
    }
  }

  private receive(report: Report): void {
    if (report.logLine) this.options.onLogLine(report.logLine);
    for (const [taskNumber, outcome] of JSON.parse(report.outcomes ?? '[]') as [number, unknown][])
      this.take(taskNumber)?.resolve(outcome);
  }

  private take(taskNumber: number): Awaited | undefined {
    const awaited = this.awaited[taskNumber];
    Reflect.deleteProperty(this.awaited, taskNumber);
    return awaited;
  }
}
