import { warnThrottled } from '../lib/logging/throttle.js';
import type { CancelTimer } from '../lib/time/clock.js';
import { CLAIM_FAILED } from './backlog.js';
import { isScheduledQueue, SCHEDULED_QUEUES, type QueueAddress } from './records/queue.js';
import type { Change } from './records/record.js';
import { RetryRun } from './retry-run.js';
import type { Runner } from './runner.js';

/** The last claim of a page is smaller than the slots allow, so pages are large. */
const PAGE_SIZE = 1000;
/** Retries that fall due close together share one look at the table. */
const LEAST_GAP_MS = 40;

/** Sets the due retries going: at each beat of a retry job, and between beats if it is to be punctual. */
export class RetryTimer<Subject, Task, Outcome> {
  /** The queues on which an earlier run is still at work, and whether more has fallen due there since it began. */
  private readonly busyQueues = new Map<string, { hasNews: boolean }>();
  /** How far ahead a due time is worth an alarm. Zero unless it is punctual. */
  private horizonMs = 0;
  private alarm: { at: number; cancel: CancelTimer } | undefined;
  private lookedAt = -Infinity;

  constructor(private readonly runner: Runner<Subject, Task, Outcome>) {}

  /** Only starts the work, so that one slow destination delays no other. */
  async runDue(): Promise<void> {
    this.lookedAt = this.runner.runtime.clock.monotonic();
    const { due, nextDueAt, steadyNow } = await this.runner.records.dueQueues(SCHEDULED_QUEUES);
    this.wakeIn(nextDueAt - steadyNow);
    for (const address of due) void this.work(address, steadyNow);
  }

  /** Until it is stopped, a retry is made when it falls due, not at the next beat. The beats must go on, `beatMs` apart. */
  bePunctual(beatMs: number): { stop(): void } {
    const onRested = ({ record: { queue, dueAt }, isDone }: Change<Subject>, steadyNow: number): void => {
      if (!isDone && dueAt !== null && isScheduledQueue(queue)) this.wakeIn(dueAt - steadyNow);
    };
    this.horizonMs = 2 * beatMs;
    this.runner.on('rested', onRested);
    return {
      stop: () => {
        this.runner.off('rested', onRested);
        this.horizonMs = 0;
        this.alarm?.cancel();
        this.alarm = undefined;
      },
    };
  }

  private async work(address: QueueAddress, startedAt: number): Promise<void> {
    const key = JSON.stringify(address);
    const known = this.busyQueues.get(key);
    if (known) {
      known.hasNews = true;
      return;
    }
    const state = { hasNews: false };
    const readPage = this.runner.records.page.bind(this.runner.records);
    this.busyQueues.set(key, state);
    await new RetryRun(this.runner, { readPage, startedAt, pageSize: PAGE_SIZE })
      .work(address)
      .catch((err: unknown) => warnThrottled(this.runner.runtime.log, { err, ...address }, CLAIM_FAILED));
    this.busyQueues.delete(key);
    if (state.hasNews) this.wakeIn(0);
  }

  private wakeIn(delayMs: number): void {
    if (this.horizonMs === 0 || delayMs > this.horizonMs) return;
    const { clock } = this.runner.runtime;
    const now = clock.monotonic();
    const at = Math.max(now + delayMs, this.lookedAt + LEAST_GAP_MS);
    if (this.alarm && this.alarm.at <= at) return;
    this.alarm?.cancel();
    const ring = (): void => {
      this.alarm = undefined;
      // The next beat reports an outage, and tries again.
      this.runDue().catch(() => undefined);
    };
    this.alarm = { at, cancel: clock.after(Math.max(0, at - now), ring) };
  }
}
