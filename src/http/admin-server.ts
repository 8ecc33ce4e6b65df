import type { FastifyInstance } from 'fastify';
import type { Config } from '../config/schema.js';
import type { Logger } from '../logging/logger.js';
import type { Job } from '../retry/job.js';
import { hasBearerToken, jsonReply, problem, readJson, UNAUTHORIZED } from '../wire/inbound.js';
import { createServer, send, toInbound } from './server.js';

const MAX_BODY_BYTES = 1024 * 1024;

interface Parts {
  config: () => Config;
  log: Logger;
  jobs: ReadonlyMap<string, Job>;
  stopping: AbortSignal;
}

/** The port for operators. */
export function createAdminServer({ config, log, jobs, stopping }: Parts): FastifyInstance {
  const server = createServer(log, MAX_BODY_BYTES);

  server.addHook('onRequest', (request, reply, done) => {
    const token = config().admin?.token;
    if (token !== undefined && hasBearerToken(request.headers, token)) done();
    else send(reply, UNAUTHORIZED);
  });

  server.post<{ Params: { name: string } }>('/api/jobs/:name/run', async (request, reply) => {
    const { name } = request.params;
    const job = jobs.get(name);
    if (!job)
      return send(reply, problem(404, `there is no such job; the jobs are ${[...jobs.keys()].join(', ')}`));

    const inbound = toInbound(request);
    // Ignoring `?dryRun=true` would run the job for real.
    if (inbound.queryString !== '')
      return send(reply, problem(400, 'parameters go in the body, as JSON, not in the query string'));
    const report = await job.run(inbound.body.length > 0 ? readJson(inbound) : {}, {
      actor: 'admin',
      signal: stopping,
    });
    log.info({ job: name, report }, 'job run');
    return send(reply, jsonReply(200, report));
  });
  return server;
}
