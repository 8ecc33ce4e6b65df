import { afterResult, keyOf, type RouteKey, type RouteResult, type RouteScore } from './route-score.js';

/** A request is overdue if it takes this many times as long as its product's fastest route does, and at least this long. */
const OVERDUE = { times: 4, leastMs: 60_000 };
const MOST_REMEMBERED = 10_000;

/** What one call showed of a request. `isRetry`: its order has been declined everywhere before, so the fault may be its own. */
export interface Sighting extends RouteKey {
  requestId: string;
  state: 'charged' | 'declined' | 'unclear' | 'pending';
  ageMs: number;
  isRetry?: boolean;
}

/** Keeps the score of each route. A channel that hangs gives no results, so a long wait counts as one. */
export class RouteLearning {
  readonly scores = new Map<string, RouteScore>();
  /** The open requests that have counted against their route already. */
  private readonly troubled = new Set<string>();
  /** By product, then by route. */
  private readonly durations = new Map<string, Map<string, number>>();

  note(sighting: Sighting, now: number): void {
    const result = this.resultOf(sighting);
    if (!result) return;
    const key = keyOf(sighting);
    this.adopt(sighting, afterResult(this.scores.get(key), result, now));
  }

  adopt(route: RouteKey, score: RouteScore): void {
    const key = keyOf(route);
    this.scores.set(key, score);
    if (score.durationMs === undefined) return;
    const durations = this.durations.get(route.product) ?? new Map<string, number>();
    this.durations.set(route.product, durations.set(key, score.durationMs));
  }

  private resultOf({ requestId, state, ageMs, product, isRetry }: Sighting): RouteResult | undefined {
    if (state === 'charged' || state === 'declined') {
      const hasCounted = this.troubled.delete(requestId);
      if (state === 'charged') return { is: state, durationMs: ageMs };
      return hasCounted || isRetry ? undefined : { is: state };
    }
    if (this.troubled.has(requestId) || (state === 'pending' && !this.isOverdue(product, ageMs)))
      return undefined;
    if (this.troubled.size === MOST_REMEMBERED) this.troubled.clear();
    this.troubled.add(requestId);
    return { is: 'trouble' };
  }

  private isOverdue(product: string, ageMs: number): boolean {
    return (
      ageMs > OVERDUE.leastMs &&
      ageMs > OVERDUE.times * Math.min(...(this.durations.get(product)?.values() ?? []))
    );
  }
}
