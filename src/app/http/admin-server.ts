import type { IncomingHttpHeaders } from 'node:http';
import { parse as parseQuery } from 'node:querystring';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Registry } from 'prom-client';
import type { Config } from '../../adapters/settings/schema.js';
import { hasBearerToken, jsonReply, readJson, UNAUTHORIZED, type Reply } from '../../lib/http/inbound.js';
import { validate } from '../../lib/input/validate.js';
import { InputError } from '../../lib/reasons/errors.js';
import { readGauges } from '../../services/monitoring/gauges.js';
import type { Metrics } from '../../services/monitoring/metrics.js';
import { booksEndpoints } from './api/books-endpoints.js';
import { cardEndpoints } from './api/card-endpoints.js';
import { discrepancyEndpoints } from './api/discrepancy-endpoints.js';
import type { AdminParts, Caller, Endpoint } from './api/endpoint.js';
import { messageEndpoints } from './api/message-endpoints.js';
import { openApiDocument } from './api/openapi.js';
import { orderEndpoints } from './api/order-endpoints.js';
import { reportEndpoints } from './api/report-endpoints.js';
import { serviceEndpoints } from './api/service-endpoints.js';
import { addConsoleFiles } from './console-files.js';
import { receiveFile, sendFile, withScratchFile } from './files.js';
import { publicPaths } from './public-server.js';
import { createServer, NOT_FOUND, perConfig, problemOf, send, toInbound } from './server.js';

const MAX_BODY_BYTES = 1024 * 1024;
const UPLOAD_WITHIN_MS = 600_000;

/** No cookie is ever used, so another site cannot act in an operator's name; these keep it from framing or feeding the page. */
const SECURITY_HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
};

interface Parts extends AdminParts {
  metrics: Metrics;
  publicUrl: () => string;
}

/** Undefined if it has sent the reply itself. */
type Answer = (
  request: FastifyRequest,
  caller: Caller,
  reply: FastifyReply,
) => Reply | Promise<Reply | undefined>;

/** The port for operators. */
export function createAdminServer(parts: Parts): FastifyInstance {
  const { services, jobs, metrics } = parts;
  const { log, destinations } = services.runtime;
  const server = createServer(log, MAX_BODY_BYTES, UPLOAD_WITHIN_MS);
  server.addHook('onRequest', (_, reply, done) => {
    reply.headers(SECURITY_HEADERS);
    done();
  });
  addConsoleFiles(server);

  const guarded = (method: Endpoint['method'], url: string, answer: Answer, scope = server): void => {
    scope.route({
      method,
      url,
      async handler(request, reply) {
        const caller = callerOf(request.headers, services.config);
        if (!caller) return send(reply, UNAUTHORIZED);
        if (method !== 'GET' && caller.access !== 'full')
          return send(reply, problemOf(403, { code: 'read-only', name: caller.name }));
        const answered = await answer(request, caller, reply);
        return answered ? send(reply, answered) : reply;
      },
    });
  };

  // The paths never change, but a reload changes what their schemas and handlers go by.
  const endpoints = perConfig(services, () =>
    [
      orderEndpoints,
      cardEndpoints,
      messageEndpoints,
      serviceEndpoints,
      booksEndpoints,
      reportEndpoints,
      discrepancyEndpoints,
    ].flatMap((endpointsOf) => endpointsOf(parts)),
  );
  for (const [index, { method, path, file }] of endpoints().entries()) {
    const respond: Answer = async (request, caller, reply) => {
      const endpoint = endpoints()[index] as Endpoint;
      const input = inputOf(endpoint, request);
      const handle = async (filePath: string): Promise<Reply | undefined> => {
        if (file === 'upload') await receiveFile(request, filePath);
        const output = await endpoint.handle(input, {
          caller,
          params: request.params as Record<string, string>,
          filePath,
        });
        if (method !== 'GET') log.info({ operator: caller.name, path }, 'an operator acted');
        if (file !== 'download') return { ...jsonReply(200, {}), body: JSON.stringify(output) };
        await sendFile(reply, filePath, String(output));
        return undefined;
      };
      return file ? withScratchFile(handle) : handle('');
    };
    void server.register((scope, _, done) => {
      // An upload is left unread until its sender is known.
      if (file === 'upload') {
        scope.removeAllContentTypeParsers();
        scope.addContentTypeParser('*', (_, __, parsed) => parsed(null));
      }
      guarded(method, path.replace(/\{(\w+)\}/g, ':$1'), respond, scope);
      done();
    });
  }

  guarded('GET', '/api/openapi.json', () =>
    jsonReply(200, openApiDocument(endpoints(), publicPaths(services, metrics), parts.publicUrl())),
  );
  guarded('GET', '/metrics', async () => {
    const gauges = await readGauges(services, { destinations, tasks: services.setup().pool.tasks });
    const registry = Registry.merge([metrics.registry, gauges]);
    return { status: 200, headers: { 'content-type': registry.contentType }, body: await registry.metrics() };
  });
  guarded('POST', '/api/jobs/:name/run', () =>
    problemOf(404, { code: 'no-such-job', jobs: [...jobs.jobs.keys()].join(', ') }),
  );
  for (const method of ['GET', 'POST'] as const) guarded(method, '/api/*', () => NOT_FOUND);
  return server;
}

function callerOf(headers: IncomingHttpHeaders, { admin }: Config): Caller | undefined {
  if (!admin) return undefined;
  if (hasBearerToken(headers, admin.token)) return { name: 'admin', access: 'full' };
  const [name, operator] = [...admin.operators].find(([, { token }]) => hasBearerToken(headers, token)) ?? [];
  return name === undefined || !operator ? undefined : { name, access: operator.access };
}

function inputOf({ method, input, file }: Endpoint, request: FastifyRequest): unknown {
  const inbound = toInbound(request);
  if (method === 'GET' || file)
    return validate(input, { ...parseQuery(inbound.queryString, '&', '=', { maxKeys: 0 }) }, 'the query');
  // Ignoring `?dryRun=true` would act for real.
  if (inbound.queryString !== '') throw new InputError({ code: 'query-for-body' });
  return validate(input, inbound.body.length > 0 ? readJson(inbound) : {}, 'the body');
}
