import { createHash, createHmac } from 'node:crypto';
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

/** What the text of a rule may name beside fields, headers and values. */
export const WHOLE_MESSAGE = ['sorted', 'sortedJson', 'body'];
export const IN_A_PAIR = ['name', 'value', 'encodedValue'];

/** A request or a notification, as far as a signature may cover it. */
export interface Signable {
  fields: Record<string, unknown>;
  body: string;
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
    return name === 'body' ? message.body : message.valueOf(name);
  };
  return {
    text: (secret) => fill(rule.text, (name) => (name === 'secret' ? secret : valueOf(name))),
    digest(text, secret) {
      const [, isHmac, algorithm = ''] = /^(hmac-)?(.*)/.exec(rule.digest) ?? [];
      const hash = isHmac ? createHmac(algorithm, secret) : createHash(algorithm);
      const digest = hash.update(encodeIn(text, charset)).digest(rule.output);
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
