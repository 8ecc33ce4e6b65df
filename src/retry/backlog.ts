import { isNewWork, type Lane } from './lane.js';
import { isReady } from './record.js';
import type { Runner } from './runner.js';

const MAX_RECORDS_PER_CLAIM = 256;

/** Works off the records that wait in the database, lane by lane, as slots allow. */
export class Backlog<Subject, Task, Outcome> {
  /** The lanes being drained, and whether more may have come since their last claim. */
  private readonly draining = new Map<string, { hasNews: boolean }>();

  constructor(private readonly runner: Runner<Subject, Task, Outcome>) {}

  /** From now on, whatever this process queues is taken up without waiting for a poll. */
  followRunner(): void {
    this.runner.on('rested', (change) => {
      if (isReady(change)) void this.drain(change.record.destination, change.record.lane);
    });
  }

  /** Starts on each of these lanes that has due records. Does not wait for them, so no lane delays another. */
  async takeUpDue(lanes: readonly Lane[]): Promise<void> {
    for (const due of await this.runner.records.dueLanes(lanes)) void this.drain(due.destination, due.lane);
  }

  private async drain(destination: string, lane: Lane): Promise<void> {
    const key = `${lane} ${destination}`;
    const known = this.draining.get(key);
    if (known) {
      known.hasNews = true;
      return;
    }

    const state = { hasNews: true };
    const claim = (freeSlots: number): Promise<boolean> => {
      state.hasNews = false;
      return this.claim(destination, lane, Math.min(freeSlots, MAX_RECORDS_PER_CLAIM));
    };
    const { destinations, log } = this.runner.surroundings;
    this.draining.set(key, state);
    try {
      const feed = { isNewWork: isNewWork(lane), outlastsOutage: true, claim };
      while (state.hasNews && (await destinations.get(destination).drain(feed)));
    } catch (error) {
      log.warn({ err: error, destination }, 'could not claim waiting work; the next poll tries again');
    } finally {
      this.draining.delete(key);
    }
  }

  private async claim(destination: string, lane: Lane, limit: number): Promise<boolean> {
    let found = 0;
    const changes = await this.runner.revise(
      { by: 'due', destination, lanes: [lane], limit },
      (entries, stepper) => {
        found = entries.length;
        return entries.flatMap((entry) => stepper.resume(entry) ?? []);
      },
      { turnAt: destination },
    );
    // A record that was found and not changed lost its slot to other work.
    return found === limit || changes.length < found;
  }
}
