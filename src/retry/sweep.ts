import type { Selector } from '../store/record-store.js';
import { EVERYTHING } from './destinations.js';
import { isClaimed, isParked, type Change, type Entry } from './record.js';
import type { Follower, Runner } from './runner.js';

const PAGE_SIZE = 200;
/** Bounds one sweep's work at one destination. The next sweep goes on from there. */
const MAX_PAGES = 25;

/**
 * Reconsiders records that would otherwise wait for a slot that is not coming: those past their deadline,
 * those at an unavailable destination, and those whose destination left the configuration.
 */
export class Sweep<Subject, Task, Outcome> {
  private readonly cursors = new Map<string, string>();

  constructor(private readonly runner: Runner<Subject, Task, Outcome>) {}

  async run(follower?: Follower<Subject>): Promise<void> {
    const { records, surroundings } = this.runner;
    // Whoever pauses everything wants the books to stand still.
    if (surroundings.destinations.isPaused(EVERYTHING)) return;
    for (let page = 0; page < MAX_PAGES; page++) {
      const changes = await this.reconsider(await records.expiredIds(PAGE_SIZE), follower);
      if (changes.length < PAGE_SIZE) break;
    }
    for (const destination of await records.destinations()) {
      const isGone = !surroundings.destinations.isConfigured(destination);
      if (isGone || !surroundings.destinations.get(destination).gate.isAvailable) {
        await this.evacuate(destination, isGone, follower);
      }
    }
  }

  private async evacuate(destination: string, isGone: boolean, follower?: Follower<Subject>): Promise<void> {
    for (let page = 0; page < MAX_PAGES; page++) {
      const afterId = this.cursors.get(destination) ?? '';
      const records = await this.runner.records.page({ destination, afterId, limit: PAGE_SIZE });
      const movable = records.filter((record) => (isGone ? !isParked(record) : record.expiresAt !== null));
      const changes = await this.reconsider(
        movable.map(({ id }) => id),
        follower,
      );

      const isLastPage = records.length < PAGE_SIZE;
      this.cursors.set(destination, isLastPage ? '' : (records.at(-1)?.id ?? ''));
      // With nowhere else to go, the rest of a long backlog is not worth reading now.
      if (isLastPage || (movable.length > 0 && changes.length === 0)) return;
    }
  }

  /** Has the lifecycle look at these records now, without making any call. */
  async reconsider(ids: string[], follower?: Follower<Subject>): Promise<Change<Subject>[]> {
    if (ids.length === 0) return [];
    const selector: Selector = { by: 'id', ids, skipsBusy: true };
    return this.runner.write(
      (stepperAt) =>
        this.runner.records.revise(selector, (entries, time) => {
          const stepper = stepperAt(time);
          const isWaiting = ({ record }: Entry<Subject>): boolean =>
            !isParked(record) && !isClaimed(record, time.now);
          return entries.filter(isWaiting).flatMap((entry) => stepper.resume(entry) ?? []);
        }),
      { mayClaim: false, follower },
    );
  }
}
