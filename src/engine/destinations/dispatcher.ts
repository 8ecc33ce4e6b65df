import type { CancelTimer, Clock } from '../../lib/time/clock.js';
import type { CallTraits, Gate, Slot } from './gate.js';

/** Work that is under way goes first, but every fourth turn is for new work. */
const TURNS_PER_NEW_WORK = 4;

/** A supply of stored work for one destination. */
export interface WorkSource extends CallTraits {
  /** A retry job gives up on an unavailable destination, and comes back. Ready work waits for it. */
  outlastsOutage: boolean;
  /** Claims at most this many records. Resolves to whether more may be left. */
  claim(freeSlots: number): Promise<boolean>;
}

interface Waiter {
  source: WorkSource;
  resolve(wasDrained: boolean): void;
  reject(error: unknown): void;
}

/** Shares one destination's slots among its sources, and refills each slot as it is freed. */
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
    gate.on('change', () => this.waiters.length > 0 && void this.dispatch());
  }

  /** A slot for work that has not queued, unless it would overtake work that has. */
  reserveInPassing(call: CallTraits): Slot | undefined {
    return this.isBehind ? undefined : this.gate.reserve(call);
  }

  /** Resolves to true when the source is empty, or to false if it had to be left. */
  drain(source: WorkSource): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.waiters.push({ source, resolve, reject });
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
      this.dropUnavailableSources();
      // Read before the slots: a wait that ends between the two readings must still set the timer.
      const waitMs = Math.min(...this.waiters.map(({ source }) => this.gate.waitMs(source) || Infinity));
      const waiter = this.takeTurn();
      if (!waiter) {
        // Work that waits for its breaker is not waiting for a slot.
        this.isBehind = this.waiters.some(({ source }) => this.gate.isAvailable(source));
        if (waitMs < Infinity) this.cancelTimer = this.clock.after(waitMs, () => void this.dispatch());
        break;
      }
      await this.serve(waiter, this.gate.freeSlots(waiter.source) || 1);
    }
    this.isDispatching = false;
  }

  private takeTurn(): Waiter | undefined {
    const able = this.waiters.filter(({ source }) => this.gate.freeSlots(source) > 0);
    if (able.length === 0) return undefined;
    const isNewWorksTurn = ++this.turn % TURNS_PER_NEW_WORK === 0;
    const waiter = able.find(({ source }) => source.isNewWork === isNewWorksTurn) ?? able[0];
    this.waiters = this.waiters.filter((other) => other !== waiter);
    return waiter;
  }

  private async serve(waiter: Waiter, freeSlots: number): Promise<void> {
    try {
      const hasMore = await waiter.source.claim(freeSlots);
      this.gate.noteWaitingWork(waiter.source, hasMore);
      if (hasMore) this.waiters.push(waiter);
      else waiter.resolve(true);
    } catch (error) {
      waiter.reject(error);
    }
  }

  private dropUnavailableSources(): void {
    this.waiters = this.waiters.filter((waiter) => {
      const { source } = waiter;
      const hasHope =
        source.outlastsOutage || this.gate.isAvailable(source) || this.gate.isProbing(source.isNewWork);
      const stays = hasHope && !this.isStopped;
      if (!stays) waiter.resolve(false);
      return stays;
    });
  }
}
