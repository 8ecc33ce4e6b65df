import { RateLimit } from './rate-limit.js';

const LIMITS = { least: 2, first: 16, most: 3072 };
/** Enough for a median that chance seldom moves by a third. */
const SAMPLES_PER_ROUND = 21;
/** Against the usual answer time. A destination that only queues more calls takes twice as long for twice as many. */
const SLOWDOWN = { quick: 1.3, slow: 2 };
/** Differences this small come from our own event loops. */
const NOISE_MS = 20;
/** How many more of the calls must fail than usually do, to count as overload. */
const MORE_FAILURES = 0.15;
/** A refusal frees its slot at once for the next, so the end of the round would come too late for the breaker. */
const FAILURES_IN_A_ROW = 4;
/** The limit grows only as far as calls would still be answered within this share of the time-out, were they all queued. */
const SHARE_OF_TIMEOUT = 0.8;
/** Each call that is refused may leave an order in doubt, so the limit is not soon tried again. */
const REST_AFTER_REFUSAL_MS = 10_000;
/** Work comes in bursts, and one that finds no slot costs a commit of its own. */
const KEEP_UNUSED_MS = 1000;
const FORGET_WHEN_IDLE_MS = 10_000;

/** Calls that leave together are answered together, and a burst of thousands needs as many connections at the next step. */
const PACING = { fromLimit: 256, fromMs: 100, headroom: 2 };

/** How one call ended. It has no duration if it failed. */
export type Sample = { durationMs: number } | 'failed' | 'asked-for-less';

interface Performance {
  medianMs: number;
  failureShare: number;
}

/** The calls that begin while the limit stays the same. A few of them, chosen beforehand, show how the destination copes. */
class Round {
  peak = 0;
  wanted: number;
  readonly durationsMs: number[] = [];
  failures = 0;
  /** Among all its calls, sampled or not. */
  failuresInARow = 0;

  /** The first calls after a rise are `skipped`, since they do not feel it yet. */
  constructor(
    readonly size: number,
    public skipped = 0,
  ) {
    this.wanted = size;
  }

  /** Known once most samples have ended: the rest are slower, so a call that hangs holds nothing up. */
  get performance(): Performance | undefined {
    const { size, failures, durationsMs } = this;
    const majority = Math.floor((size - failures) / 2) + 1;
    if (failures < size && (this.wanted > 0 || durationsMs.length < majority)) return undefined;
    const medianMs = durationsMs.toSorted((a, b) => a - b)[majority - 1] ?? Infinity;
    return { medianMs, failureShare: failures / size };
  }
}

/**
 * Finds how many calls at once a destination can take. The limit doubles while it is reached and the answers stay quick and
 * clear. It halves when they slow down, fail or ask for less, and it falls back when it is not needed.
 */
export class AdaptiveLimit {
  limit = LIMITS.first;
  timeoutMs = Infinity;
  private inFlight = 0;
  private round = new Round(LIMITS.first);
  private usual: Performance | undefined;
  /** What the last round showed, if that halved the limit. */
  private beforeHalving: Performance | undefined;
  /** The limit at which calls were last refused, and when. */
  private refusal = { limit: Infinity, at: -Infinity };
  /** When over half of the limit was last in use. */
  private busyAt = -Infinity;
  private lastEndedAt = -Infinity;
  private pace: RateLimit | undefined;

  allowance(now: number): number {
    const isForgotten = this.inFlight === 0 && now - this.lastEndedAt > FORGET_WHEN_IDLE_MS;
    if (isForgotten && this.limit > LIMITS.first) this.setLimit(LIMITS.first);
    return Math.min(Math.max(0, this.limit - this.inFlight), this.pace?.allowance(now) ?? Infinity);
  }

  /** When time alone lets the next call start. */
  nextStartAt(now: number): number {
    return this.pace?.nextTokenAt(now) ?? now;
  }

