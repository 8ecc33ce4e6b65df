import { RateLimit } from './rate-limit.js';
import { failsMore, isSlower, Round, type Result, type Sample } from './round.js';

/** Past `doubtful`, only a destination whose answers are clear gets more. */
const LIMITS = { least: 2, first: 16, doubtful: 64, most: 3072 };
const CLEAR = { failureShare: 0.2, wastedShare: 0.25 };
const RISE = { gentle: 1.1, least: 1.25, most: 2 };
/** A rise is sized so that calls would be answered within this share of the time-out even if they were only queued. */
const SHARE_OF_TIMEOUT = 0.8;
/** Before a rise that did harm is tried again. Each call that fails may leave an order in doubt. */
const REST = { roundsAfterSlowdown: 8, msAfterFailures: 10_000 };
/** Work comes in bursts, and one that finds no slot costs a commit of its own. */
const KEEP_UNUSED_MS = 1000;
const FORGET_WHEN_IDLE_MS = 10_000;
/** Calls that leave together are answered together, and a burst of thousands needs as many connections at the next step. */
const PACING = { fromLimit: 256, fromMs: 100, headroom: 2 };
const NO_FAILURES = { calls: 16, failureShare: 0 };

/**
 * Finds how many calls at once a destination can take. Each change is an experiment, which the next round judges: a rise
 * stays unless it made the answers slower or less clear, and a cut stays only if it made them better. So trouble that has
 * nothing to do with load costs one round.
 */
export class AdaptiveLimit {
  timeoutMs = Infinity;
  /** Whether the last claim left work behind. */
  hasWaitingWork = false;
  private inFlight = 0;
  private round = new Round(LIMITS.first);
  /** The round before an experiment, while that runs. */
  private before: Result | undefined;
  /** What counts as no trouble. */
  private usual: Result | undefined;
  /** The limit at which calls last failed. Rises are gentle from half of it until it has been passed. */
  private failedAt = 0;
  private rest = { rounds: 0, until: -Infinity };
  /** When half of the limit was last in use. */
  private busyAt = -Infinity;
  private lastEndedAt = -Infinity;
  private pace: RateLimit | undefined;

  get limit(): number {
    return this.round.limit;
  }

  /** Whether the next call would go beyond a limit that is known to be borne. */
  get isNextOnTrial(): boolean {
    return this.before !== undefined && this.inFlight >= this.before.limit;
  }

  allowance(now: number): number {
    const isForgotten = this.inFlight === 0 && now - this.lastEndedAt > FORGET_WHEN_IDLE_MS;
    if (isForgotten && this.limit > LIMITS.first) {
      this.failedAt = 0;
      this.beginRound(LIMITS.first);
    }
    return Math.min(Math.max(0, this.limit - this.inFlight), this.pace?.allowance(now) ?? Infinity);
  }

  /** When time alone lets the next call start. */
  nextStartAt(now: number): number {
    return this.pace?.nextTokenAt(now) ?? now;
  }

  /** Call what it returns when the call ends. */
  enter(): (sample: Sample | undefined, now: number) => void {
    const { round } = this;
    const isSampled = round.begin(++this.inFlight);
    this.pace?.take();
    return (sample, now) => {
      this.inFlight--;
      this.lastEndedAt = now;
      const result = round === this.round ? round.end(isSampled, sample) : undefined;
      if (result) this.adjust(result, now);
    };
  }

  private adjust(result: Result, now: number): void {
    const { before } = this;
    if (isBusy(result)) this.busyAt = now;
    if (result.asksForLess) this.giveWay(result, now);
    else if (!before) this.goOn(result, now);
    else if (before.limit < result.limit) this.judgeRise(before, result, now);
    else this.judgeCut(before, result);
  }

  private giveWay(result: Result, now: number): void {
    const { before } = this;
    const { limit, peak } = result;
    this.restAfterFailures(result, now);
    if (!isBusy(result)) this.beginRound(Math.min(limit, Math.max(peak / 2, LIMITS.first)));
    else this.beginRound(before && before.limit < limit ? before.limit : limit / 2);
  }

