import type { FastifyInstance } from 'fastify';
import type { Config } from '../config/schema.js';
import { InputError } from '../input/input-error.js';
import type { Logger } from '../logging/logger.js';
import { traceIdFrom } from '../logging/trace.js';
import type { Meters } from '../monitoring/meters.js';
import type { Intake } from '../orders/intake.js';
import type { Notifications } from '../orders/notifications.js';
import type { OrderDesk } from '../platforms/platform.js';
import { platformTypeOf } from '../platforms/platform-types.js';
import type { DatabaseTrouble } from '../store/guard/database-trouble.js';
import { supplierTypeOf } from '../suppliers/supplier-types.js';
import { systemClock, within } from '../time/clock.js';
import { jsonReply, problem, type Reply, type Route } from '../wire/inbound.js';
import { addMessageRoutes, type MessageParts } from './message-routes.js';
import { createServer, NOT_FOUND, send, toInbound } from './server.js';

const MAX_BODY_BYTES = 64 * 1024;
const READY_WITHIN_MS = 400;
const OK = jsonReply(200, { status: 'ok' });

interface Parts extends MessageParts {
  log: Logger;
  meters: Meters;
  intake: Intake;
  notifications: Notifications;
  pingDatabase: () => Promise<unknown>;
  databaseTrouble: () => DatabaseTrouble | undefined;
}

/** The port that platforms, suppliers and apps call. */
export function createPublicServer(parts: Parts): FastifyInstance {
  const server = createServer(parts.log, MAX_BODY_BYTES);

  server.get('/healthz', (_, reply) => send(reply, OK));
  server.get('/readyz', async (_, reply) => {
    const ping = parts.pingDatabase().then(
      () => true,
      () => false,
    );
    const isReady = await within(systemClock, READY_WITHIN_MS, ping, () => false);
    if (!isReady) return send(reply, problem(503, 'the database does not answer'));
    const trouble = parts.databaseTrouble();
    return send(reply, trouble ? problem(503, trouble.message) : OK);
  });
  mount(server, '/platforms', parts, (config) => platformRoutes(config, parts));
  mount(server, '/suppliers', parts, (config) => supplierRoutes(config, parts.notifications));
  addMessageRoutes(server, parts);
  return server;
}

/** Routes are looked up on each request, so that a reloaded configuration takes effect. */
function mount(
  server: FastifyInstance,
  prefix: string,
  { config, log }: Parts,
  routesOf: (config: Config) => Map<string, Route[]>,
): void {
  let mounted = { config: config(), routes: routesOf(config()) };
  server.route<{ Params: { name: string; '*': string } }>({
    method: ['GET', 'POST'],
    url: `${prefix}/:name/*`,
    async handler(request, reply) {
      if (mounted.config !== config()) mounted = { config: config(), routes: routesOf(config()) };
      const path = `/${request.params['*']}`;
      const route = mounted.routes
        .get(request.params.name)
        ?.find((route) => serves(route, request.method, path));
      if (!route) return send(reply, NOT_FOUND);
      const answer = await route
        .handle(toInbound(request, path.slice(route.path.length - 1)))
        .catch(asProblem);
      if (answer.problem)
        log.warn(
          { path: `${prefix}/${request.params.name}${route.path}`, cause: answer.problem },
          'turned a request down',
        );
      return send(reply, answer);
    },
  });
}

function asProblem(error: unknown): Reply {
  if (error instanceof InputError) return problem(400, error.message);
  throw error;
}

function serves(route: Route, method: string, path: string): boolean {
  if (!route.methods.some((allowed) => allowed === method)) return false;
  return route.path.endsWith('*') ? path.startsWith(route.path.slice(0, -1)) : path === route.path;
}

function platformRoutes({ platforms }: Config, { intake, meters }: Parts): Map<string, Route[]> {
  const deskOf = (platform: string): OrderDesk => ({
    submit: (order, { headers }) =>
      intake.submit({ platform, traceId: traceIdFrom(headers.traceparent), ...order }),
    bar: (outOrderId, refusal, { headers }) =>
      intake.bar({ platform, outOrderId, traceId: traceIdFrom(headers.traceparent) }, refusal),
    find: (outOrderId) => intake.find(platform, outOrderId),
  });
  const timed = (platform: string, route: Route): Route => ({
    ...route,
    async handle(request) {
      const startedAt = performance.now();
      const reply = await route.handle(request);
      meters.noteAck(platform, performance.now() - startedAt);
      return reply;
    },
  });
  return new Map(
    [...platforms].map(([name, settings]) => [
      name,
      platformTypeOf(settings)
        .routes(settings, deskOf(name))
        .map((route) => timed(name, route)),
    ]),
  );
}

function supplierRoutes({ suppliers }: Config, notifications: Notifications): Map<string, Route[]> {
  return new Map(
    [...suppliers].map(([name, settings]) => [
      name,
      [
        supplierTypeOf(settings).notifications(settings, (notification) =>
          notifications.receive(name, notification),
        ),
      ],
    ]),
  );
}
