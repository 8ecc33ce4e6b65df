import { EventEmitter } from 'node:events';
import pLimit from 'p-limit';
import type { Clock } from '../time/clock.js';
import { Breaker, type BreakerSettings, type Verdict } from './breaker.js';
import { RateLimit } from './rate-limit.js';

/** A destination that asks for a longer rest than this is routed around. */
const BRIEF_HOLD_MS = 10_000;
export const LONGEST_HOLD_MS = 3_600_000;

export interface Limits {
  concurrency: number;
  ratePerSecond?: number;
  breaker: BreakerSettings;
}

export interface Health {
  verdict?: Verdict;
  /** The destination asked not to be called for this long. */
  holdMs?: number;
  /** The destination's own words. */
  cause?: string;
}

/** The right to make one call. */
export interface Slot {
  release(health?: Health): void;
}

/** Decides how many calls to one destination may start now. */
export class Gate extends EventEmitter<{ change: []; breaker: [isClosed: boolean] }> {
  /** The latest call that opened the breaker, or kept it open. */
  lastTrip: { cause: string; at: number } | undefined;
  private readonly calls = pLimit(1);
  private readonly breaker: Breaker;
  private rate: RateLimit | undefined;
  private heldUntil = 0;
  private isPaused = false;

  constructor(
    limits: Limits,
    private readonly clock: Clock,
  ) {
    super();
    this.breaker = new Breaker(limits.breaker);
    this.configure(limits);
  }

  /** New settings may hold the cure for an open breaker, so it probes at once. */
  configure({ concurrency, ratePerSecond, breaker }: Limits): void {
    this.calls.concurrency = concurrency;
    if (ratePerSecond !== this.rate?.perSecond) {
      this.rate = ratePerSecond === undefined ? undefined : new RateLimit(ratePerSecond);
    }
    this.breaker.settings = breaker;
    this.breaker.probeSoon(this.clock.now());
    this.emit('change');
  }

  setPaused(isPaused: boolean): void {
    if (this.isPaused === isPaused) return;
    this.isPaused = isPaused;
    this.emit('change');
  }

  get isBreakerClosed(): boolean {
    return this.breaker.isClosed;
  }

  get slotsInUse(): number {
    return this.calls.activeCount;
  }

  get isProbing(): boolean {
    return this.breaker.isProbing;
  }

  /** Whether waiting here is worthwhile. A destination that is merely busy is available. */
  get isAvailable(): boolean {
    const now = this.clock.now();
    return !this.isPaused && this.breaker.allowance(now) > 0 && this.heldUntil - now <= BRIEF_HOLD_MS;
  }

  get freeSlots(): number {
    const now = this.clock.now();
    if (this.isPaused || now < this.heldUntil) return 0;
    const unused = Math.max(0, this.calls.concurrency - this.calls.activeCount);
    return Math.min(unused, this.breaker.allowance(now), this.rate?.allowance(now) ?? Infinity);
  }

  /** How long until time alone could free a slot. Zero if only a `change` can. */
  get waitMs(): number {
    const now = this.clock.now();
    return Math.max(now, this.heldUntil, this.breaker.probeAt ?? 0, this.rate?.nextTokenAt(now) ?? 0) - now;
  }

  reserve(): Slot | undefined {
    if (this.freeSlots === 0) return undefined;
    this.rate?.take();
    const isProbe = this.breaker.enter();
    let free: () => void;
    const released = new Promise<void>((resolve) => (free = resolve));
    void this.calls(() => released).then(() => this.emit('change'));
    return {
      release: (health = {}) => {
        this.learn(isProbe, health);
        free();
      },
    };
  }

  private learn(wasProbe: boolean, { verdict, holdMs, cause = '' }: Health): void {
    const now = this.clock.now();
    if (holdMs) this.heldUntil = Math.max(this.heldUntil, now + Math.min(holdMs, LONGEST_HOLD_MS));
    const wasClosed = this.breaker.isClosed;
    this.breaker.leave(wasProbe, verdict, now);
    if (!this.breaker.isClosed && verdict !== undefined && verdict !== 'up')
      this.lastTrip = { cause, at: now };
    if (wasClosed !== this.breaker.isClosed) this.emit('breaker', !wasClosed);
  }
}
