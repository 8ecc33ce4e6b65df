import type { z } from 'zod';
import { InputError } from '../reasons/errors.js';
import type { Reason } from '../reasons/reason.js';

const MOST_ISSUES_SHOWN = 10;

/** `name` is what to call the value as a whole; its fields go by their own names, as `spell` writes them. */
export function validate<T>(
  schema: z.ZodType<T>,
  value: unknown,
  name: string,
  spell = (field: string): string => field,
): T {
  const result = schema.safeParse(value, { error: plainMessage });
  if (result.success) return result.data;
  const problems = result.error.issues.flatMap((issue) => describeIssue(issue, name, spell));
  throw new InputError({ code: 'invalid-input', problems: problems.slice(0, MOST_ISSUES_SHOWN) });
}

function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.input === undefined) return 'is required';
  return ['object', 'record'].includes(issue.expected) ? 'must be an object of names and values' : undefined;
}

function describeIssue(issue: z.core.$ZodIssue, name: string, spell: (field: string) => string): Reason[] {
  const at = (...path: PropertyKey[]): string => spell(path.map(String).join('.').slice(0, 200));
  if (issue.code === 'unrecognized_keys')
    return issue.keys.map((key) => ({ code: 'unknown-field', field: at(...issue.path, key) }));
  const problem = (issue.code === 'invalid_key' ? issue.issues[0]?.message : undefined) ?? issue.message;
  // A single value that stands for a list is at index 0, which the user did not write.
  const path = issue.path.filter((key) => key !== 0);
  return [
    { code: 'invalid-field', field: at(...(typeof path[0] === 'string' ? path : [name, ...path])), problem },
  ];
}
