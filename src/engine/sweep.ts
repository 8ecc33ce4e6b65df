import { pagesOf } from '../lib/pages.js';
import { EVERYTHING } from './destinations/destinations.js';
import { NEW_WORK } from './destinations/gate.js';
import {
  NEW_WORK_QUEUES,
  UNDER_WAY_QUEUES,
  type ParkedQueue,
  type PullQueue,
  type QueueAddress,
} from './records/queue.js';
import { hasExpired, isClaimed, isParked, type Change, type RetryRecord } from './records/record.js';
import type { RestListener, Runner } from './runner.js';

const PAGE_SIZE = 200;
/** Bounds one sweep's work in one queue. The next sweep goes on from there. */
const MAX_PAGES = 25;

/**
 * Reconsiders records that would otherwise wait for a slot that is not coming: those past their deadline or lease,
 * those at an unavailable destination or behind a lockout, and those whose destination left the configuration.
 */
export class Sweep<Subject, Task, Outcome> {
  private readonly cursors = new Map<string, RetryRecord>();

  constructor(private readonly runner: Runner<Subject, Task, Outcome>) {}

  async run(onRest?: RestListener<Subject>): Promise<void> {
    const {
      records,
      kind,
      runtime: { destinations },
    } = this.runner;
    // Whoever pauses everything wants the books to stand still.
    if (destinations.isPaused(EVERYTHING)) return;

    for (let page = 0; page < MAX_PAGES; page++) {
      const changes = await this.reconsider(await records.expiredIds(PAGE_SIZE), onRest);
      if (changes.length < PAGE_SIZE) break;
    }
    for (const destination of await records.destinations()) {
      if (!destinations.isConfigured(destination)) {
        await this.emptyQueues(destination, undefined, onRest);
        continue;
      }
      const { gate } = destinations.get(destination);
      if (kind.canReroute && !gate.isAvailable(NEW_WORK))
        for (const queue of NEW_WORK_QUEUES) await this.evacuate({ destination, queue }, onRest);
      if (kind.lifecycle.mindsLockouts && gate.isLockedOut)
        for (const queue of UNDER_WAY_QUEUES) await this.evacuate({ destination, queue }, onRest);
    }
  }

  /** For queues from which nobody takes any longer. Does a bounded share. */
  async emptyQueues(destination: string, prefix?: PullQueue, onRest?: RestListener<Subject>): Promise<void> {
    for (const { queue } of await this.runner.records.queues(destination, prefix))
      await this.evacuate({ destination, queue }, onRest);
  }

  /** Has the lifecycle look at these records now, without making any call. */
  async reconsider(ids: string[], onRest?: RestListener<Subject>): Promise<Change<Subject>[]> {
    if (ids.length === 0) return [];
    return this.runner.revise(
      { by: 'id', ids, skipsBusy: true },
      (entries, transitions) =>
        entries.flatMap((entry) => {
          const { steadyNow } = transitions.context;
          if (isParked(entry.record))
            return hasExpired(entry.record, steadyNow) ? transitions.runNow(entry) : [];
          return isClaimed(entry.record, steadyNow) ? [] : (transitions.resume(entry) ?? []);
        }),
      { mayClaim: false, onRest },
    );
  }

  /**
   * Frees what was parked in this queue for want of something that is there by now, if `mayGoOn` agrees with what would follow.
   * While nodes are reloaded one by one, those that lag park the work of a destination that is new to them.
   */
  async restore(
    queue: ParkedQueue,
    mayGoOn: (before: Subject, after: Subject) => boolean = () => true,
  ): Promise<void> {
    const {
      records,
      kind,
      runtime: { destinations },
    } = this.runner;
    for (const destination of await records.destinations()) {
      if (!kind.canReroute && !destinations.isConfigured(destination)) continue;
      const range = { destination, queue, isParked: true, limit: PAGE_SIZE };
      for await (const page of pagesOf<RetryRecord>(PAGE_SIZE, (after) =>
        records.page({ ...range, after }),
      )) {
        if (destinations.isStopped) return;
        await this.runner.revise(
          { by: 'id', ids: page.map(({ id }) => id) },
          (entries, transitions) =>
            entries.flatMap((entry) => {
              if (entry.record.queue !== queue) return [];
              const change = transitions.runNow(entry);
              return change.record.queue !== queue && mayGoOn(entry.subject, change.subject) ? change : [];
            }),
          { mayClaim: false },
        );
      }
    }
  }

  private async evacuate(address: QueueAddress, onRest?: RestListener<Subject>): Promise<void> {
    const key = JSON.stringify(address);
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const page = await this.runner.records.page({
        ...address,
        after: this.cursors.get(key),
        limit: PAGE_SIZE,
      });
      const changes = await this.reconsider(
        page.map(({ id }) => id),
        onRest,
      );
      const last = page[PAGE_SIZE - 1];
      if (last) this.cursors.set(key, last);
      else this.cursors.delete(key);
      // With nowhere else to go, the rest of a long backlog is not worth reading now.
      if (!last || changes.length === 0) return;
    }
  }
}
