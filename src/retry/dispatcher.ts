import type { CancelTimer, Clock } from '../time/clock.js';
import type { CallTraits, Gate, Slot } from './gate.js';

/** Work that is under way goes first, but every fourth turn is for new work. */
const TURNS_PER_NEW_WORK = 4;

/** A supply of stored work for one destination. */
export interface Feed extends CallTraits {
  /** An operator's run gives up on an unavailable destination; the service waits for it. */
  outlastsOutage: boolean;
  /** Claims at most this many records. Resolves to whether more may be left. */
  claim(freeSlots: number): Promise<boolean>;
}

interface Waiter {
  feed: Feed;
  resolve(wasDrained: boolean): void;
  reject(error: unknown): void;
}

/** Shares one destination's slots among its feeds, and refills each slot as it is freed. */
export class Dispatcher {
  private waiters: Waiter[] = [];
  private turn = 0;
  private isDispatching = false;
  private isBehind = false;
  private isStopped = false;
  private cancelTimer: CancelTimer | undefined;

  constructor(
    readonly gate: Gate,
    private readonly clock: Clock,
  ) {
    gate.on('change', () => void this.dispatch());
  }

  /** A slot for work that has not queued, unless it would overtake work that has. */
  reserveInPassing(call: CallTraits): Slot | undefined {
    return this.isBehind ? undefined : this.gate.reserve(call);
  }

  /** Resolves to true when the feed is empty, or to false if it had to be left. */
  drain(feed: Feed): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.waiters.push({ feed, resolve, reject });
      void this.dispatch();
    });
  }

  stop(): void {
    this.isStopped = true;
    void this.dispatch();
  }

  private async dispatch(): Promise<void> {
    if (this.isDispatching) return;
    this.isDispatching = true;
    this.cancelTimer?.();
    for (;;) {
      this.dismissHopelessFeeds();
      // Read before the slots: a wait that ends between the two readings must still set the timer.
      const waitMs = Math.min(...this.waiters.map(({ feed }) => this.gate.waitMs(feed) || Infinity));
      const waiter = this.takeTurn();
      if (!waiter) {
        // Work that waits for its breaker is not waiting for a slot.
        this.isBehind = this.waiters.some(({ feed }) => this.gate.isAvailable(feed));
        if (waitMs < Infinity) this.cancelTimer = this.clock.after(waitMs, () => void this.dispatch());
        break;
      }
      await this.serve(waiter, this.gate.freeSlots(waiter.feed) || 1);
    }
    this.isDispatching = false;
  }

  private takeTurn(): Waiter | undefined {
    const able = this.waiters.filter(({ feed }) => this.gate.freeSlots(feed) > 0);
    if (able.length === 0) return undefined;
    const isNewWorksTurn = ++this.turn % TURNS_PER_NEW_WORK === 0;
    const waiter = able.find(({ feed }) => feed.isNewWork === isNewWorksTurn) ?? able[0];
    this.waiters = this.waiters.filter((other) => other !== waiter);
    return waiter;
  }

  private async serve(waiter: Waiter, freeSlots: number): Promise<void> {
    try {
      if (await waiter.feed.claim(freeSlots)) this.waiters.push(waiter);
      else waiter.resolve(true);
    } catch (error) {
      waiter.reject(error);
    }
  }

  private dismissHopelessFeeds(): void {
    this.waiters = this.waiters.filter((waiter) => {
      const { feed } = waiter;
      const hasHope =
        feed.outlastsOutage || this.gate.isAvailable(feed) || this.gate.isProbing(feed.isNewWork);
      const stays = hasHope && !this.isStopped;
      if (!stays) waiter.resolve(false);
      return stays;
    });
  }
}
