// Building blocks of the configuration. Every value arrives as text, so that `00123` stays `00123`.
import { z } from 'zod';
import { timerMs } from './durations.js';
import { numberAsText, oneOf, oneOrMany, requiredOr, wholeNumber } from './fields.js';

export const text = z
  .string(requiredOr('must be a single value'))
  .min(1, 'must not be empty')
  .refine((value) => value === value.trim(), 'must not begin or end with a space or a line break');

export const settingName = z
  .string()
  .regex(/^[\p{L}\d][\p{L}\d_.-]{0,63}$/u, 'must be named with up to 64 letters, digits, "-", "_" and "."');

export const bearerToken = text.regex(/^[ -~]*$/, 'must be printable ASCII, since it travels in a header');

/** While a secret is being replaced, any of these is accepted. The first is the one that budan signs with. */
export type Secrets = readonly [string, ...string[]];

export function secretList(secret: z.ZodType<string> = text): z.ZodType<Secrets> {
  return oneOrMany(secret) as z.ZodType as z.ZodType<Secrets>;
}

/** Letter case, and the full-width letters of a Chinese keyboard, make no other word. */
function spelledAs(keywords: string[], given: unknown): unknown {
  const plain = typeof given === 'string' && given.normalize('NFKC').toLowerCase();
  return keywords.find((each) => each.toLowerCase() === plain) ?? given;
}

export function keyword<const Value extends string>(...values: Value[]): z.ZodType<Value> {
  return z.preprocess((given) => spelledAs(values, given), oneOf(...values));
}

export const flag = z.preprocess(
  (given) => spelledAs(['true', 'false'], given),
  z.stringbool({ truthy: ['true'], falsy: ['false'], error: 'must be one of true, false' }),
);

export const httpUrl = text.refine((value) => {
  const url = URL.parse(value);
  return url !== null && /^https?:$/.test(url.protocol) && url.username === '' && url.password === '';
}, 'must be an http or https URL with no user name or password in it');

export const baseUrl = httpUrl
  .refine((value) => !/[?#]/.test(value), 'must have no query string')
  .transform((value) => value.replace(/\/+$/, ''));

/** `none` lets one destination pass by the proxy of the rest. */
export const proxyUrl = text.refine(
  (value) => value === 'none' || /^https?:$/.test(URL.parse(value)?.protocol ?? ''),
  'must be an http or https URL, or none',
);

const ADDRESS = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d{1,5})$/i;

export const address = text
  .refine((value) => Number(ADDRESS.exec(value)?.[3]) <= 65_535, 'must be HOST:PORT, such as 127.0.0.1:8080')
  .transform((value) => {
    const [, ipv6, host = '', port] = ADDRESS.exec(value) ?? [];
    return { host: ipv6 ?? host, port: Number(port) };
  });

export function decimal(min: number, max: number): z.ZodType<number> {
  const expected = `must be a number from ${min} to ${max}`;
  return z
    .preprocess(numberAsText, z.string(expected).regex(/^\d+(\.\d+)?$/, expected))
    .transform(Number)
    .refine((value) => value >= min && value <= max, expected);
}

/** A heading with nothing under it is the same as no heading. */
export function section<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess(
    (value) => (value === undefined || value === null || value === '' ? {} : value),
    schema,
  );
}

export function namedSection<T>(name: z.ZodType<string>, schema: z.ZodType<T>): z.ZodType<Map<string, T>> {
  return section(z.record(name, schema)).transform((entries) => new Map(Object.entries(entries)));
}

/** What every platform and supplier may set. */
export const destinationSettings = {
  timeout: timerMs.prefault('10s'),
  concurrency: wholeNumber(1, 10_000).optional(),
  ratePerSecond: decimal(0.001, 1_000_000).optional(),
  proxy: proxyUrl.optional(),
};

/** Joins the schemas of a table of types into one that is chosen by `type`. */
export function byType<Schema extends z.ZodObject>(
  types: Record<string, { settings: Schema }>,
): z.ZodType<z.output<Schema>> {
  const schemas = Object.values(types).map(({ settings }) => settings) as [Schema, ...Schema[]];
  const expected = `must be one of ${Object.keys(types).join(', ')}`;
  const union = z.discriminatedUnion('type', schemas, {
    error: ({ code }: { code: string }) => (code === 'invalid_union' ? expected : undefined),
  });
  const withPlainType = (given: unknown): unknown =>
    typeof given === 'object' && given !== null && 'type' in given
      ? { ...given, type: spelledAs(Object.keys(types), given.type) }
      : given;
  return z.preprocess(withPlainType, union) as z.ZodType as z.ZodType<z.output<Schema>>;
}
