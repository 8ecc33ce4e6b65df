import { warnSparingly } from '../logging/sparing.js';
import { isNewWork, waitsForSlotOnly, type Lane } from './lane.js';
import { isReady } from './record.js';
import type { Runner, Turn } from './runner.js';

const MAX_RECORDS_PER_CLAIM = 256;
const PROBE_CANDIDATES = 100;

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
    const { destinations, log } = this.runner.surroundings;
    // Most of what waits for a job has failed before, and little of what waits only for a slot.
    const turn = { destination, isNewWork: isNewWork(lane), hasFailedBefore: !waitsForSlotOnly(lane) };
    const claim = (freeSlots: number): Promise<boolean> => {
      state.hasNews = false;
      return destinations.get(destination).gate.isBreakerOpen(turn.isNewWork)
        ? this.claimProbe(turn, lane)
        : this.claim(turn, lane, Math.min(freeSlots, MAX_RECORDS_PER_CLAIM));
    };
    this.draining.set(key, state);
    try {
      const feed = { ...turn, outlastsOutage: true, claim };
      while (state.hasNews && (await destinations.get(destination).drain(feed)));
    } catch (error) {
      warnSparingly(
        log,
        { err: error, destination },
        'could not claim waiting work; the next poll tries again',
      );
    } finally {
      this.draining.delete(key);
    }
  }

  private async claim(turn: Turn, lane: Lane, limit: number): Promise<boolean> {
    let found = 0;
    const changes = await this.runner.revise(
      { by: 'due', destination: turn.destination, lanes: [lane], limit },
      (entries, stepper) => {
        found = entries.length;
        return entries.flatMap((entry) => stepper.resume(entry) ?? []);
      },
      { turn },
    );
    // A record that was found and not changed lost its slot to other work.
    return found === limit || changes.length < found;
  }

  /** Takes the newest work that has not failed before, since that is the likeliest to show a recovery. */
  private async claimProbe(turn: Turn, lane: Lane): Promise<boolean> {
    let found = 0;
    await this.runner.revise(
      { by: 'due', destination: turn.destination, lanes: [lane], limit: PROBE_CANDIDATES, newestFirst: true },
      (entries, stepper) => {
        found = entries.length;
        const probe = entries.find((entry) => !stepper.hasFailedBefore(entry)) ?? entries.at(-1);
        const change = probe && stepper.resume(probe);
        return change ? [change] : [];
      },
      { turn },
    );
    return found > 0;
  }
}
