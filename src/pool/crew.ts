import { Piscina } from 'piscina';
import { systemClock, within } from '../time/clock.js';
import type { Assignment, Report } from './assignment.js';

/** A worker times its own calls out. One that is silent this long after the lease is stuck. */
const STUCK_AFTER_LEASE_MS = 1000;

interface Awaited {
  ticket: number;
  resolve(outcome: unknown): void;
  reject(error: unknown): void;
}

export interface CrewOptions {
  piscina: ConstructorParameters<typeof Piscina>[0];
  /** Into how many Piscina tasks the assignments of one turn are split, at most. */
  maxBatches: number;
  onLogLine(line: string): void;
  onIdleCrash(error: unknown): void;
}

/**
 * A Piscina pool that is handed assignments in batches, since waking a thread costs more than a call does.
 * Their outcomes come back as they happen, so a slow call delays no other.
 */
export class Crew {
  private pool: Piscina | undefined;
  private queued: Assignment[] = [];
  /** Not a Map: one whose entries come and go this fast keeps the old ones from being collected young. */
  private readonly awaited: Awaited[] = [];

  constructor(private readonly options: CrewOptions) {}

  get piscina(): Piscina {
    return (this.pool ??= new Piscina(this.options.piscina)
      .on('error', (error: unknown) => this.options.onIdleCrash(error))
      .on('message', (report: Report) => this.receive(report)));
  }

  /** Rejects if the thread ends first. */
  run(assignment: Assignment): Promise<unknown> {
    if (this.queued.push(assignment) === 1) setImmediate(() => this.handOut());
    return new Promise((resolve, reject) =>
      this.awaited.push({ ticket: assignment.ticket, resolve, reject }),
    );
  }

  async dismiss(): Promise<void> {
    await this.pool?.destroy();
  }

  private handOut(): void {
    const { queued } = this;
    this.queued = [];
    const size = Math.ceil(queued.length / Math.min(queued.length, this.options.maxBatches));
    while (queued.length > 0) void this.runBatch(queued.splice(0, size));
  }

  private async runBatch(batch: Assignment[]): Promise<void> {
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
      for (const { ticket } of batch) this.take(ticket)?.reject(error);
    }
  }

  private receive(report: Report): void {
    if (report.logLine) this.options.onLogLine(report.logLine);
    for (const [ticket, outcome] of JSON.parse(report.outcomes ?? '[]') as [number, unknown][])
      this.take(ticket)?.resolve(outcome);
  }

  private take(ticket: number): Awaited | undefined {
    const place = this.awaited.findIndex((awaited) => awaited.ticket === ticket);
    return place < 0 ? undefined : this.awaited.splice(place, 1)[0];
  }
}
