import type { FastifyInstance, FastifyRequest } from 'fastify';

const MIN_UPLOAD_BYTES_PER_CHECK = 10_000;
/** An upload may stall once. */
const SLOW_CHECKS_ALLOWED = 1;

/**
 * Node has one time limit for all the requests to a server, which must be long if it takes uploads. This holds
 * every body to `withinMs`, unless a handler is reading it as an upload and it keeps coming.
 */
export function endSlowBodies(server: FastifyInstance, withinMs: number): void {
  const handled = new WeakSet<FastifyRequest>();
  server.addHook('preHandler', (request, _, done) => {
    handled.add(request);
    done();
  });
  server.addHook('onRequest', (request, reply, done) => {
    const { raw } = request;
    const { socket } = raw;
    let { bytesRead } = socket;
    let slowChecks = 0;
    const check = (): void => {
      if (raw.complete || socket.destroyed) return;
      slowChecks = socket.bytesRead - bytesRead < MIN_UPLOAD_BYTES_PER_CHECK ? slowChecks + 1 : 0;
      ({ bytesRead } = socket);
      if (handled.has(request) && !reply.sent && slowChecks <= SLOW_CHECKS_ALLOWED) timer.refresh();
      else socket.destroy();
    };
    const timer = setTimeout(check, withinMs).unref();
    raw.once('end', () => clearTimeout(timer));
    done();
  });
}
