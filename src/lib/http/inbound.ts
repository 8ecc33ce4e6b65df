import { STATUS_CODES, type IncomingHttpHeaders } from 'node:http';
import { stringify } from 'lossless-json';
import { decodeText, numberAsText } from '../input/fields.js';
import { parseJson } from '../input/json.js';
import { InputError } from '../reasons/errors.js';
import { declaredCharset, decodeIn, requireCharset, UTF_8 } from './charsets.js';
import { parseForm } from './forms.js';
import type { PathDocs } from './path-docs.js';
import { isSameSecret } from './signatures.js';

const MAX_PARAMETERS = 200;
/** No form begins so, and senders give JSON all kinds of Content-Type. */
const JSON_OBJECT = /^\s*\{/;

export const FORM_HEADERS = { 'content-type': 'application/x-www-form-urlencoded; charset=utf-8' };
export const JSON_HEADERS = { 'content-type': 'application/json' };

export interface InboundRequest {
  headers: IncomingHttpHeaders;
  /** What the `*` of the route's path matched, decoded. */
  wildcard: string;
  queryString: string;
  body: Uint8Array;
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string;
  /** What was wrong with the request, for our own log. */
  problem?: string;
  /** For our own log, if the problem is a signature: the text that budan signed, without the secret. */
  signedText?: string;
}

export interface HttpHandler {
  methods: ('GET' | 'POST')[];
  /** May have one `*`. */
  path: string;
  /** For a path that budan defines. A vendor's protocol is described by the vendor. */
  docs?: Omit<PathDocs, 'method' | 'path'> & { wildcard?: string };
  /** An `InputError` that escapes is answered with a 400. */
  handle(request: InboundRequest): Promise<Reply>;
}

export type FormFields = Record<string, string>;

/** What the `*` of the handler's path stands for in this request; empty if it has none. Undefined if the handler does not serve it. */
export function wildcardOf(handler: HttpHandler, method: string, path: string): string | undefined {
  if (!handler.methods.some((allowed) => allowed === method)) return undefined;
  if (!handler.path.includes('*')) return path === handler.path ? '' : undefined;
  const [start = '', end = ''] = handler.path.split('*');
  const fits = path.length >= start.length + end.length && path.startsWith(start) && path.endsWith(end);
  return fits ? path.slice(start.length, path.length - end.length) : undefined;
}

export function jsonReply(status: number, body: object): Reply {
  return {
    status,
    headers: { 'content-type': 'application/json; charset=utf-8' },
    body: stringify(body) ?? '',
  };
}

export function textReply(status: number, body: string): Reply {
  return { status, headers: { 'content-type': 'text/plain; charset=utf-8' }, body };
}

/** An RFC 9457 problem document. */
export function problem(status: number, detail: string, extensions: object = {}): Reply {
  const headers: Record<string, string> = { 'content-type': 'application/problem+json; charset=utf-8' };
  if (status === 401) headers['www-authenticate'] = 'Bearer';
  if (status === 503) headers['retry-after'] = '1';
  const document = { type: 'about:blank', title: STATUS_CODES[status], status, detail, ...extensions };
  return {
    status,
    headers,
    body: JSON.stringify(document),
    problem: status < 500 ? detail : undefined,
  };
}

export const UNAUTHORIZED = problem(401, 'the bearer token is missing or wrong');

export function hasBearerToken(
  { authorization = '' }: IncomingHttpHeaders,
  tokens: readonly string[],
): boolean {
  const given = /^Bearer +(.+)$/i.exec(authorization)?.[1] ?? '';
  return tokens.some((token) => isSameSecret(given, token));
}

export function readJson(request: InboundRequest): unknown {
  return parseJson(readText(request));
}

/** The body, in the character set that it declares, or else in `charset`. */
export function readText(request: InboundRequest, charset = UTF_8): string {
  const used = charsetOf(request, charset);
  const text = used === UTF_8 ? decodeText(request.body, 'the body') : decodeIn(request.body, used);
  if (used !== UTF_8 && text.includes('\uFFFD'))
    throw new InputError(`the body is not ${used.toUpperCase()}`);
  return text;
}

/** Many serialisers write a field that has no value as null. */
export function withoutNulls(document: unknown): unknown {
  if (!isJsonObject(document) || !Object.values(document).includes(null)) return document;
  return Object.fromEntries(Object.entries(document).filter(([, value]) => value !== null));
}

/**
 * The parameters of the query string and of a form or JSON body, as the text that was signed.
 * `charset` is for a request that declares none.
 */
export function readParameters(request: InboundRequest, charset = UTF_8): FormFields {
  const used = charsetOf(request, charset);
  const pairs = [...parseForm(Buffer.from(request.queryString), used), ...bodyPairs(request, used)];
  if (pairs.length > MAX_PARAMETERS) throw new InputError(`there are more than ${MAX_PARAMETERS} parameters`);
  const parameters = new Map<string, string>();
  for (const [name, value] of pairs) {
    if ((parameters.get(name) ?? value) !== value)
      throw new InputError(`${name.slice(0, 64)} is given twice`);
    parameters.set(name, value);
  }
  return Object.fromEntries(parameters);
}

function charsetOf({ headers }: InboundRequest, otherwise: string): string {
  return declaredCharset(headers['content-type']) ?? requireCharset(otherwise);
}

function isJsonObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function bodyPairs(request: InboundRequest, charset: string): [string, string][] {
  if (request.body.length === 0) return [];
  const text = readText(request, charset);
  if (!JSON_OBJECT.test(text) && !/json/i.test(request.headers['content-type'] ?? ''))
    return parseForm(request.body, charset);

  const document = numberAsText(parseJson(text));
  if (!isJsonObject(document)) throw new InputError({ code: 'not-an-object' });
  return Object.entries(document).map(([name, value]: [string, unknown]) => [
    name,
    typeof value === 'string' ? value : value === null ? '' : (stringify(value) ?? ''),
  ]);
}
