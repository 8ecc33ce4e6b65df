import type { IncomingHttpHeaders } from 'node:http';
import { parse as parseQuery } from 'node:querystring';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Registry } from 'prom-client';
import type { Config } from '../config/schema.js';
import { InputError, validate } from '../input/input-error.js';
import type { Logger } from '../logging/logger.js';
import { hasBearerToken, jsonReply, problem, readJson, UNAUTHORIZED, type Reply } from '../wire/inbound.js';
import type { AdminParts, Caller, Endpoint } from './api/endpoint.js';
import { messageEndpoints } from './api/message-endpoints.js';
import { openApiDocument } from './api/openapi.js';
import { orderEndpoints } from './api/order-endpoints.js';
import { serviceEndpoints } from './api/service-endpoints.js';
import { addConsoleFiles } from './console-files.js';
import { createServer, NOT_FOUND, send, toInbound } from './server.js';

const MAX_BODY_BYTES = 1024 * 1024;

/** No cookie is ever used, so another site cannot act in an operator's name; these keep it from framing or feeding the page. */
const SECURITY_HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
};

interface Parts extends Omit<AdminParts, 'config'> {
  config: () => Config;
  log: Logger;
  readMetrics: () => Promise<Registry[]>;
  publicUrl: () => string;
}

/** The port for operators. */
export function createAdminServer(parts: Parts): FastifyInstance {
  const { config, log, jobs } = parts;
  const server = createServer(log, MAX_BODY_BYTES);
  server.addHook('onRequest', (_, reply, done) => {
    reply.headers(SECURITY_HEADERS);
    done();
  });
  addConsoleFiles(server);

  const guarded = (
    method: Endpoint['method'],
    url: string,
    answer: (request: FastifyRequest, caller: Caller) => Reply | Promise<Reply>,
  ): void => {
    server.route({
      method,
      url,
      async handler(request, reply) {
        const caller = callerOf(request.headers, config());
        if (!caller) return send(reply, UNAUTHORIZED);
        if (method !== 'GET' && caller.access !== 'full')
          return send(reply, problem(403, `operator ${caller.name} may only read`));
        return send(reply, await answer(request, caller));
      },
    });
  };

  // The paths never change, but a reload changes what their schemas and handlers go by.
  let table = { config: config(), endpoints: endpointsOf({ ...parts, config: config() }) };
  const endpoints = (): Endpoint[] => {
    if (table.config !== config())
      table = { config: config(), endpoints: endpointsOf({ ...parts, config: config() }) };
    return table.endpoints;
  };
  for (const [index, { method, path }] of endpoints().entries()) {
    guarded(method, path.replace(/\{(\w+)\}/g, ':$1'), async (request, caller) => {
      const endpoint = endpoints()[index] as Endpoint;
      const output = await endpoint.handle(inputOf(endpoint, request), {
        caller,
        params: request.params as Record<string, string>,
      });
      if (method !== 'GET') log.info({ operator: caller.name, path }, 'an operator acted');
      return { ...jsonReply(200, {}), body: JSON.stringify(output) };
    });
  }

  guarded('GET', '/api/openapi.json', () => jsonReply(200, openApiDocument(endpoints(), parts.publicUrl())));
  guarded('GET', '/metrics', async () => {
    const registry = Registry.merge(await parts.readMetrics());
    return { status: 200, headers: { 'content-type': registry.contentType }, body: await registry.metrics() };
  });
  guarded('POST', '/api/jobs/:name/run', () =>
    problem(404, `there is no such job; the jobs are ${[...jobs.jobs.keys()].join(', ')}`),
  );
  for (const method of ['GET', 'POST'] as const) guarded(method, '/api/*', () => NOT_FOUND);
  return server;
}

function endpointsOf(parts: AdminParts): Endpoint[] {
  return [...orderEndpoints(parts), ...messageEndpoints(parts), ...serviceEndpoints(parts)];
}

function callerOf(headers: IncomingHttpHeaders, { admin }: Config): Caller | undefined {
  if (!admin) return undefined;
  if (hasBearerToken(headers, admin.token)) return { name: 'admin', access: 'full' };
  const [name, operator] = [...admin.operators].find(([, { token }]) => hasBearerToken(headers, token)) ?? [];
  return name === undefined || !operator ? undefined : { name, access: operator.access };
}

function inputOf({ method, input }: Endpoint, request: FastifyRequest): unknown {
  const inbound = toInbound(request);
  if (method === 'GET')
    return validate(input, { ...parseQuery(inbound.queryString, '&', '=', { maxKeys: 0 }) }, 'the query');
  // Ignoring `?dryRun=true` would act for real.
  if (inbound.queryString !== '')
    throw new InputError('parameters go in the body, as JSON, not in the query string');
  return validate(input, inbound.body.length > 0 ? readJson(inbound) : {}, 'the body');
}
