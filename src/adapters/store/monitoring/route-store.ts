import type { Carrier } from '../../../domain/routing/placement.js';
import { keyOf, type RouteKey, type RouteScore } from '../../../domain/routing/route-score.js';
import { DAY_MS } from '../../../lib/duration.js';
import type { Database } from '../sql/database.js';
import type { RouteRow } from '../sql/tables.js';

const COUNTS = ['ended', 'charged', 'duration_ms', 'margin_fen', 'with_margin'] as const;
const KEPT_MS = 2 * DAY_MS;
/** A score that is older has faded to nearly nothing. */
const SCORES_WITHIN_MS = DAY_MS / 6;

export type RouteCounts = Record<(typeof COUNTS)[number], number>;
export type RouteSlice = RouteKey & RouteCounts & { at: number; score: RouteScore };

/** How the routes are doing. Each process writes rows of its own, so writing one twice does no harm. */
export class RouteStore {
  constructor(private readonly database: Database) {}

  save(process: string, slices: RouteSlice[]): Promise<void> {
    const rows = slices.map(({ carrier, score, ...slice }): RouteRow => ({
      ...slice,
      process,
      carrier: carrier ?? '',
      score: JSON.stringify(score),
    }));
    return this.database.transact((session, { now }) => {
      session.defer(session.dialect.insert('budan_routes', rows, [...COUNTS, 'score']));
      session.defer(session.sql.deleteFrom('budan_routes').where('at', '<', now - KEPT_MS));
    });
  }

  /** Over all processes. */
  async sums(since: number): Promise<(RouteKey & RouteCounts)[]> {
    const rows = await this.database.select(
      (sql) =>
        sql
          .selectFrom('budan_routes')
          .select(({ fn }) => [
            'product',
            'carrier',
            'supplier',
            ...COUNTS.map((name) => fn.sum(name).as(name)),
          ])
          .where('at', '>=', since)
          .groupBy(['product', 'carrier', 'supplier']),
      'report',
    );
    // MySQL gives a sum as text.
    return rows.map((row) => ({
      ...routeOf(row),
      ...(Object.fromEntries(COUNTS.map((name) => [name, Number(row[name])])) as RouteCounts),
    }));
  }

  /** For each route, that of the process which saw a result last. */
  async latestScores(): Promise<{ route: RouteKey; score: RouteScore }[]> {
    const rows = await this.database.read(async (session) => {
      const recent = session.sql
        .selectFrom('budan_routes')
        .where('at', '>=', (await session.now()) - SCORES_WITHIN_MS);
      return session.run(recent.select(['product', 'carrier', 'supplier', 'score']));
    });
    const scores = rows.map((row) => ({ route: routeOf(row), score: JSON.parse(row.score) as RouteScore }));
    return [
      ...new Map(
        scores.sort((a, b) => a.score.at - b.score.at).map((each) => [keyOf(each.route), each]),
      ).values(),
    ];
  }
}

function routeOf({
  supplier,
  product,
  carrier,
}: Pick<RouteRow, 'supplier' | 'product' | 'carrier'>): RouteKey {
  return { supplier, product, carrier: (carrier || undefined) as Carrier | undefined };
}