  /** Call what it returns when the call ends, with no sample if that says nothing of the destination. */
  enter(): (sample: Sample | undefined, now: number) => void {
    const { round } = this;
    this.pace?.take();
    round.peak = Math.max(round.peak, ++this.inFlight);
    const isSampled = round.skipped-- <= 0 && round.wanted > 0;
    if (isSampled) round.wanted--;
    return (sample, now) => {
      this.inFlight--;
      this.lastEndedAt = now;
      if (round !== this.round) return;
      if (sample) round.failuresInARow = sample === 'failed' ? round.failuresInARow + 1 : 0;
      const isRefusing = round.failuresInARow >= FAILURES_IN_A_ROW && round.peak > this.limit / 2;
      if (sample === 'asked-for-less' || isRefusing) this.halveAfterRefusal(now);
      else if (isSampled) this.learn(sample, now);
    };
  }

  private learn(sample: Exclude<Sample, 'asked-for-less'> | undefined, now: number): void {
    const { round } = this;
    if (sample === undefined) round.wanted++;
    else if (sample === 'failed') round.failures++;
    else round.durationsMs.push(sample.durationMs);
    const { performance } = round;
    if (performance) this.adjust(performance, now);
  }

  private adjust(seen: Performance, now: number): void {
    const { limit, beforeHalving } = this;
    const { peak } = this.round;
    const isBusy = peak > limit / 2;
    if (isBusy) this.busyAt = now;
    this.beforeHalving = undefined;
    // Trouble that comes with little load, or stays with half of it, is not of our making.
    if (seen.failureShare < 0.5 && (!isBusy || (beforeHalving && !isBetter(seen, beforeHalving)))) {
      this.usual = seen;
      if (beforeHalving) this.refusal = { limit: Infinity, at: -Infinity };
    }
    const usual = (this.usual = towardsBetter(this.usual ?? { ...seen, failureShare: 0 }, seen));
    const isFailing = seen.failureShare > usual.failureShare + MORE_FAILURES;

    if (isBusy && (isFailing || seen.medianMs > SLOWDOWN.slow * usual.medianMs + NOISE_MS)) {
      if (isFailing) this.halveAfterRefusal(now);
      else this.setLimit(limit / 2);
      this.beforeHalving = seen;
    } else if (peak >= limit) this.setLimit(this.raised(seen, usual, now));
    else if (now - this.busyAt < KEEP_UNUSED_MS) this.setLimit(limit);
    else this.setLimit(Math.min(limit, Math.max(LIMITS.first, limit / 2)));
  }

  private raised({ medianMs }: Performance, usual: Performance, now: number): number {
    const { limit, refusal } = this;
    if (now - refusal.at < REST_AFTER_REFUSAL_MS) return limit;
    if (limit > refusal.limit) refusal.limit = Infinity;
    const isQuick = medianMs <= SLOWDOWN.quick * usual.medianMs + NOISE_MS;
    const wished = isQuick && refusal.limit === Infinity ? 2 * limit : Math.ceil(1.1 * limit);
    return Math.max(limit, Math.min(wished, (limit * SHARE_OF_TIMEOUT * this.timeoutMs) / medianMs));
  }

  private halveAfterRefusal(now: number): void {
    this.refusal = { limit: this.limit, at: now };
    this.setLimit(this.limit / 2);
  }

  private setLimit(wanted: number): void {
    const limit = Math.min(Math.max(Math.floor(wanted), LIMITS.least), LIMITS.most);
    const skipped = Math.floor(Math.max(0, limit - this.limit) / 2);
    this.round = new Round(Math.min(Math.max(limit, LIMITS.first), SAMPLES_PER_ROUND), skipped);
    const usualMs = this.usual?.medianMs ?? 0;
    const isPaced = limit >= PACING.fromLimit && usualMs >= PACING.fromMs;
    if (limit !== this.limit)
      this.pace = isPaced ? new RateLimit((PACING.headroom * limit * 1000) / usualMs) : undefined;
    this.limit = limit;
  }
}

function isBetter(seen: Performance, before: Performance): boolean {
  return seen.medianMs * SLOWDOWN.quick < before.medianMs || seen.failureShare < before.failureShare / 2;
}

/** Halfway, so that one lucky round does not make every later one look slow. */
function towardsBetter(usual: Performance, seen: Performance): Performance {
  const between = (was: number, is: number): number =>
    Number.isFinite(was) ? Math.min(was, (was + is) / 2) : is;
  return {
    medianMs: between(usual.medianMs, seen.medianMs),
    failureShare: between(usual.failureShare, seen.failureShare),
  };
}