  private judgeRise(before: Result, after: Result, now: number): void {
    const harm = this.harmOf(before, after);
    if (harm === 'failures') this.restAfterFailures(after, now);
    if (harm === 'slowdown') this.rest = { rounds: REST.roundsAfterSlowdown, until: now };
    if (harm) this.beginRound(before.limit);
    else this.goOn(after, now);
  }

  /** No rest follows: the trouble may have passed by itself, which the next rise will show. */
  private judgeCut(before: Result, after: Result): void {
    if (after.isRefusing) {
      this.experiment(after, after.limit / 2);
      return;
    }
    this.usual = after;
    this.beginRound(this.harmOf(after, before) ? after.limit : before.limit);
  }

  /** What the higher of two limits does that the lower does not. */
  private harmOf(lower: Result, higher: Result): 'failures' | 'slowdown' | undefined {
    // A round that was ended early overstates its failures, and near a known limit one request to slow down is enough.
    const isFailing = higher.isRefusing
      ? lower.failureShare < CLEAR.failureShare / 2
      : failsMore(higher, lower) || (this.failedAt > 0 && higher.hasAskedAtAll && !lower.hasAskedAtAll);
    if (isFailing) return 'failures';
    // A destination that only queues the added calls slows down by as much as the limit rose. A third of that counts.
    return isSlower(higher, lower, 1 + (higher.limit / lower.limit - 1) / 3) ? 'slowdown' : undefined;
  }

  private restAfterFailures({ limit, peak }: Result, now: number): void {
    this.failedAt = Math.min(limit, 2 * peak);
    this.rest = { rounds: 0, until: now + REST.msAfterFailures };
  }

  private goOn(result: Result, now: number): void {
    const { usual } = this;
    const { limit, peak } = result;
    const isTroubled =
      result.isRefusing || failsMore(result, usual ?? NO_FAILURES) || (usual && isSlower(result, usual, 2));
    // While waiting work is being claimed, calls end, so it may never have every slot at once.
    const isReached = peak >= limit || (this.hasWaitingWork && isBusy(result));
    const isResting = this.rest.rounds-- > 0 || now < this.rest.until;
    if (!result.isRefusing && (!usual || !isBusy(result))) this.usual = result;

    if (isTroubled && isBusy(result)) this.experiment(result, limit / 2);
    else if (isReached && !isResting) this.experiment(result, this.raised(result));
    else if (now - this.busyAt < KEEP_UNUSED_MS) this.beginRound(limit);
    else this.beginRound(Math.min(limit, Math.max(LIMITS.first, limit / 2)));
  }

  private raised({ limit, p90Ms, failureShare, wastedShare }: Result): number {
    const room = Math.min(Math.max((SHARE_OF_TIMEOUT * this.timeoutMs) / p90Ms, RISE.least), RISE.most);
    const wished = Math.ceil(
      limit * (limit <= this.failedAt && 2 * limit >= this.failedAt ? RISE.gentle : room),
    );
    if (limit > this.failedAt) this.failedAt = 0;
    const isClear = failureShare <= CLEAR.failureShare && wastedShare <= CLEAR.wastedShare;
    return isClear ? wished : Math.min(wished, Math.max(limit, LIMITS.doubtful));
  }

  private experiment(before: Result, limit: number): void {
    this.beginRound(limit);
    if (this.limit !== before.limit) this.before = before;
  }

  private beginRound(wished: number): void {
    const limit = Math.min(Math.max(Math.floor(wished), LIMITS.least), LIMITS.most);
    const usualMs = this.usual?.meanMs ?? 0;
    const isPaced = limit >= PACING.fromLimit && usualMs >= PACING.fromMs;
    if (limit !== this.limit)
      this.pace = isPaced ? new RateLimit((PACING.headroom * limit * 1000) / usualMs) : undefined;
    this.round = new Round(limit, limit - this.limit);
    this.before = undefined;
  }
}

function isBusy({ peak, limit }: Result): boolean {
  return peak >= limit / 2;
}
