// A module runs only on the workers, so that it cannot hold up or end the thread that acknowledges orders.
// A request is carried there, and the module's reply back.
import type { IncomingHttpHeaders } from 'node:http';
import {
  readJson,
  readParameters,
  readText,
  type FormFields,
  type HttpHandler,
  type InboundRequest,
  type Reply,
} from '../../lib/http/inbound.js';
import { plainJson } from '../../lib/input/json.js';

const METHODS = ['GET', 'POST'] as const;

/** Calls a method of this supplier or platform on a worker. Rejects if the method throws, or takes too long. */
export type AskWorker = (method: string, ...args: unknown[]) => Promise<unknown>;

/** A request that a vendor made to budan. A reader throws if the body is not what it expects. */
export interface ModuleRequest {
  method: (typeof METHODS)[number];
  /** What follows `/platforms/NAME` or `/suppliers/NAME`. */
  path: string;
  /** By their names in lower case. */
  headers: IncomingHttpHeaders;
  queryString: string;
  body: Buffer;
  /** `charset` is for a request that declares none. */
  text(charset?: string): string;
  /** A number that JavaScript would round is given as text. */
  json(): unknown;
  /** Those of the query string and of a form or JSON body, each as the text that was sent. */
  parameters(charset?: string): FormFields;
}

export type PackedRequest = Pick<ModuleRequest, 'method' | 'path' | 'headers' | 'queryString'> & {
  base64: string;
};

/** Serves `path` by GET and by POST. */
export function moduleHandlers(
  path: string,
  handle: (packed: PackedRequest, request: InboundRequest) => Promise<Reply>,
): HttpHandler[] {
  return METHODS.map((method) => ({
    methods: [method],
    path,
    handle(request) {
      const { headers, queryString, body, wildcard } = request;
      const base64 = Buffer.from(body).toString('base64');
      return handle(
        { method, path: path.replace('*', () => wildcard), headers, queryString, base64 },
        request,
      );
    },
  }));
}

export function unpack({ base64, ...head }: PackedRequest): ModuleRequest {
  const request = { ...head, body: Buffer.from(base64, 'base64'), wildcard: '' };
  return {
    ...head,
    body: request.body,
    text: (charset) => readText(request, charset),
    json: () => plainJson(readJson(request)),
    parameters: (charset) => readParameters(request, charset),
  };
}
