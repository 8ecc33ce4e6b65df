// Reading an index by parts, for columns that have few values and many rows.
import { sql, type AliasedRawBuilder, type Expression, type SelectQueryBuilder } from 'kysely';
import type { Session } from '../sql/session.js';
import type { Tables } from '../sql/tables.js';

/** For `selectFrom`. MySQL would otherwise choose by its estimates, which a backlog makes wrong. */
export function tableThrough<Table extends keyof Tables, Alias extends string>(
  { dialect }: Session,
  table: Table,
  alias: Alias,
  index: string,
): AliasedRawBuilder<Tables[Table], Alias> {
  return sql<Tables[Table]>`${sql.table(table)}`.as<Alias>(sql`${sql.id(alias)} ${dialect.through(index)}`);
}

/** SQLite has no statistics to choose by, and uses no index for a column with a plus before it. MySQL ignores the plus. */
export function unindexed<Value>(column: string): Expression<Value> {
  return sql<Value>`+${sql.ref(column)}`;
}

/** The values of the column that comes next in the index, without null. One seek for each, however many rows have it. */
export async function distinctValues<Schema, From extends keyof Schema>(
  session: Session,
  rows: SelectQueryBuilder<Schema, From, object>,
  column: Expression<string | null>,
): Promise<string[]> {
  const values: string[] = [];
  for (;;) {
    const next = rows
      .select(sql`${column}`.as('value'))
      .where(sql<boolean>`${column} > ${values.at(-1) ?? ''}`)
      .orderBy(column)
      .limit(1);
    const [row] = await session.run(next.$castTo<{ value: string }>());
    if (!row) return values;
    values.push(row.value);
  }
}
