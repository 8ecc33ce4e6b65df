export interface BreakerSettings {
  failures: number;
  pauseMs: number;
}

/**
 * What one call says of its destination. `failing` may be the fault of the work, and `unreachable` cannot be.
 * `down` means that every call will fail until somebody acts.
 */
export type Verdict = 'up' | 'failing' | 'unreachable' | 'down';

/** Work that has failed before waits this share of a pause longer, so that other work gets the probe. */
const HEAD_START = 0.1;

/** One call, as its breaker knows it. */
export interface BreakerCall {
  isProbe: boolean;
  /** Such work may be failing by itself, so its failure says nothing of the destination. */
  hasFailedBefore: boolean;
}

/** A circuit breaker that can be asked without being tripped, since routing asks before it claims. */
export class Breaker {
  private failuresInARow = 0;
  /** While it is open: when fresh work may probe, and when work that has failed before may. */
  private probes: { freshAt: number; failedAt: number } | undefined;
  private isProbeOut = false;
  private lastVerdict: Verdict = 'up';

  constructor(public settings: BreakerSettings) {}

  get isClosed(): boolean {
    return this.probes === undefined;
  }

  get isDown(): boolean {
    return this.lastVerdict === 'down';
  }

  get isProbing(): boolean {
    return this.isProbeOut;
  }

  /** How many more calls in a row may fail before it opens. */
  get failuresLeft(): number {
    return Math.max(1, this.settings.failures - this.failuresInARow);
  }

  /** When such work may probe, if the breaker is open. */
  probeAt(hasFailedBefore: boolean): number | undefined {
    return hasFailedBefore ? this.probes?.failedAt : this.probes?.freshAt;
  }

  /** How many calls may start now. */
  allowance(now: number, hasFailedBefore: boolean): number {
    const probeAt = this.probeAt(hasFailedBefore);
    if (probeAt === undefined) return Infinity;
    return now >= probeAt && !this.isProbeOut ? 1 : 0;
  }

  enter(hasFailedBefore: boolean): BreakerCall {
    if (!this.isClosed) this.isProbeOut = true;
    return { isProbe: !this.isClosed, hasFailedBefore };
  }

  leave({ isProbe, hasFailedBefore }: BreakerCall, verdict: Verdict | undefined, now: number): void {
    if (isProbe) this.isProbeOut = false;
    // Calls that began before the breaker opened say nothing about a recovery.
    if (verdict === undefined || (!this.isClosed && !isProbe)) return;
    this.lastVerdict = verdict;
    const { failures, pauseMs } = this.settings;
    if (verdict === 'up') {
      this.failuresInARow = 0;
      this.probes = undefined;
    } else if (verdict === 'failing' && hasFailedBefore) {
      if (this.probes) this.probes.failedAt = now + pauseMs;
    } else if (verdict === 'down' || !this.isClosed || ++this.failuresInARow >= failures) {
      this.probes = { freshAt: now + pauseMs, failedAt: now + pauseMs * (1 + HEAD_START) };
    }
  }

  probeSoon(now: number): void {
    if (this.probes) this.probes = { freshAt: now, failedAt: now };
  }
}
