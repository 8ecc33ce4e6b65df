// What has lately become of the requests on one route: one supplier, for one product and carrier.
import type { Carrier } from './placement.js';

/** A result counts for less after about this many newer ones, and for half after this long. */
const MEMORY = { results: 1000, halfLifeMs: 2_400_000 };
/** The latest few results are watched apart, since a channel fails far sooner than a long memory would show. */
const LATEST = { results: 12, standardErrors: 5 };
/** A route of which little is known is taken to have had these successes, and so gets its turn. */
const BENEFIT_OF_DOUBT = 1;
const DURATION_RESULTS = 20;

export interface RouteKey {
  supplier: string;
  product: string;
  carrier?: Carrier;
}

export interface RouteScore {
  /** Of the latest result. */
  at: number;
  results: number;
  successes: number;
  /** The share of successes among the latest few. */
  latest: number;
  /** How long a request that succeeds usually takes. */
  durationMs?: number;
  /** In a row. */
  declines: number;
}

/** `trouble` is no clear answer, or none for far too long. */
export type RouteResult = { is: 'charged'; durationMs: number } | { is: 'declined' | 'trouble' };

export function keyOf({ supplier, product, carrier }: RouteKey): string {
  return `${supplier} ${carrier ?? ''} ${product}`;
}

export function afterResult(before: RouteScore | undefined, result: RouteResult, now: number): RouteScore {
  const score = before ?? { at: now, results: 0, successes: 0, latest: 1, declines: 0 };
  const success = result.is === 'charged' ? 1 : 0;
  const kept = fading(score, now) * (1 - 1 / MEMORY.results);
  const [results, successes] = [score.results * kept + 1, score.successes * kept + success];
  const latest = score.latest + (success - score.latest) / LATEST.results;
  const hasChanged = results > LATEST.results && isFarApart(latest, successes / results);
  const { durationMs: usualMs } = score;
  return {
    at: now,
    results: hasChanged ? LATEST.results : results,
    successes: hasChanged ? LATEST.results * latest : successes,
    latest,
    durationMs:
      result.is !== 'charged'
        ? usualMs
        : (usualMs ?? result.durationMs) +
          (result.durationMs - (usualMs ?? result.durationMs)) / DURATION_RESULTS,
    declines: success ? 0 : score.declines + (result.is === 'declined' ? 1 : 0),
  };
}

/** How likely the next request is to succeed. */
export function successRateOf(score: RouteScore | undefined, now: number): number {
  if (!score) return 1;
  const kept = fading(score, now);
  return (score.successes * kept + BENEFIT_OF_DOUBT) / (score.results * kept + BENEFIT_OF_DOUBT);
}

/** A run of declines rests a route for as long as it would open a breaker. */
export function isResting(
  score: RouteScore | undefined,
  breaker: { failures: number; pauseMs: number },
  now: number,
): boolean {
  return (
    score !== undefined && score.declines >= breaker.failures && Math.abs(now - score.at) < breaker.pauseMs
  );
}

function fading({ at }: RouteScore, now: number): number {
  return 0.5 ** (Math.max(0, now - at) / MEMORY.halfLifeMs);
}

function isFarApart(latest: number, rate: number): boolean {
  const variance = Math.max(rate * (1 - rate), 0.05) / (2 * LATEST.results - 1);
  return Math.abs(latest - rate) > LATEST.standardErrors * Math.sqrt(variance);
}
