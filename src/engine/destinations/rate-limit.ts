/** Timers are not punctual enough to space calls one by one, so this much of a second may go at once. */
const BURST_SECONDS = 0.05;

/** A token bucket. */
export class RateLimit {
  private readonly capacity: number;
  private tokens: number;
  private countedAt: number | undefined;

  constructor(readonly perSecond: number) {
    this.capacity = this.tokens = 1 + perSecond * BURST_SECONDS;
  }

  allowance(now: number): number {
    const elapsedMs = Math.max(0, now - (this.countedAt ?? now));
    this.tokens = Math.min(this.capacity, this.tokens + (elapsedMs * this.perSecond) / 1000);
    this.countedAt = now;
    return Math.floor(this.tokens);
  }

  take(): void {
    this.tokens--;
  }

  giveBack(): void {
    this.tokens = Math.min(this.capacity, this.tokens + 1);
  }

  nextTokenAt(now: number): number {
    if (this.allowance(now) > 0) return now;
    return now + Math.ceil(((1 - this.tokens) * 1000) / this.perSecond);
  }
}
