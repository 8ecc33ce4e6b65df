import { z } from 'zod';
import { checkReport } from '../../../domain/views/check.js';
import { anyObject } from '../../../domain/views/fields.js';
import { recoveryReport } from '../../../domain/views/orders.js';
import { routeReport } from '../../../domain/views/routes.js';
import { activityReport, adminSession, jobRun, overview } from '../../../domain/views/status.js';
import { noteText } from '../../../engine/records/attribution.js';
import { oneOf, switchedOn, truth } from '../../../lib/input/fields.js';
import { checkRequest, runChecks } from '../../../services/check/check.js';
import { RANGES, readActivity, type Range } from '../../../services/monitoring/activity.js';
import { readOverview } from '../../../services/monitoring/overview.js';
import { pause, pauseEnd, pauseTarget, resume } from '../../../services/operations/pauses.js';
import { recoverDatabase, recoveryRequest } from '../../../services/orders/recovery.js';
import { explainRoute, routeQuery } from '../../../services/orders/route-queries.js';
import { endpoint, type AdminParts, type Endpoint } from './endpoint.js';
import { paging } from './inputs.js';

const nothing = z.strictObject({});

export function serviceEndpoints({ services, jobs, stopping }: AdminParts): Endpoint[] {
  const { store, config } = services;
  return [
    endpoint({
      method: 'GET',
      path: '/api/session',
      summary: 'Who the token belongs to, and what is configured',
      input: nothing,
      output: adminSession,
      handle: (_, { caller }) =>
        Promise.resolve({
          ...caller,
          timezone: config.timezone,
          platforms: [...config.platforms.keys()],
          suppliers: [...config.suppliers.keys()],
          products: [...config.products.keys()],
          apps: [...config.apps.keys()],
          jobs: [...jobs.jobs].map(([name, { parameters }]) => ({
            name,
            parameters: Object.keys(parameters.shape),
          })),
        }),
    }),
    endpoint({
      method: 'GET',
      path: '/api/status',
      summary: "Each destination's backlog, breaker, pause and balance, and what is parked",
      input: nothing,
      output: overview,
      handle: () => readOverview(store, config),
    }),
    endpoint({
      method: 'GET',
      path: '/api/route',
      summary: 'Which suppliers an order would go to, and why',
      input: routeQuery,
      output: routeReport,
      handle: (query) => explainRoute(services, services.setup().rules, query),
    }),
    endpoint({
      method: 'GET',
      path: '/api/activity',
      summary: 'Orders, results and answer times over all nodes',
      input: z.strictObject({ range: oneOf(...(Object.keys(RANGES) as Range[])).default('1h') }),
      output: activityReport,
      handle: ({ range }) => readActivity(store.activity, range, Date.now()),
    }),
    endpoint({
      method: 'POST',
      path: '/api/pause',
      summary: 'Stop calling one destination, or all, on every node',
      input: pauseTarget.extend({ note: noteText.optional(), until: pauseEnd(config.timezone).optional() }),
      output: z.strictObject({ paused: z.array(z.string()) }),
      handle: ({ note, until, ...which }, { caller }) =>
        pause(services, which, { actor: caller.name, note, until }),
    }),
    endpoint({
      method: 'POST',
      path: '/api/resume',
      summary: 'End a pause',
      input: pauseTarget.extend({
        keepOthers: switchedOn.describe('With `all`: end only the pause of everything'),
      }),
      output: z.strictObject({ resumed: z.array(z.string()) }),
      handle: async (which) => ({
        resumed: (await resume(services, which)).map(({ destination }) => destination),
      }),
    }),
    endpoint({
      method: 'POST',
      path: '/api/check',
      summary: 'Try the database and the credentials; if asked, send a test alert or make a real test order',
      input: checkRequest,
      output: checkReport,
      handle: (input, { caller }) => runChecks(services, input, { actor: caller.name, signal: stopping }),
    }),
    endpoint({
      method: 'POST',
      path: '/api/db/recover',
      summary: 'Put the unfinished orders in doubt, and end the stop after a restore',
      input: recoveryRequest,
      output: recoveryReport,
      handle: (input, { caller }) => recoverDatabase(services, { actor: caller.name, ...input }),
    }),
    endpoint({
      method: 'GET',
      path: '/api/job-runs',
      summary: 'The runs that somebody asked for, newest first',
      input: z.strictObject({ ...paging, xxlJob: truth.default(true).describe('False leaves its runs out') }),
      output: z.array(jobRun),
      handle: ({ limit, xxlJob, before }) => store.jobRuns.list(limit, xxlJob, before),
    }),
    ...[...jobs.jobs].map(([name, job]) =>
      endpoint({
        method: 'POST',
        path: `/api/jobs/${name}/run`,
        summary: `Run ${name} to its end, and answer its report`,
        // The job reads its own parameters, and the account of the run keeps them as they were written.
        input: z.unknown(),
        documentedInput: job.parameters,
        output: anyObject,
        handle: (parameters, { caller }) =>
          jobs.run(name, parameters, { actor: caller.name, signal: stopping }),
      }),
    ),
  ];
}
