import { sql, type SelectQueryBuilder } from 'kysely';
import { timeOfId } from '../../../lib/ids.js';
import type { Session } from '../sql/session.js';

/** When the row was made that follows the newest `count` of these, if there are that many. It reads only an index. */
export async function timeBeyond<Schema, From extends keyof Schema>(
  session: Session,
  rows: SelectQueryBuilder<Schema, From, object>,
  idColumn: string,
  count: number,
): Promise<number | undefined> {
  const id = sql.ref(idColumn);
  const beyond = rows.select(id.as('id')).orderBy(id, 'desc').limit(1).offset(count);
  const [row] = await session.run(beyond.$castTo<{ id: string }>());
  return row && timeOfId(row.id);
}
