import { STATUS_CODES, type IncomingHttpHeaders } from 'node:http';
import { stringify } from 'lossless-json';
import { InputError } from '../errors.js';
import { decodeText, numberAsText } from '../input/fields.js';
import { parseJson } from '../input/json.js';
import type { PathDocs } from './path-docs.js';
import { isSameSecret } from './signatures.js';

const MAX_PARAMETERS = 200;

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
  /** May end in `*`. */
  path: string;
  /** For a path that budan defines. A vendor's protocol is described by the vendor. */
  docs?: Omit<PathDocs, 'method' | 'path'> & { wildcard?: string };
  /** An `InputError` that escapes is answered with a 400. */
  handle(request: InboundRequest): Promise<Reply>;
}

export type FormFields = Record<string, string>;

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
    problem: status < 500 && status !== 404 ? detail : undefined,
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

export function readJson({ body }: InboundRequest): unknown {
  return parseJson(decodeText(body, 'the body'));
}

/** The parameters of the query string and of a form or JSON body, as the text that was signed. */
export function readParameters(request: InboundRequest): FormFields {
  const pairs = [...new URLSearchParams(request.queryString), ...bodyPairs(request)];
  if (pairs.length > MAX_PARAMETERS) throw new InputError(`there are more than ${MAX_PARAMETERS} parameters`);
  const parameters = new Map<string, string>();
  for (const [name, value] of pairs) {
    if ((parameters.get(name) ?? value) !== value)
      throw new InputError(`${name.slice(0, 64)} is given twice`);
    parameters.set(name, value);
  }
  return Object.fromEntries(parameters);
}

function bodyPairs(request: InboundRequest): Iterable<[string, string]> {
  if (request.body.length === 0) return [];
  if (!/json/i.test(request.headers['content-type'] ?? ''))
    return new URLSearchParams(decodeText(request.body, 'the body'));

  const document = numberAsText(readJson(request));
  if (typeof document !== 'object' || document === null || Array.isArray(document)) {
    throw new InputError('the body must be a JSON object');
  }
  return Object.entries(document).map(([name, value]: [string, unknown]) => [
    name,
    typeof value === 'string' ? value : value === null ? '' : (stringify(value) ?? ''),
  ]);
}
