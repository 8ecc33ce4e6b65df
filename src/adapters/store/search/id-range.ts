import { sql, type Expression, type SqlBool } from 'kysely';
import { idFloor } from '../../../lib/ids.js';
import { given } from '../sql/conditions.js';

/** An id begins with its time, so a span of time is a range of the primary key. Both ends are included. */
export function idsMadeBetween(
  column: string,
  from: number | undefined,
  until: number | undefined,
): Expression<SqlBool>[] {
  return [
    ...given(from, (time) => sql`${sql.ref(column)} >= ${idFloor(Math.max(0, time))}`),
    ...given(until, (time) => sql`${sql.ref(column)} < ${idFloor(Math.max(0, time + 1))}`),
  ];
}
