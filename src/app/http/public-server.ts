import type { FastifyInstance } from 'fastify';
import { platformTypeOf } from '../../adapters/platforms/platform-types.js';
import type { Store } from '../../adapters/store/store.js';
import { supplierTypeOf } from '../../adapters/suppliers/supplier-types.js';
import { jsonReply, problem, wildcardOf, type HttpHandler, type Reply } from '../../lib/http/inbound.js';
import type { PathDocs } from '../../lib/http/path-docs.js';
import { maskPhoneNumbers } from '../../lib/logging/redaction.js';
import { InputError } from '../../lib/reasons/errors.js';
import { systemClock, within } from '../../lib/time/clock.js';
import type { Metrics } from '../../services/monitoring/metrics.js';
import type { Services } from '../../services/services.js';
import { appEndpoints } from './app-endpoints.js';
import { platformIntake } from './platform-intake.js';
import { askerOf } from './module-calls.js';
import { createServer, NOT_FOUND, perConfig, send, toInbound, type PublicEndpoint } from './server.js';

const MAX_BODY_BYTES = 64 * 1024;
/** Anybody can send a wrong path or signature, so it must not be a way to fill the log. */
const MAX_QUOTED_IN_LOG = 2000;
const READY_WITHIN_MS = 400;
const OK = jsonReply(200, { status: 'ok' });

/** By the partner's name. */
type Handlers = Map<string, HttpHandler[]>;

/** The port that platforms, suppliers and apps call. */
export function createPublicServer(services: Services, metrics: Metrics): FastifyInstance {
  const server = createServer(services.runtime.log, MAX_BODY_BYTES);
  for (const endpoint of fixedEndpoints(services)) {
    const { method, path: url } = endpoint;
    server.route({
      method,
      url,
      handler: async (request, reply) => send(reply, await endpoint.handle(request, reply)),
    });
  }
  mount(server, '/platforms', services, () => platformHandlers(services, metrics));
  mount(server, '/suppliers', services, () => supplierHandlers(services));
  return server;
}

/** What that port serves under the present configuration, as far as budan defines it. */
export function publicPaths(services: Services, metrics: Metrics): PathDocs[] {
  const mounted = (prefix: string, handlers: Handlers): PathDocs[] =>
    [...handlers.values()].flat().flatMap(({ methods, path, docs }) => {
      const template = `${prefix}/{name}${path.replace('*', `{${docs?.wildcard ?? ''}}`)}`;
      return docs ? methods.map((method) => ({ ...docs, method, path: template })) : [];
    });
  return [
    ...fixedEndpoints(services),
    ...mounted('/platforms', platformHandlers(services, metrics)),
    ...mounted('/suppliers', supplierHandlers(services)),
  ];
}

function fixedEndpoints(services: Services): PublicEndpoint[] {
  const probe = { method: 'GET', needsNoToken: true } as const;
  return [
    { ...probe, path: '/healthz', summary: 'Whether the process lives', handle: () => OK },
    {
      ...{ ...probe, path: '/readyz', summary: 'Whether the database answers' },
      answers: { 200: 'It does', 503: 'It does not' },
      handle: () => readiness(services.store),
    },
    ...appEndpoints(services),
  ];
}

async function readiness(store: Store): Promise<Reply> {
  const ping = store.now().then(Boolean, () => false);
  if (!(await within(systemClock, READY_WITHIN_MS, ping, () => false)))
    return problem(503, 'the database does not answer');
  return store.guard.trouble ? problem(503, store.guard.trouble.message) : OK;
}

/** Handlers are looked up on each request, so that a reloaded configuration takes effect. */
function mount(server: FastifyInstance, prefix: string, services: Services, create: () => Handlers): void {
  const handlers = perConfig(services, create);
  const logRefusal = (path: string, { problem: cause, signedText }: Reply): void => {
    if (cause)
      services.runtime.log.warn(
        { path, cause, signedText: signedText && forLog(signedText, services) },
        'turned a request down',
      );
  };
  for (const url of [`${prefix}/:name`, `${prefix}/:name/*`]) {
    server.all<{ Params: { name: string; '*'?: string } }>(url, async (request, reply) => {
      const { name, '*': rest = '' } = request.params;
      const candidates = handlers().get(name);
      const handler = candidates?.find(
        (candidate) => wildcardOf(candidate, request.method, `/${rest}`) !== undefined,
      );
      if (!handler) {
        // Most likely a partner was given a wrong URL, and its orders are being lost.
        const answer = { ...NOT_FOUND, problem: `nothing answers a ${request.method} at this path` };
        if (candidates) logRefusal(forLog(`${prefix}/${name}/${rest}`, services), answer);
        return send(reply, NOT_FOUND);
      }

      const answer = await handler
        .handle(toInbound(request, wildcardOf(handler, request.method, `/${rest}`)))
        .catch(asProblem);
      logRefusal(`${prefix}/${name}${handler.path}`, answer);
      return send(reply, answer);
    });
  }
}

/** Secrets go first: once one is cut short, or digits in it are masked, the logger no longer knows it. */
function forLog(text: string, { setup }: Services): string {
  return maskPhoneNumbers(setup().redactor.redact(text)).slice(0, MAX_QUOTED_IN_LOG).toWellFormed();
}

function asProblem(error: unknown): Reply {
  if (error instanceof InputError) return problem(400, error.message);
  throw error;
}

function platformHandlers(services: Services, metrics: Metrics): Handlers {
  const { config, setup } = services;
  const timed = (platform: string, handler: HttpHandler): HttpHandler => ({
    ...handler,
    async handle(request) {
      const startedAt = performance.now();
      const reply = await handler.handle(request);
      metrics.noteAck(platform, performance.now() - startedAt);
      return reply;
    },
  });
  return new Map(
    [...config.platforms].map(([name, settings]) => {
      const handlers = platformTypeOf(settings).handlers(
        settings,
        platformIntake(services, name),
        askerOf(setup, 'platforms', name),
      );
      return [name, handlers.map((handler) => timed(name, handler))];
    }),
  );
}

function supplierHandlers({ config, notifications, setup }: Services): Handlers {
  return new Map(
    [...config.suppliers].map(([name, settings]) => {
      const handlers = supplierTypeOf(settings).notifications?.(settings, {
        onNotification: (news) => notifications.receive(name, news),
        askWorker: askerOf(setup, 'suppliers', name),
      });
      return [name, handlers ?? []];
    }),
  );
}
