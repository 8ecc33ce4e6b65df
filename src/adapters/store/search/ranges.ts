// Chooses between indexes by looking into them. SQLite has no statistics, and a backlog makes MySQL's wrong.
import { sql, type Compilable, type SelectQueryBuilder } from 'kysely';
import type { Session } from '../sql/session.js';
import { allEnded } from '../sql/shared-commits.js';

/** A range with no more entries than this is read to its end in a few milliseconds. */
const SHORT_RANGE = 2000;

export interface Found {
  id: string;
}

export interface NewestFirst<Row = Found> {
  limit(count: number): Compilable<Row>;
}

/** One stretch of an index that is in order of time. */
export interface Range {
  /** Has a row unless the range is short. */
  overflow: Compilable;
  matching: NewestFirst;
}

/** Gives ranges that together hold all the rows that match a filter. */
export type AccessPath = () => Range[] | Promise<Range[]>;

/** `entries` has only conditions that the index meets. `matching` has the rest of the filter too. */
export function rangeOf<Schema, From extends keyof Schema>(
  entries: SelectQueryBuilder<Schema, From, object>,
  matching: NewestFirst,
): Range {
  return {
    overflow: entries
      .select(sql`1`.as('found'))
      .limit(1)
      .offset(SHORT_RANGE),
    matching,
  };
}

/** The queries of the first path whose ranges are all short, or else those of the very first. */
export async function narrowest(session: Session, paths: AccessPath[]): Promise<NewestFirst[]> {
  let chosen: Range[] | undefined;
  for (const path of paths) {
    const ranges = await path();
    chosen ??= ranges;
    const probes = paths.length > 1 ? ranges.map(({ overflow }) => session.run(overflow)) : [];
    if ((await allEnded(probes)).flat().length > 0) continue;
    chosen = ranges;
    break;
  }
  return chosen?.map(({ matching }) => matching) ?? [];
}

/** The newest rows of all these queries together, each once. An id begins with its time. */
export async function readNewest<Row extends Found>(
  session: Session,
  queries: NewestFirst<Row>[],
  limit: number,
): Promise<Row[]> {
  const lists = await allEnded(queries.map((query) => session.run(query.limit(limit))));
  return [...new Map(lists.flat().map((row) => [row.id, row])).values()]
    .sort((a, b) => (a.id < b.id ? 1 : -1))
    .slice(0, limit);
}
