// Which suppliers an order may go to, in which order, and why. docs/routing.md has the same rules.
import type { Reason } from '../../lib/reasons/reason.js';
import type { Carrier, Placement } from './placement.js';
import { covers, type PauseScope } from './route-pause.js';
import { isResting, keyOf, successRateOf, type RouteScore } from './route-score.js';

export const ROUTINGS = ['listed', 'cheapest', 'best'] as const;
export type Routing = (typeof ROUTINGS)[number];

/** Routes this close to the best in success are its equals. */
const EQUAL_WITHIN = 0.015;
/** A route is slow if it takes this many times as long as the fastest of its equals, and this much more. */
const SLOW = { times: 2, plusMs: 10_000 };
/** Of the orders, for the routes that are not ahead. */
const PROBE_SHARE = 0.02;

/** One entry of a product's suppliers. */
export interface Offer {
  supplier: string;
  /** The supplier's code for the product. */
  code: string;
  /** Of one unit. */
  costFen?: number;
  carriers?: Carrier[];
  provinces?: string[];
}

export interface RouteQuestion {
  product: string;
  routing: Routing;
  placement: Placement;
  /** Of one unit. A route that costs more would fill the order at a loss. */
  maxCostFen?: number;
  /** From 0 up to 1, and always the same for one order. It picks the probes. */
  draw: number;
}

/** What this process knows of the routes just now. */
export interface RouteConditions {
  now: number;
  pauses: readonly PauseScope[];
  scores: ReadonlyMap<string, RouteScore>;
}

export interface RankedRoute extends Offer {
  /** Why it has its place. */
  why: Reason;
  isResting: boolean;
}

export interface RoutePlan {
  /** In the order in which they are tried. */
  routes: RankedRoute[];
  skipped: { offer: Offer; why: Reason }[];
}

/** An account that cannot be placed is served only by an offer with no restriction. */
export function serves({ carriers, provinces }: Offer, { carrier, province }: Placement): boolean {
  return isAmong(carrier, carriers) && isAmong(province, provinces);
}

export function planRoutes(
  offers: readonly Offer[],
  question: RouteQuestion,
  conditions: RouteConditions,
  breaker: { failures: number; pauseMs: number },
): RoutePlan {
  const { product, placement } = question;
  const candidates: Candidate[] = [];
  const skipped: RoutePlan['skipped'] = [];
  for (const offer of onePerSupplier(offers, placement)) {
    const why = objectionTo(offer, question, conditions.pauses);
    if (why) skipped.push({ offer, why });
    else
      candidates.push({
        offer,
        score: conditions.scores.get(
          keyOf({ supplier: offer.supplier, product, carrier: placement.carrier }),
        ),
      });
  }

  // A resting route is still better than none, so it goes last.
  const rests = ({ score }: Candidate): boolean => isResting(score, breaker, conditions.now);
  const ranked = RANKINGS[question.routing](
    candidates.filter((candidate) => !rests(candidate)),
    question.draw,
    conditions.now,
  );
  const resting = candidates
    .filter(rests)
    .map(({ offer, score }) =>
      routeOf(
        offer,
        { code: 'route-resting', supplier: offer.supplier, declines: score?.declines ?? 0 },
        true,
      ),
    );
  return { routes: resting.length > 0 ? [...ranked, ...resting] : ranked, skipped };
}

interface Candidate {
  offer: Offer;
  score: RouteScore | undefined;
}

const RANKINGS: Record<Routing, (candidates: Candidate[], draw: number, now: number) => RankedRoute[]> = {
  listed: (candidates) => candidates.map(({ offer }) => routeOf(offer, { code: 'route-listed' })),
  cheapest: (candidates) =>
    candidates
      .sort(byCost)
      .map(({ offer, offer: { costFen } }) =>
        routeOf(offer, costFen === undefined ? { code: 'route-no-cost' } : { code: 'route-cost', costFen }),
      ),
  best: rankByResults,
};

function rankByResults(candidates: Candidate[], draw: number, now: number): RankedRoute[] {
  const rated = candidates.map(({ offer, score }) => ({ offer, score, rate: successRateOf(score, now) }));
  const bar = Math.max(...rated.map(({ rate }) => rate)) - EQUAL_WITHIN;
  const equals = rated.filter(({ rate }) => rate >= bar);
  const fastestMs = Math.min(...equals.map(({ score }) => score?.durationMs ?? Infinity));
  const isSlow = ({ score }: Candidate): boolean =>
    (score?.durationMs ?? 0) > SLOW.times * fastestMs + SLOW.plusMs;

  const ranked = [
    ...equals.sort((a, b) => Number(isSlow(a)) - Number(isSlow(b)) || byCost(a, b)),
    ...rated.filter(({ rate }) => rate < bar).sort((a, b) => b.rate - a.rate),
  ].map(({ offer, score, rate }) =>
    routeOf(
      offer,
      score
        ? {
            code: 'route-results',
            percent: Math.round(100 * rate),
            durationMs: Math.round(score.durationMs ?? 0),
          }
        : { code: 'route-untried' },
    ),
  );
  if (draw >= PROBE_SHARE || ranked.length < 2) return ranked;
  const probes = ranked.splice(1 + Math.floor((draw / PROBE_SHARE) * (ranked.length - 1)), 1);
  return [...probes.map((probe) => routeOf(probe, { code: 'route-probe' })), ...ranked];
}

/** A supplier may be listed once for each carrier, say, at other costs. The first entry that serves the account counts. */
function onePerSupplier(offers: readonly Offer[], placement: Placement): readonly Offer[] {
  return offers.filter((offer) => {
    const serving = offers.find((other) => other.supplier === offer.supplier && serves(other, placement));
    return offer === (serving ?? offers.find(({ supplier }) => supplier === offer.supplier));
  });
}

function objectionTo(
  offer: Offer,
  { product, placement, maxCostFen }: RouteQuestion,
  pauses: readonly PauseScope[],
): Reason | undefined {
  const { supplier, costFen, carriers, provinces } = offer;
  if (!isAmong(placement.carrier, carriers))
    return { code: 'route-not-served', supplier, place: placement.carrier ?? 'unknown-carrier' };
  if (!isAmong(placement.province, provinces))
    return { code: 'route-not-served', supplier, place: placement.province ?? 'unknown-province' };
  if (costFen !== undefined && costFen > (maxCostFen ?? Infinity))
    return { code: 'route-at-loss', supplier, costFen };
  return pauses.some((scope) => covers(scope, supplier, product, placement))
    ? { code: 'route-paused', supplier }
    : undefined;
}

function isAmong(value: string | undefined, allowed: string[] | undefined): boolean {
  return allowed === undefined || (value !== undefined && allowed.includes(value));
}

/** An unknown cost comes last. The sort is stable, so equals stay as they are listed. */
function byCost(a: Candidate, b: Candidate): number {
  return (a.offer.costFen ?? Number.MAX_SAFE_INTEGER) - (b.offer.costFen ?? Number.MAX_SAFE_INTEGER);
}

function routeOf({ supplier, code, costFen }: Offer, why: Reason, isResting = false): RankedRoute {
  return { supplier, code, costFen, why, isResting };
}
