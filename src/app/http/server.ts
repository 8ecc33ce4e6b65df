import Fastify, {
  type FastifyError,
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
} from 'fastify';
import type { Config } from '../../adapters/settings/schema.js';
import { DatabaseUnavailableError } from '../../engine/records/database-errors.js';
import { messageOf } from '../../lib/errors.js';
import { problem, type InboundRequest, type Reply } from '../../lib/http/inbound.js';
import type { PathDocs } from '../../lib/http/path-docs.js';
import type { Logger } from '../../lib/logging/logger.js';
import { ExpectedError, NotFoundError, RefusedError } from '../../lib/reasons/errors.js';
import { describeReason, type Reason } from '../../lib/reasons/reason.js';
import { mendContentTypes } from './content-type.js';
import { endSlowBodies } from './slow-bodies.js';

const REQUEST_TIMEOUT_MS = 10_000;
/** How often Node looks for requests that are overdue. Its default is 30 s. */
const CHECK_EVERY_MS = 1000;
/** Longer than any answer to a platform takes. */
const CLOSE_GRACE_MS = 1000;
const NO_BODY = new Uint8Array();

export const NOT_FOUND = problemOf(404, { code: 'no-such-path' });

export interface PublicEndpoint extends PathDocs {
  handle(request: FastifyRequest, reply: FastifyReply): Reply | Promise<Reply>;
}

/** A server that hands bodies over as bytes, since signatures and long numbers need them as they came. */
export function createServer(
  log: Logger,
  maxBodyBytes: number,
  requestTimeoutMs = REQUEST_TIMEOUT_MS,
): FastifyInstance {
  const server = Fastify({
    bodyLimit: maxBodyBytes,
    requestTimeout: requestTimeoutMs,
    // Node's default for headers is 60 s, and it gives a body no less than it gives them.
    http: { headersTimeout: REQUEST_TIMEOUT_MS, connectionsCheckingInterval: CHECK_EVERY_MS },
    // Pinduoduo may order by GET, and a HEAD must not.
    exposeHeadRoutes: false,
    // An order that arrives while we stop is still stored, and is answered in its platform's own terms.
    return503OnClosing: false,
    routerOptions: { maxParamLength: 2048, ignoreTrailingSlash: true },
    frameworkErrors: (error, _, reply) =>
      void send(
        reply.header('connection', 'close'),
        problemOf(400, { code: 'bad-request', cause: error.message }),
      ),
  });
  if (requestTimeoutMs > REQUEST_TIMEOUT_MS) endSlowBodies(server, REQUEST_TIMEOUT_MS);
  mendContentTypes(server);
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body));
  server.setNotFoundHandler((_, reply) => send(reply, NOT_FOUND));
  server.setErrorHandler((error: unknown, _, reply) => {
    if (error instanceof ExpectedError) return send(reply, replyTo(error));
    if (error instanceof DatabaseUnavailableError)
      return send(reply, problemOf(503, { code: 'database-unavailable' }));
    const { statusCode = 500, message } = error as FastifyError;
    if (statusCode === 413)
      return send(reply, problemOf(413, { code: 'body-too-large', bytes: maxBodyBytes }));
    if (statusCode < 500) return send(reply, problemOf(statusCode, { code: 'bad-request', cause: message }));
    log.error({ err: error }, 'a request failed');
    return send(reply, problemOf(500, { code: 'request-failed' }));
  });
  return server;
}

export function problemOf(status: number, reason: Reason): Reply {
  return problem(status, describeReason(reason), { detailCode: reason });
}

function replyTo(error: ExpectedError): Reply {
  const status = error instanceof NotFoundError ? 404 : error instanceof RefusedError ? 409 : 400;
  return problem(status, error.message, { detailCode: error.reason });
}

export function toInbound({ headers, url, body }: FastifyRequest, wildcard = ''): InboundRequest {
  const queryStart = url.indexOf('?');
  const queryString = queryStart < 0 ? '' : url.slice(queryStart + 1);
  return { headers, wildcard, queryString, body: (body as Uint8Array | undefined) ?? NO_BODY };
}

export function send(reply: FastifyReply, { status, headers, body }: Reply): FastifyReply {
  return reply.code(status).headers(headers).send(body);
}

export class Listener {
  private constructor(
    private readonly server: FastifyInstance,
    readonly url: string,
  ) {}

  static async open(
    server: FastifyInstance,
    { host, port }: { host: string; port: number },
  ): Promise<Listener> {
    try {
      return new Listener(server, await server.listen({ host, port }));
    } catch (error) {
      throw new Error(`cannot listen on ${host}:${port}: ${messageOf(error)}`);
    }
  }

  /** Answers what has been asked, and does not wait for clients that merely keep their connection. */
  async close(): Promise<void> {
    const timer = setTimeout(() => this.server.server.closeAllConnections(), CLOSE_GRACE_MS);
    await this.server.close();
    clearTimeout(timer);
  }
}

/** Makes something now, and again after each reload. */
export function perConfig<Made>(services: { config: Config }, make: () => Made): () => Made {
  let latest = { config: services.config, made: make() };
  return () => {
    if (latest.config !== services.config) latest = { config: services.config, made: make() };
    return latest.made;
  };
}
