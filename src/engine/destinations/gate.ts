import { EventEmitter } from 'node:events';
import pLimit from 'p-limit';
import type { Clock } from '../../lib/time/clock.js';
import { AdaptiveLimit } from './adaptive-limit.js';
import { Breaker, type BreakerCall, type BreakerSettings, type Verdict } from './breaker.js';
import { RateLimit } from './rate-limit.js';
import type { Sample } from './round.js';
import { SendWindow } from './send-window.js';

/** A destination that asks for a longer rest than this is routed around. */
const BRIEF_HOLD_MS = 10_000;
export const LONGEST_HOLD_MS = 3_600_000;

export interface Limits {
  /** Without it, the limit adapts to how the destination answers. */
  concurrency?: number;
  timeoutMs?: number;
  ratePerSecond?: number;
  breaker: BreakerSettings;
}

export interface Health {
  verdict?: Verdict;
  /** The destination asked not to be called for this long. */
  holdMs?: number;
  /** The destination's own words. */
  cause?: string;
  durationMs?: number;
}

/** For a slot whose call was never made, such as that of an order which turned out to be a repeat. */
export const UNUSED: Health = Object.freeze({});

/** The right to make one call. */
export interface Slot {
  release(health?: Health): void;
}

/** What a gate needs to know of a call. */
export interface CallTraits {
  /** It opens something at the destination, as a charge does and a query or a callback does not. */
  isNewWork: boolean;
  hasFailedBefore: boolean;
}

export const NEW_WORK: CallTraits = { isNewWork: true, hasFailedBefore: false };
export const WORK_UNDER_WAY: CallTraits = { isNewWork: false, hasFailedBefore: false };

/** Decides how many calls to one destination may start now. */
export class Gate extends EventEmitter<{ change: []; breaker: [isClosed: boolean] }> {
  /** The latest call that opened a breaker, or kept it open. */
  lastTrip: { cause: string; at: number } | undefined;
  private readonly calls = pLimit(1);
  /** Two, since an empty account still answers queries, and an answered query does not fill it. */
  private readonly breakers: Record<'newWork' | 'underWay', Breaker>;
  /** Two as well, since a charge and a query take different times. Unused if a concurrency is set. */
  private readonly limits = { newWork: new AdaptiveLimit(), underWay: new AdaptiveLimit() };
  private readonly window = new SendWindow();
  private rate: RateLimit | undefined;
  private heldUntil = -Infinity;
  private isPaused = false;

  constructor(
    limits: Limits,
    private readonly clock: Clock,
  ) {
    super();
    this.breakers = { newWork: new Breaker(limits.breaker), underWay: new Breaker(limits.breaker) };
    this.configure(limits);
  }

  /** New settings may hold the cure for an open breaker, so it probes at once. */
  configure({
    concurrency = Infinity,
    timeoutMs = Infinity,
    ratePerSecond,
    breaker: settings,
  }: Limits): void {
    this.calls.concurrency = concurrency;
    for (const limit of Object.values(this.limits)) limit.timeoutMs = timeoutMs;
    if (ratePerSecond !== this.rate?.perSecond) {
      this.rate = ratePerSecond === undefined ? undefined : new RateLimit(ratePerSecond);
    }
    for (const breaker of Object.values(this.breakers)) {
      breaker.settings = settings;
      breaker.probeSoon(this.clock.monotonic());
    }
    this.emit('change');
  }

  setPaused(isPaused: boolean): void {
    if (this.isPaused === isPaused) return;
    this.isPaused = isPaused;
    this.emit('change');
  }

  get areBreakersClosed(): boolean {
    return this.breakers.newWork.isClosed && this.breakers.underWay.isClosed;
  }

  /** Whether work under way waits because the destination is `down`, rather than for an outage or a pause. */
  get isLockedOut(): boolean {
    return this.breakers.underWay.isDown && !this.isPaused;
  }

  get slots(): number {
    const { newWork, underWay } = this.limits;
    return this.isAdaptive ? Math.max(newWork.limit, underWay.limit) : this.calls.concurrency;
  }

  get slotsInUse(): number {
    return this.calls.activeCount;
  }

  /** Whether the next such call would be a probe, or must wait for one. */
  isBreakerOpen(isNewWork: boolean): boolean {
    return !this.breakerFor(isNewWork).isClosed;
  }

  isProbing(isNewWork: boolean): boolean {
    return this.breakerFor(isNewWork).isProbing;
  }

  /** Whether waiting here is worthwhile. A destination that is merely busy is available. */
  isAvailable({ isNewWork, hasFailedBefore }: CallTraits): boolean {
    const now = this.clock.monotonic();
    const allowance = this.breakerFor(isNewWork).allowance(now, hasFailedBefore);
    return !this.isPaused && allowance > 0 && this.heldUntil - now <= BRIEF_HOLD_MS;
  }

