import { sql, type Compilable, type Expression, type SelectQueryBuilder, type SqlBool } from 'kysely';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';

const ROWS_PER_SLICE = 5000;

/** A range of an index. Neither end is included. */
interface Scan<Rows> {
  rows: (session: Session) => Rows;
  /** The column by which the index orders these rows. */
  key: Expression<unknown>;
  after?: unknown;
  before?: unknown;
}

/** Runs a tally over each slice of a long range, so that no read keeps the connection from the console for long. */
export async function* tallyInSlices<Schema, From extends keyof Schema, Row>(
  database: Database,
  { rows, key, after, before }: Scan<SelectQueryBuilder<Schema, From, object>>,
  tally: (slice: SelectQueryBuilder<Schema, From, object>) => Compilable<Row>,
): AsyncIterable<Row[]> {
  const bound = (operator: string, value: unknown): Expression<SqlBool> =>
    value === undefined ? sql`1 = 1` : sql`${key} ${sql.raw(operator)} ${value}`;
  let last = after;
  do {
    yield await database.read(async (session) => {
      const onwards = rows(session).where(bound('>', last));
      const rest = onwards.where(bound('<', before));
      const boundary = rest
        .select(sql`${key}`.as('last'))
        .orderBy(key)
        .limit(1)
        .offset(ROWS_PER_SLICE);
      const [end] = await session.run(boundary.$castTo<{ last: unknown }>());
      const groups = await session.run(tally(end ? onwards.where(bound('<=', end.last)) : rest));
      last = end?.last;
      return groups;
    }, 'report');
  } while (last !== undefined);
}
