/** A smaller step is taken as it comes. */
const TOLERANCE_MS = 1000;
/** How old the latest heartbeat may be while some node is at work. */
const HEARTBEAT_AGE_MS = 1500;

/** The database's wall clock plus its stored offset, read at some moment between two readings of the monotonic clock. */
export interface Reading {
  steadyNow: number;
  askedAt: number;
  answeredAt: number;
}

/**
 * Steady time is the database's wall clock plus an offset that takes up each of its steps. A step back shows
 * against the latest heartbeat, and a step forward against this process's monotonic clock.
 */
export class SteadyTime {
  private last: Reading | undefined;

  /** The steady time that a reading stands for. If it differs, the stored offset is out by that much. */
  correct(reading: Reading, workedAt: number): number {
    const { steadyNow, askedAt, answeredAt } = reading;
    const { last } = this;
    const earliest = Math.max(workedAt, last ? last.steadyNow + askedAt - last.answeredAt : 0);
    // The heartbeats overrule a monotonic clock that stood still, as it may while a machine sleeps.
    const latest = Math.max(
      workedAt + HEARTBEAT_AGE_MS,
      last ? last.steadyNow + answeredAt - last.askedAt : Infinity,
    );
    if (steadyNow < workedAt - TOLERANCE_MS) return workedAt;
    if (steadyNow > latest + TOLERANCE_MS) return earliest;
    this.last = reading;
    return steadyNow;
  }
}