  freeSlots({ isNewWork, hasFailedBefore }: CallTraits): number {
    const now = this.clock.monotonic();
    if (this.isPaused || now < this.heldUntil) return 0;
    const breaker = this.breakerFor(isNewWork);
    return Math.min(
      Math.max(0, this.calls.concurrency - this.calls.activeCount),
      this.adaptiveLimitFor(isNewWork)?.allowance(now) ?? Infinity,
      breaker.allowance(now, hasFailedBefore),
      isNewWork ? this.window.allowance(now, breaker.failuresLeft) : Infinity,
      this.rate?.allowance(now) ?? Infinity,
    );
  }

  noteWaitingWork({ isNewWork }: CallTraits, isWaiting: boolean): void {
    const limit = this.adaptiveLimitFor(isNewWork);
    if (limit) limit.hasWaitingWork = isWaiting;
  }

  /** How long until time alone could free a slot. Zero if only a `change` can. */
  waitMs({ isNewWork, hasFailedBefore }: CallTraits): number {
    const now = this.clock.monotonic();
    const probeAt = this.breakerFor(isNewWork).probeAt(hasFailedBefore) ?? now;
    const pacedAt = this.adaptiveLimitFor(isNewWork)?.nextStartAt(now) ?? now;
    return Math.max(now, this.heldUntil, probeAt, pacedAt, this.rate?.nextTokenAt(now) ?? now) - now;
  }

  /** `queued` is how the call was queued, if its turn has come. That decides whether it may probe yet. */
  reserve(call: CallTraits, queued = call): Slot | undefined {
    const { isNewWork, hasFailedBefore } = call;
    if (this.freeSlots({ isNewWork, hasFailedBefore: hasFailedBefore && queued.hasFailedBefore }) === 0)
      return undefined;
    this.rate?.take();
    if (isNewWork) this.window.enter();
    const entered = this.breakerFor(isNewWork).enter(hasFailedBefore);
    const limit = this.adaptiveLimitFor(isNewWork);
    const isOnTrial = limit?.isNextOnTrial === true && !entered.isProbe;
    const leave = limit?.enter();
    let free: () => void;
    const released = new Promise<void>((resolve) => (free = resolve));
    void this.calls(() => released).then(() => this.emit('change'));
    return {
      release: (health = {}) => {
        if (health === UNUSED) this.rate?.giveBack();
        const wasOpen = this.isBreakerOpen(isNewWork);
        // If such a call is refused, the limit goes back. Only one that hangs is a reason to open the breaker.
        const isExcused =
          isOnTrial && health.verdict === 'failing' && (health.durationMs ?? 0) < limit.timeoutMs / 2;
        this.learn(isNewWork, entered, isExcused ? {} : health);
        leave?.(sampleOf(health, entered, !wasOpen && this.isBreakerOpen(isNewWork)), this.clock.monotonic());
        free();
      },
    };
  }

  private get isAdaptive(): boolean {
    return this.calls.concurrency === Infinity;
  }

  private adaptiveLimitFor(isNewWork: boolean): AdaptiveLimit | undefined {
    if (!this.isAdaptive) return undefined;
    return isNewWork ? this.limits.newWork : this.limits.underWay;
  }

  private breakerFor(isNewWork: boolean): Breaker {
    return isNewWork ? this.breakers.newWork : this.breakers.underWay;
  }

  private learn(isNewWork: boolean, entered: BreakerCall, { verdict, holdMs, cause = '' }: Health): void {
    const now = this.clock.monotonic();
    if (holdMs) this.heldUntil = Math.max(this.heldUntil, now + Math.min(holdMs, LONGEST_HOLD_MS));
    if (isNewWork) this.window.leave(verdict === 'up', now);
    const [breaker, wereClosed] = [this.breakerFor(isNewWork), this.areBreakersClosed];
    breaker.leave(entered, verdict, now);
    if (!breaker.isClosed && verdict !== undefined && verdict !== 'up') this.lastTrip = { cause, at: now };
    if (wereClosed !== this.areBreakersClosed) this.emit('breaker', !wereClosed);
  }
}

function sampleOf(
  { verdict, holdMs, durationMs }: Health,
  call: BreakerCall,
  opensBreaker: boolean,
): Sample | undefined {
  if (call.isProbe || durationMs === undefined) return undefined;
  // An empty account is no overload.
  const hasFailed = Boolean(holdMs) || verdict === 'unreachable' || verdict === 'failing';
  if (!hasFailed && verdict !== 'up') return undefined;
  const mayBeOwnFault = verdict === 'failing' && call.hasFailedBefore;
  return { durationMs, hasFailed, mayBeOwnFault, asksForLess: Boolean(holdMs), opensBreaker };
}
