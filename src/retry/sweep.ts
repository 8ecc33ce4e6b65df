import { EVERYTHING } from './destinations.js';
import { NEW_WORK } from './gate.js';
import type { ParkedLane } from './lane.js';
import { isClaimed, isParked, type Change } from './record.js';
import type { Follower, Runner } from './runner.js';

const PAGE_SIZE = 200;
/** Bounds one sweep's work at one destination. The next sweep goes on from there. */
const MAX_PAGES = 25;

/**
 * Reconsiders records that would otherwise wait for a slot that is not coming: those past their deadline or lease,
 * those at an unavailable destination, and those whose destination left the configuration.
 */
export class Sweep<Subject, Task, Outcome> {
  private readonly cursors = new Map<string, string>();

  /** `canReroute` if a subject may have somewhere else to go. */
  constructor(
    private readonly runner: Runner<Subject, Task, Outcome>,
    private readonly canReroute: boolean,
  ) {}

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
      const mustLeave = isGone
        ? await records.hasUnparked(destination)
        : this.canReroute && !surroundings.destinations.get(destination).gate.isAvailable(NEW_WORK);
      if (mustLeave) await this.evacuate(destination, isGone, follower);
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

  /** For a destination at which nobody collects any longer. Does a bounded share, like a sweep. */
  async emptyTrays(destination: string): Promise<void> {
    const { records } = this.runner;
    for (const { tray } of await records.trays(destination)) {
      const ids = await records.idsIn(destination, tray, MAX_PAGES * PAGE_SIZE);
      while (ids.length > 0) await this.reconsider(ids.splice(0, PAGE_SIZE));
    }
  }

  /** Has the lifecycle look at these records now, without making any call. */
  async reconsider(ids: string[], follower?: Follower<Subject>): Promise<Change<Subject>[]> {
    if (ids.length === 0) return [];
    return this.runner.revise(
      { by: 'id', ids, skipsBusy: true },
      (entries, stepper) =>
        entries
          .filter(({ record }) => !isParked(record) && !isClaimed(record, stepper.moment.steadyNow))
          .flatMap((entry) => stepper.resume(entry) ?? []),
      { mayClaim: false, follower },
    );
  }

  /**
   * Frees what was parked in this lane for want of something that is there by now, if `mayGoOn` agrees with what would follow.
   * While nodes are reloaded one by one, those that lag park the work of a destination that is new to them.
   */
  async restore(
    lane: ParkedLane,
    mayGoOn: (before: Subject, after: Subject) => boolean = () => true,
  ): Promise<void> {
    const { records, surroundings } = this.runner;
    for (const destination of await records.destinations()) {
      if (!this.canReroute && !surroundings.destinations.isConfigured(destination)) continue;
      const ids = await records.idsIn(destination, lane);
      while (ids.length > 0 && !surroundings.destinations.isStopped) {
        await this.runner.revise(
          { by: 'id', ids: ids.splice(0, PAGE_SIZE) },
          (entries, stepper) =>
            entries.flatMap((entry) => {
              if (entry.record.lane !== lane) return [];
              const change = stepper.hasten(entry);
              return change.record.lane !== lane && mayGoOn(entry.subject, change.subject) ? change : [];
            }),
          { mayClaim: false },
        );
      }
    }
  }
}
