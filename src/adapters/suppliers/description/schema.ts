// The form of a supplier's description. `problems.ts` has what can be wrong between its parts.
import { z } from 'zod';
import { charsetNamed, UTF_8 } from '../../../lib/http/charsets.js';
import { oneOrMany } from '../../../lib/input/fields.js';
import { baseUrl, flag, keyword, secretList, section, text } from '../../../lib/input/setting-fields.js';
import { FORMATS } from './documents.js';
import { ERROR_READINGS, type Reading } from './readings.js';
import type { FieldTemplate } from './template.js';

export const DIGESTS = [
  ...(['md5', 'sha1', 'sha256', 'sha512', 'sm3'] as const),
  ...(['hmac-md5', 'hmac-sha1', 'hmac-sha256', 'hmac-sha512', 'hmac-sm3'] as const),
];

/** Unquoted, `{account}` is a map to YAML. */
const UNQUOTED = "must be in quotes if it begins with a brace, as in '{account}'";

const template = z.string({ error: ({ input }) => (input === undefined ? 'is required' : UNQUOTED) });

const fieldTemplate: z.ZodType<FieldTemplate> = z.lazy(() =>
  z.union([z.string(), z.array(fieldTemplate), z.record(z.string(), fieldTemplate)], UNQUOTED),
);
const fields = section(z.record(z.string(), fieldTemplate));

const headerName = z.string().regex(/^[\w-]+$/, 'must be the name of a header');
const headers = section(z.record(headerName, template));
const paths = oneOrMany(text).optional();

const signRule = z
  .strictObject({
    field: text,
    header: headerName,
    text: template,
    digest: keyword(...DIGESTS),
    case: keyword('lower', 'upper'),
    output: keyword('hex', 'base64'),
    pair: template,
    join: z.string('must be text'),
    keepEmpty: flag,
    except: oneOrMany(text),
  })
  .partial();
export type WrittenSignRule = z.output<typeof signRule>;

/** A call's own rule changes the general one, or switches it off. */
const ownSignRule = z.preprocess((value) => (value === 'none' ? null : value), signRule.nullish());

const condition = z.union(
  [oneOrMany(z.string()), z.strictObject({ contains: oneOrMany(text) })],
  'must be a value, a list of values or { contains: TEXT }',
);
export type Condition = z.output<typeof condition>;

const conditions = z
  .record(z.string(), condition)
  .refine((when) => Object.keys(when).length > 0, 'must name a field, or it would hold for every error too');
export type Conditions = z.output<typeof conditions>;

export interface AnswerRule {
  when: Conditions;
  is: Reading;
  message?: string;
}

function answerRules(...readings: Reading[]): z.ZodType<AnswerRule[]> {
  return oneOrMany(z.strictObject({ when: conditions, is: keyword(...readings), message: text.optional() }));
}

const request = z.strictObject({
  path: template.regex(/^\/[^#\s]*$/, 'must begin with "/", and have no "#" or space'),
  encoding: keyword('form', 'json', 'query'),
  method: keyword('POST', 'PUT').optional(),
  fields,
  numbers: oneOrMany(text).default([]),
  headers,
  sign: ownSignRule,
});
export type RequestDescription = z.output<typeof request>;

const orderCall = request.extend({
  requestId: text.optional(),
  supplierOrderId: paths,
  costYuan: paths,
  costFen: paths,
  message: paths,
  cards: z
    .strictObject({ list: text, secret: text, number: text.optional(), expiresAt: text.optional() })
    .optional(),
});
export type OrderCallDescription = z.output<typeof orderCall> & { answers: AnswerRule[] };

const balance = request.extend({ when: conditions.optional(), balanceYuan: paths, balanceFen: paths });
export type BalanceDescription = z.output<typeof balance>;

const list = request.extend({
  paged: flag.default(true),
  when: conditions,
  /** For a vendor that answers an empty page with an error. */
  empty: conditions.optional(),
  rows: text,
  pageCount: text.optional(),
  rowCount: text.optional(),
  // The rest are paths within a row.
  requestId: text,
  supplierOrderId: paths,
  costYuan: paths,
  costFen: paths,
  time: text.optional(),
  results: oneOrMany(z.strictObject({ when: conditions, is: keyword('charged', 'failed', 'pending') })),
});
export type ListDescription = z.output<typeof list>;

const notification = z.strictObject({
  requestId: text,
  reply: z.string('must be text; put JSON in quotes, as in \'{"code":0}\''),
  format: keyword('xml').optional(),
  /** For `{path}`. A proxy in front of budan may change it on the way. */
  path: text.optional(),
  sign: ownSignRule,
  answers: answerRules('charged', 'pending', 'try-another', 'final').default([]),
});
export type NotificationDescription = z.output<typeof notification>;

export const description = z.strictObject({
  baseUrl,
  secret: secretList().optional(),
  secrets: section(z.record(z.string().regex(/^[a-z]\w*$/i, 'must be named with letters and digits'), text)),
  charset: text
    .refine((name) => charsetNamed(name) !== undefined, 'must be a character set such as gbk')
    .default(UTF_8),
  format: keyword(...FORMATS).default('json'),
  fields,
  headers,
  sign: signRule.optional(),
  charge: orderCall.extend({ answers: answerRules('charged', ...ERROR_READINGS.charge) }),
  query: orderCall
    .extend({ answers: answerRules('charged', 'try-another', 'final', ...ERROR_READINGS.query) })
    .optional(),
  balance: balance.optional(),
  list: list.optional(),
  notification: notification.optional(),
});
export type Description = z.output<typeof description>;

export function givesCards({ charge, query }: Description): boolean {
  return (charge.cards ?? query?.cards) !== undefined;
}
