import { wildcardOf, type HttpHandler, type Reply } from '../../lib/http/inbound.js';

/** What a vendor answers, as its API page shows it. An object is sent as JSON. */
export interface SampleAnswer {
  status?: number;
  headers?: Record<string, string>;
  body: string | object;
}

/** A request that a vendor makes to budan. `path` follows `/platforms/NAME` or `/suppliers/NAME`, and may have a query string. */
export interface SampleRequest {
  method?: 'GET' | 'POST';
  path: string;
  headers?: Record<string, string>;
  body?: string;
}

export async function deliverSample(
  handlers: HttpHandler[],
  { method = 'POST', path: target, headers = {}, body = '' }: SampleRequest,
): Promise<Reply> {
  const [path = '', queryString = ''] = target.split(/\?(.*)/s);
  const handler = handlers.find((candidate) => wildcardOf(candidate, method, path) !== undefined);
  if (!handler) throw new Error(`nothing serves ${method} ${path}`);
  return handler.handle({
    headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
    wildcard: wildcardOf(handler, method, path) ?? '',
    queryString,
    body: Buffer.from(body),
  });
}

/** What a stranger could make of a request: it names another number, has the old signature, and has no header with a secret. */
export function forged(sample: SampleRequest, number: string, secrets: string[]): SampleRequest {
  const other = number.slice(0, -1) + (number.endsWith('7') ? '8' : '7');
  const { path, body = '', headers = {} } = sample;
  return {
    ...sample,
    path: path.replaceAll(number, other),
    body: body.replaceAll(number, other),
    headers: Object.fromEntries(
      Object.entries(headers).filter(
        ([, value]) => !secrets.some((secret) => secret !== '' && value.includes(secret)),
      ),
    ),
  };
}
