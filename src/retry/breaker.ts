export interface BreakerSettings {
  failures: number;
  pauseMs: number;
}

/** What one call says of its destination. `down` means that every call will fail until somebody acts. */
export type Verdict = 'up' | 'failing' | 'down';

/** A circuit breaker that can be asked without being tripped, since routing asks before it claims. */
export class Breaker {
  private failuresInARow = 0;
  private pausedUntil: number | undefined;
  private isProbeOut = false;

  constructor(public settings: BreakerSettings) {}

  get isClosed(): boolean {
    return this.pausedUntil === undefined;
  }

  get isProbing(): boolean {
    return this.isProbeOut;
  }

  /** When the next probe may start, if the breaker is open. */
  get probeAt(): number | undefined {
    return this.pausedUntil;
  }

  /** How many calls may start now. */
  allowance(now: number): number {
    if (this.pausedUntil === undefined) return Infinity;
    return now >= this.pausedUntil && !this.isProbeOut ? 1 : 0;
  }

  /** Returns whether this call is the probe. */
  enter(): boolean {
    if (!this.isClosed) this.isProbeOut = true;
    return !this.isClosed;
  }

  leave(wasProbe: boolean, verdict: Verdict | undefined, now: number): void {
    if (wasProbe) this.isProbeOut = false;
    // Calls that began before the breaker opened say nothing about a recovery.
    if (verdict === undefined || (!this.isClosed && !wasProbe)) return;
    if (verdict === 'up') {
      this.failuresInARow = 0;
      this.pausedUntil = undefined;
    } else if (verdict === 'down' || !this.isClosed || ++this.failuresInARow >= this.settings.failures) {
      this.pausedUntil = now + this.settings.pauseMs;
    }
  }

  probeSoon(now: number): void {
    if (!this.isClosed) this.pausedUntil = now;
  }
}
