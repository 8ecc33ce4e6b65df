const SAMPLES = { least: 16, most: 128 };
/** Differences this small come from our own event loops. */
const NOISE_MS = 5;
/** How many standard errors apart two rounds must be for the difference to count. */
const SIGNIFICANT = 2;
/** A refusal frees its slot at once for the next, so the breaker would open before the round had ended. */
const REFUSING = { failures: 5, share: 0.4 };
/** Fewer such requests have nothing to do with load. The gate obeys each anyway. */
const ASKING = { times: 3, share: 0.1 };

export interface Sample {
  durationMs: number;
  hasFailed: boolean;
  /** Work that has failed before may be failing by itself, so its failure never ends a round early. */
  mayBeOwnFault: boolean;
  /** It failed with a request to slow down. */
  asksForLess: boolean;
  opensBreaker: boolean;
}

/** How a destination coped with one limit. */
export interface Result {
  limit: number;
  /** The most calls that were in flight. */
  peak: number;
  calls: number;
  failureShare: number;
  /** So many calls failed that the round was ended early. */
  isRefusing: boolean;
  /** The same, for requests to slow down. */
  asksForLess: boolean;
  hasAskedAtAll: boolean;
  /** Of the slots' time, how much went on calls that failed. It is high if some calls hang. */
  wastedShare: number;
  /** Of the calls that were answered, as are the next two. */
  meanMs: number;
  errorOfMeanMs: number;
  p90Ms: number;
}

/**
 * The calls that begin while the limit stays the same. The samples are chosen as they begin and all are waited for,
 * since those that end first are the quickest and the refused.
 */
export class Round {
  private readonly size: number;
  private readonly skipped: number;
  private readonly samples: Sample[] = [];
  private wanted: number;
  private peak = 0;
  private begun = 0;
  private failures = 0;
  private ownFaults = 0;
  private asks = 0;
  private hasOpenedBreaker = false;

  /** After a `rise`, the samples are among the later of the added calls: those start at once, and feel the new load. */
  constructor(
    readonly limit: number,
    rise = 0,
  ) {
    this.size = this.wanted = Math.min(Math.max(Math.floor(0.375 * limit), SAMPLES.least), SAMPLES.most);
    this.skipped = rise / 2;
  }

  /** Whether this call is one of the samples. */
  begin(inFlight: number): boolean {
    this.peak = Math.max(this.peak, inFlight);
    const isSampled = ++this.begun > this.skipped && this.wanted > 0;
    if (isSampled) this.wanted--;
    return isSampled;
  }

  /** Gives the result, if this call ends the round. A call with no sample says nothing of the destination. */
  end(isSampled: boolean, sample: Sample | undefined): Result | undefined {
    if (isSampled && sample) this.samples.push(sample);
    else if (isSampled) this.wanted++;
    if (sample?.hasFailed) this.failures++;
    if (sample?.mayBeOwnFault) this.ownFaults++;
    if (sample?.asksForLess) this.asks++;
    if (sample?.opensBreaker) this.hasOpenedBreaker = true;
    const { samples, size } = this;
    if (this.isRefusing || this.asksForLess) return this.result(this.begun, this.failures);
    return samples.length === size
      ? this.result(size, samples.filter(({ hasFailed }) => hasFailed).length)
      : undefined;
  }

  private get isRefusing(): boolean {
    if (this.hasOpenedBreaker) return true;
    const refusals = this.failures - this.ownFaults;
    return refusals >= REFUSING.failures && refusals >= REFUSING.share * this.begun;
  }

  private get asksForLess(): boolean {
    return this.asks >= ASKING.times && this.asks >= ASKING.share * this.begun;
  }

  private result(calls: number, failures: number): Result {
    const { limit, peak, samples } = this;
    const times = samples
      .flatMap(({ hasFailed, durationMs }) => (hasFailed ? [] : durationMs))
      .sort((a, b) => a - b);
    const count = Math.max(1, times.length);
    const meanMs = sum(times) / count;
    return {
      limit,
      peak,
      calls,
      // The samples begin just as other calls have ended, and so may be the only ones to find room.
      failureShare: Math.max(failures / calls, this.failures / this.begun),
      isRefusing: this.isRefusing,
      asksForLess: this.asksForLess,
      hasAskedAtAll: this.asks > 0,
      wastedShare: 1 - (sum(times) + 1) / (sum(samples.map(({ durationMs }) => durationMs)) + 1),
      meanMs,
      errorOfMeanMs: Math.sqrt(sum(times.map((ms) => (ms - meanMs) ** 2))) / count,
      p90Ms: times[Math.floor(0.9 * times.length)] ?? 0,
    };
  }
}

/** By more than this factor, and by more than chance. */
export function isSlower(result: Result, than: Result, factor: number): boolean {
  const chanceMs = SIGNIFICANT * Math.hypot(result.errorOfMeanMs, than.errorOfMeanMs);
  return result.meanMs > Math.max(factor * than.meanMs, than.meanMs + chanceMs) + NOISE_MS;
}

export function failsMore(result: Result, than: Pick<Result, 'calls' | 'failureShare'>): boolean {
  const calls = result.calls + than.calls;
  const share = (result.failureShare * result.calls + than.failureShare * than.calls) / calls;
  const error = Math.sqrt(share * (1 - share) * (1 / result.calls + 1 / than.calls));
  return result.failureShare - than.failureShare > SIGNIFICANT * error;
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
