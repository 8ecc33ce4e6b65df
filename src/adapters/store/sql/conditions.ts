import type { Expression, SqlBool } from 'kysely';
import { reasonKey, type Reason } from '../../../lib/reasons/reason.js';

/** The condition for one field of a filter, if that field is given. */
export function given<T>(
  value: T | undefined,
  condition: (value: T) => Expression<SqlBool>,
): Expression<SqlBool>[] {
  return value === undefined ? [] : [condition(value)];
}

/** MySQL takes no empty list, and no reason has the empty key. */
export function keysOf(reasons: Reason[]): string[] {
  return ['', ...reasons.map(reasonKey)];
}
