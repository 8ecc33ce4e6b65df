import { warnThrottled } from '../lib/logging/throttle.js';
import { isNewWork, type Queue, type QueueAddress } from './records/queue.js';
import type { QueuedCall, Runner } from './runner.js';

const MAX_RECORDS_PER_CLAIM = 256;
export const PROBE_CANDIDATES = 100;
export const CLAIM_FAILED = 'could not claim waiting work; the next poll tries again';

/** Drains the ready queues, whose records lack nothing but a slot. */
export class Backlog<Subject, Task, Outcome> {
  /** The queues being drained, and whether more may have come since their last claim. */
  private readonly draining = new Map<string, { hasNews: boolean }>();

  constructor(private readonly runner: Runner<Subject, Task, Outcome>) {}

  /** Resolves when the queue is empty. Never rejects. */
  async drain({ destination, queue }: QueueAddress): Promise<void> {
    const key = `${queue} ${destination}`;
    const known = this.draining.get(key);
    if (known) {
      known.hasNews = true;
      return;
    }

    const state = { hasNews: true };
    const { destinations, log } = this.runner.runtime;
    const queued = { destination, isNewWork: isNewWork(queue), hasFailedBefore: false };
    const claim = (freeSlots: number): Promise<boolean> => {
      state.hasNews = false;
      return destinations.get(destination).gate.isBreakerOpen(queued.isNewWork)
        ? this.claimProbe(queued, queue)
        : this.claim(queued, queue, Math.min(freeSlots, MAX_RECORDS_PER_CLAIM));
    };
    this.draining.set(key, state);
    try {
      const source = { ...queued, outlastsOutage: true, claim };
      while (state.hasNews && (await destinations.get(destination).drain(source)));
    } catch (error) {
      warnThrottled(log, { err: error, destination }, CLAIM_FAILED);
    } finally {
      this.draining.delete(key);
    }
  }

  private async claim(queued: QueuedCall, queue: Queue, limit: number): Promise<boolean> {
    let found = 0;
    const changes = await this.runner.revise(
      { by: 'due', destination: queued.destination, queues: [queue], limit },
      (entries, transitions) => {
        found = entries.length;
        return entries.flatMap((entry) => transitions.resume(entry) ?? []);
      },
      { queued },
    );
    // A record that was found and not changed lost its slot to other work.
    return found === limit || changes.length < found;
  }

  /** Takes the newest work that has not failed before, since that is the likeliest to show a recovery. */
  private async claimProbe(queued: QueuedCall, queue: Queue): Promise<boolean> {
    let found = 0;
    await this.runner.revise(
      {
        by: 'due',
        destination: queued.destination,
        queues: [queue],
        limit: PROBE_CANDIDATES,
        newestFirst: true,
      },
      (entries, transitions) => {
        found = entries.length;
        const probe = entries.find((entry) => !transitions.hasFailedBefore(entry)) ?? entries.at(-1);
        const change = probe && transitions.resume(probe);
        return change ? [change] : [];
      },
      { queued },
    );
    return found > 0;
  }
}
