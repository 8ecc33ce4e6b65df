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

/** Merges lists that are each newest first. An id begins with its time. */
export function newest<Row extends { id: string }>(lists: Row[][], limit: number): Row[] {
  return lists
    .flat()
    .sort((a, b) => (a.id < b.id ? 1 : -1))
    .slice(0, limit);
}
