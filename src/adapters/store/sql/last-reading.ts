import type { TransactionTime } from '../../../engine/records/record-store.js';
import type { Clock } from '../../../lib/time/clock.js';
import { trustOf, type DatabaseState } from './database-state.js';

const GOOD_FOR_MS = 500;
/** The time that follows from a reading is behind by as much as the reading took. */
const SLOWEST_READING_MS = 50;
/** One wrong guess is often followed by more, as when a platform repeats its orders, and each wastes a trip. */
const CAREFUL_FOR_MS = 100;

export type DatabaseTime = TransactionTime & { state: DatabaseState };

/** What a transaction last read of the database's state and clock, so that the next ones need not read them. */
export class LastReading {
  private last: { time: DatabaseTime; answeredAt: number } | undefined;
  private carefulUntil = -Infinity;

  constructor(private readonly clock: Clock) {}

  note(time: DatabaseTime): void {
    const answeredAt = this.clock.monotonic();
    const isUsable = !time.state.stop && answeredAt - time.startedAt <= SLOWEST_READING_MS;
    this.last = isUsable ? { time, answeredAt } : undefined;
  }

  noteWrongGuess(): void {
    this.carefulUntil = this.clock.monotonic() + CAREFUL_FOR_MS;
  }

  /** Never ahead of the database's clock, so a lease ends here no later than others think. Undefined if it must be read. */
  get projected(): DatabaseTime | undefined {
    const monotonicNow = this.clock.monotonic();
    if (!this.last || monotonicNow < this.carefulUntil) return undefined;
    // Both clocks count whole milliseconds.
    const elapsedMs = Math.max(0, monotonicNow - this.last.answeredAt - 1);
    if (elapsedMs > GOOD_FOR_MS) return undefined;
    const { now, startedAt, state } = this.last.time;
    const steadyNow = this.last.time.steadyNow + elapsedMs;
    const trust = trustOf(state, steadyNow);
    return { now: now + elapsedMs, steadyNow, startedAt: startedAt + elapsedMs, state, trust };
  }
}
