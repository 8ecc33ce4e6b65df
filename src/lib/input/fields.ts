import { LosslessNumber } from 'lossless-json';
import { z } from 'zod';
import { InputError } from '../reasons/errors.js';

const MAX_FIELD_LENGTH = 128;

const DECODERS = {
  'utf-8': new TextDecoder('utf-8', { fatal: true }),
  gbk: new TextDecoder('gbk', { fatal: true }),
};

export function decodeText(
  bytes: Uint8Array,
  subject: string,
  encoding: keyof typeof DECODERS = 'utf-8',
): string {
  try {
    return DECODERS[encoding].decode(bytes);
  } catch {
    throw new InputError(`${subject} is not ${encoding.toUpperCase()}`);
  }
}

export function requiredOr(message: string): { error: (issue: { input?: unknown }) => string } {
  return { error: ({ input }) => (input === undefined ? 'is required' : message) };
}

/** A JSON number as it was written. Any other value is left alone. */
export function numberAsText(value: unknown): unknown {
  return typeof value === 'number' || value instanceof LosslessNumber ? String(value) : value;
}

function integerAsText(value: unknown): unknown {
  const text = numberAsText(value);
  return typeof text === 'string' && /^\d+$/.test(text) ? text : value;
}

/** An order number, code or account: one line of text, or a bare integer with all its digits. */
export const identifier = z.preprocess(
  integerAsText,
  z
    .string(requiredOr('must be text or a whole number'))
    .max(MAX_FIELD_LENGTH, `must be at most ${MAX_FIELD_LENGTH} characters`)
    .refine((text) => text.trim() !== '', 'must not be blank')
    .refine(
      (text) => text.isWellFormed() && !/\p{Cc}/u.test(text.trim()),
      'must be one line of printable text',
    ),
);

/** One that budan made. */
export const ownId = z.string('must be an id').regex(/^[\dA-Z]{25}$/, 'must be an id');

export function wholeNumber(min: number, max: number): z.ZodType<number> {
  const expected = `must be a whole number from ${min} to ${max}`;
  return z
    .preprocess(numberAsText, z.string(requiredOr(expected)).regex(/^\d+(\.0+)?$/, expected))
    .transform(Number)
    .refine((value) => value >= min && value <= max, expected)
    .meta({ type: 'integer', minimum: min, maximum: max, pattern: undefined });
}

/** A JSON flag that is off unless given. */
export const switchedOn = z.boolean('must be true or false').default(false);

/** A flag that may come from a query string. */
export const truth = z.preprocess(
  (value) => (value === 'true' || value === 'false' ? value === 'true' : value),
  z.boolean('must be true or false'),
);

/** For a list whose values hold no comma. */
export function commaSeparated<T>(list: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess(
    (value) => [value].flat().flatMap((item) => (typeof item === 'string' ? item.split(',') : [item])),
    list,
  );
}

export function oneOf<const Value extends string>(...values: Value[]): z.ZodType<Value, Value> {
  return z.enum(values, requiredOr(`must be one of ${values.join(', ')}`));
}

const MAX_LIST_LENGTH = 10_000;

export function oneOrMany<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess(
    (value) => (Array.isArray(value) || value === undefined ? (value as unknown) : [value]),
    z
      .array(item)
      .min(1, 'must not be an empty list')
      .max(MAX_LIST_LENGTH, `must list at most ${MAX_LIST_LENGTH} values`),
  );
}
