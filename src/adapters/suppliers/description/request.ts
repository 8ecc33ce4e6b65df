// Makes the HTTP request that a description asks for. Each value is encoded for the place where it stands.
import { isNumber, LosslessNumber, stringify } from 'lossless-json';
import { decodeIn, encodeIn } from '../../../lib/http/charsets.js';
import { formatForm } from '../../../lib/http/forms.js';
import { sign } from '../../../lib/http/signatures.js';
import type { OutboundRequest } from '../../http-client/outbound.js';
import { UnsendableError } from './unsendable.js';
import { asText } from './documents.js';
import type { Description, RequestDescription } from './schema.js';
import { signingOf, signRuleOf } from './sign-rule.js';
import { fill, namesIn, type FieldTemplate } from './template.js';
import { valuesFor, type Topic } from './values.js';

const CONTENT_TYPES = { form: 'application/x-www-form-urlencoded', json: 'application/json' };

type Fields = Record<string, unknown>;
type ValueOf = (name: string) => string;

/** Throws `UnsendableError` if the order lacks a value, or has one that cannot stand where it must. */
export function requestOf(
  description: Description,
  call: RequestDescription,
  topic: Topic = {},
): OutboundRequest {
  const { baseUrl, charset, secret: [secret] = [''] } = description;
  const valueOf = writableIn(charset, valuesFor(description, topic));
  const fields = filled({ ...description.fields, ...call.fields }, '', call.numbers, valueOf) as Fields;
  const headers = filledHeaders({ ...description.headers, ...call.headers }, valueOf);
  const encoded = (): string => encode(fields, call, charset);

  const url = baseUrl + filledPath(call.path, valueOf);
  const isInUrl = call.encoding === 'query';
  const method = call.method ?? (isInUrl ? 'GET' : 'POST');

  const rule = signRuleOf(description, call.sign);
  let signed: OutboundRequest['signed'];
  if (rule) {
    const named = (name: string): string => {
      if (Object.hasOwn(fields, name)) return asText(fields[name]) ?? '';
      if (name === 'method') return method;
      return name === 'path' ? new URL(url).pathname : (headers[headerNamed(name) ?? ''] ?? valueOf(name));
    };
    const body = encoded();
    const bytes = isInUrl ? '' : encodeIn(body, charset);
    const signing = signingOf(rule, { fields, body, bytes, valueOf: named }, charset);
    signed = sign(signing, secret);
    if (rule.field) fields[rule.field] = signed.signature;
    if (rule.header) headers[rule.header.toLowerCase()] = signed.signature;
  }

  if (call.encoding === 'query') {
    const query = encoded() && (url.includes('?') ? '&' : '?') + encoded();
    return { method, url: url + query, headers, charset, signed };
  }
  headers['content-type'] ??= `${CONTENT_TYPES[call.encoding]}; charset=${charset}`;
  return { method, url, headers, body: encodeIn(encoded(), charset), charset, signed };
}

/** The names that a call puts into its request. */
export function namesSentBy({ fields, headers }: Description, call: RequestDescription): string[] {
  return namesIn([call.path, { ...fields, ...call.fields }, { ...headers, ...call.headers }]);
}

/** `{header.X-Time}` names the header `x-time`. */
export function headerNamed(name: string): string | undefined {
  return /^header\.(.+)/.exec(name)?.[1]?.toLowerCase();
}

/** A character that the set lacks would go out as "?", and so name another account. */
function writableIn(charset: string, valueOf: ValueOf): ValueOf {
  return (name) => {
    const value = valueOf(name);
    if (decodeIn(encodeIn(value, charset), charset) === value) return value;
    throw new UnsendableError(`${name} cannot be written in ${charset}`);
  };
}

function filled(template: FieldTemplate, path: string, numbers: string[], valueOf: ValueOf): unknown {
  if (Array.isArray(template)) return template.map((item) => filled(item, path, numbers, valueOf));
  if (typeof template === 'object')
    return Object.fromEntries(
      Object.entries(template).map(([name, member]) => [
        name,
        filled(member, path ? `${path}.${name}` : name, numbers, valueOf),
      ]),
    );
  const text = fill(template, valueOf);
  if (!numbers.includes(path)) return text;
  if (!isNumber(text)) throw new UnsendableError(`${path} must be a number`);
  return new LosslessNumber(text);
}

function filledHeaders(templates: Record<string, string>, valueOf: ValueOf): Record<string, string> {
  return Object.fromEntries(
    Object.entries(templates).map(([name, template]) => {
      const value = fill(template, valueOf);
      if (/[^ -~]/.test(value)) throw new UnsendableError(`the header ${name} must be printable ASCII`);
      return [name.toLowerCase(), value];
    }),
  );
}

function filledPath(template: string, valueOf: ValueOf): string {
  return fill(template, (name) => {
    // No encoding keeps these from leading to another path.
    if (/^\.\.?$/.test(valueOf(name))) throw new UnsendableError(`${name} cannot stand in a path`);
    return encodeURIComponent(valueOf(name));
  });
}

function encode(fields: Fields, { encoding }: RequestDescription, charset: string): string {
  if (encoding === 'json') return stringify(fields) ?? '';
  const pairs = Object.entries(fields).map(([name, value]) => [name, asText(value) ?? ''] as const);
  return formatForm(Object.fromEntries(pairs), charset);
}
