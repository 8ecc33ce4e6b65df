import { createHash, createHmac, hash } from 'node:crypto';
import { stringify } from 'lossless-json';
import { encodeIn } from '../../../lib/http/charsets.js';
import { formatForm } from '../../../lib/http/forms.js';
import type { Signing } from '../../../lib/http/signatures.js';
import { asText } from './documents.js';
import type { Description, WrittenSignRule } from './schema.js';
import { fill } from './template.js';

const DEFAULTS = {
  text: '',
  digest: 'md5',
  case: 'lower',
  output: 'hex',
  pair: '{name}={value}',
  join: '&',
  keepEmpty: false,
  except: [],
} satisfies WrittenSignRule;

export type SignRule = Required<Omit<WrittenSignRule, 'field' | 'header'>> & WrittenSignRule;

const BODY_DIGESTS = new Map(
  ['Md5', 'Sha1', 'Sha256', 'Sha512', 'Sm3'].map((name) => [`body${name}`, name.toLowerCase()]),
);

export const OF_BODY = ['body', ...BODY_DIGESTS.keys()];
/** A field of the same name comes first: many vendors have one called `method`. */
export const REQUEST_LINE = ['method', 'path'];
/** What the text of a rule may name beside fields, headers and values. */
export const WHOLE_MESSAGE = ['sorted', 'sortedJson', ...OF_BODY];
export const IN_A_PAIR = ['name', 'value', 'encodedValue'];

/** A request or a notification, as far as a signature may cover it. */
export interface Signable {
  fields: Record<string, unknown>;
  body: string;
  /** The body as it travels. A request with a query string has none. */
  bytes: Uint8Array | string;
  /** For any other name in the rule's text. */
  valueOf(name: string): string;
}

export function signRuleOf(
  { sign: general }: Description,
  own: WrittenSignRule | null | undefined,
): SignRule | undefined {
  if (own === null || (own ?? general) === undefined) return undefined;
  const { field, header } = (own?.field ?? own?.header) ? own : (general ?? {});
  return { ...DEFAULTS, ...general, ...own, field, header };
}

export function signingOf(rule: SignRule, message: Signable, charset: string): Signing {
  const signed = Object.entries(message.fields)
    .filter(([name]) => name !== rule.field && !rule.except.includes(name))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const valueOf = (name: string): string => {
    if (name === 'sorted') return joined(signed, rule, charset);
    if (name === 'sortedJson') return stringify(Object.fromEntries(signed)) ?? '';
    const algorithm = BODY_DIGESTS.get(name);
    if (algorithm) return hash(algorithm, message.bytes);
    return name === 'body' ? message.body : message.valueOf(name);
  };
  return {
    text: (secret) => fill(rule.text, (name) => (name === 'secret' ? secret : valueOf(name))),
    digest(text, secret) {
      const [, isHmac, algorithm = ''] = /^(hmac-)?(.*)/.exec(rule.digest) ?? [];
      const hasher = isHmac ? createHmac(algorithm, secret) : createHash(algorithm);
      const digest = hasher.update(encodeIn(text, charset)).digest(rule.output);
      return rule.case === 'upper' && rule.output === 'hex' ? digest.toUpperCase() : digest;
    },
  };
}

function joined(fields: [string, unknown][], { pair, join, keepEmpty }: SignRule, charset: string): string {
  return fields
    .map(([name, value]) => ({ name, value: asText(value) ?? '' }))
    .filter(({ value }) => keepEmpty || value !== '')
    .map(({ name, value }) =>
      fill(pair, (part) => {
        if (part === 'encodedValue') return formatForm({ '': value }, charset).slice(1);
        return part === 'name' ? name : value;
      }),
    )
    .join(join);
}
