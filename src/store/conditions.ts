import type { Expression, SqlBool } from 'kysely';

/** The condition for one field of a filter, if that field is given. */
export function given<T>(
  value: T | undefined,
  condition: (value: T) => Expression<SqlBool>,
): Expression<SqlBool>[] {
  return value === undefined ? [] : [condition(value)];
}
