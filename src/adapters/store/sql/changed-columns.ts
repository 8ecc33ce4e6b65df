import type { RowUpdate } from './dialect.js';
import type { Session } from './session.js';
import type { Tables } from './tables.js';

/**
 * Writes only the columns that differ, since SQLite rewrites the index entries of every column that is named. A column
 * that `before` lacks is written unless it is undefined in `after`.
 */
export function updateChangedColumns<Values extends { id: string }>(
  session: Session,
  table: keyof Tables,
  rows: { before: Partial<Values>; after: Values }[],
): void {
  const names = Object.keys(rows[0]?.after ?? {}) as (keyof Values & string)[];
  const groups = new Map<number, RowUpdate[]>();
  for (const { before, after } of rows) {
    const changed = names.reduce(
      (bits, name, place) => (before[name] === after[name] ? bits : bits | (1 << place)),
      0,
    );
    const group = groups.get(changed);
    if (group) group.push(after);
    else groups.set(changed, [after]);
  }
  for (const [changed, group] of groups) {
    const columns = names.filter((_, place) => changed & (1 << place));
    session.defer(session.dialect.update(table, columns, group));
  }
}
