import { sql, type Expression, type SqlBool } from 'kysely';
import { idFloor } from '../../../lib/ids.js';
import { given } from '../sql/conditions.js';

/** Neither end is included. SQLite reads an index between one pair of bounds, however many narrower ones follow. */
export interface IdRange {
  after?: string;
  before?: string;
}

/** An id begins with its time, so a span of time is a range of ids. `beforeId` is the last of the page before. */
export function idRangeOf(from: number | undefined, until: number | undefined, beforeId?: string): IdRange {
  const floor = (time: number): string => idFloor(Math.max(0, time));
  const [before] = [until === undefined ? undefined : floor(until + 1), beforeId].sort();
  return { after: from === undefined ? undefined : floor(from), before };
}

export function isInRange(column: string, { after, before }: IdRange): Expression<SqlBool> {
  const bounds = [
    ...given(after, (id) => sql`${sql.ref(column)} > ${id}`),
    ...given(before, (id) => sql`${sql.ref(column)} < ${id}`),
  ];
  return bounds.length > 0 ? sql.join(bounds, sql` and `).$castTo() : sql`1 = 1`;
}
