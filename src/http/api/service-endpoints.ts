import { z } from 'zod';
import { identifier, oneOf, oneOrMany, switchedOn, truth } from '../../input/fields.js';
import { RANGES, readActivity, type Range } from '../../monitoring/activity.js';
import { closeDiscrepancies } from '../../operations/discrepancies.js';
import { readOverview } from '../../operations/overview.js';
import { pause, resume } from '../../operations/pauses.js';
import { recoverDatabase, recoveryRequest } from '../../orders/recovery.js';
import { noteText } from '../../retry/signature.js';
import * as answers from './answers.js';
import { endpoint, type AdminParts, type Endpoint } from './endpoint.js';
import { limit } from './inputs.js';

const nothing = z.strictObject({});
const target = z.strictObject({
  supplier: identifier.optional(),
  platform: identifier.optional(),
  app: identifier.optional(),
  all: switchedOn,
});

export function serviceEndpoints(parts: AdminParts): Endpoint[] {
  const { store, config, jobs } = parts;
  return [
    endpoint({
      method: 'GET',
      path: '/api/session',
      summary: 'Who the token belongs to, and what is configured',
      input: nothing,
      output: answers.session,
      handle: (_, { caller }) =>
        Promise.resolve({
          ...caller,
          timezone: config.timezone,
          platforms: [...config.platforms.keys()],
          suppliers: [...config.suppliers.keys()],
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
      output: answers.overview,
      handle: () => readOverview(store, config),
    }),
    endpoint({
      method: 'GET',
      path: '/api/activity',
      summary: 'Orders, results and answer times over all nodes',
      input: z.strictObject({ range: oneOf(...(Object.keys(RANGES) as Range[])).default('1h') }),
      output: answers.activity,
      handle: ({ range }) => readActivity(store.activity, range, Date.now()),
    }),
    endpoint({
      method: 'POST',
      path: '/api/pause',
      summary: 'Stop calling one destination, or all, on every node',
      input: target.extend({ note: noteText.optional() }),
      output: z.strictObject({ paused: answers.texts }),
      handle: ({ note, ...which }, { caller }) => pause(parts, which, { actor: caller.name, note }),
    }),
    endpoint({
      method: 'POST',
      path: '/api/resume',
      summary: 'End a pause',
      input: target.extend({
        keepOthers: switchedOn.describe('With `all`: end only the pause of everything'),
      }),
      output: z.strictObject({ resumed: answers.texts }),
      handle: async (which) => ({
        resumed: (await resume(parts, which)).map(({ destination }) => destination),
      }),
    }),
    endpoint({
      method: 'POST',
      path: '/api/db/recover',
      summary: 'Put the unfinished orders in doubt, and end the stop after a restore',
      input: recoveryRequest,
      output: answers.recovery,
      handle: (input, { caller }) =>
        recoverDatabase(store, parts.orderRunner, { actor: caller.name, ...input }),
    }),
    endpoint({
      method: 'GET',
      path: '/api/discrepancies',
      summary: 'List open discrepancies, newest first',
      input: z.strictObject({ all: truth.default(false).describe('Closed ones too'), limit }),
      output: z.array(answers.discrepancy),
      handle: ({ all, limit }) => store.discrepancies.list({ includeClosed: all, limit }),
    }),
    endpoint({
      method: 'POST',
      path: '/api/discrepancies/close',
      summary: 'Mark discrepancies as dealt with',
      input: z.strictObject({ id: oneOrMany(identifier), note: noteText }),
      output: z.strictObject({ closed: answers.texts, notOpen: answers.texts }),
      handle: ({ id, note }, { caller }) => closeDiscrepancies(parts, id, { actor: caller.name, note }),
    }),
    endpoint({
      method: 'GET',
      path: '/api/job-runs',
      summary: 'The runs that somebody asked for, newest first',
      input: z.strictObject({ limit, xxlJob: truth.default(true).describe('False leaves its runs out') }),
      output: z.array(answers.jobRun),
      handle: ({ limit, xxlJob }) => store.jobRuns.list(limit, xxlJob),
    }),
    ...[...jobs.jobs].map(([name, job]) =>
      endpoint({
        method: 'POST',
        path: `/api/jobs/${name}/run`,
        summary: `Run ${name} to its end, and answer its report`,
        // The job reads its own parameters, and the account of the run keeps them as they were written.
        input: z.unknown(),
        documentedInput: job.parameters,
        output: answers.anyObject,
        handle: (parameters, { caller }) =>
          jobs.run(name, parameters, { actor: caller.name, signal: parts.stopping }),
      }),
    ),
  ];
}
