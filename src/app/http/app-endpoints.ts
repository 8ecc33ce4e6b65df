import type { FastifyReply } from 'fastify';
import type { z } from 'zod';
import { formatEnvelope, type DeliveryOutcome } from '../../domain/messages/message.js';
import {
  hasBearerToken,
  jsonReply,
  problem,
  readText,
  UNAUTHORIZED,
  type Reply,
} from '../../lib/http/inbound.js';
import { STORING, type PathDocs } from '../../lib/http/path-docs.js';
import { parseJsonKeeping } from '../../lib/input/raw-json.js';
import { validate } from '../../lib/input/validate.js';
import { traceIdFrom } from '../../lib/logging/trace.js';
import type { MessageSubmission } from '../../services/messages/intake.js';
import type { Services } from '../../services/services.js';
import {
  confirmBody,
  extendBody,
  failBody,
  leaseAnswer,
  pullAnswer,
  pullBody,
  RAW_MEMBERS,
  recordBody,
  sendBody,
  sentAnswer,
} from './message-bodies.js';
import { toInbound, type PublicEndpoint } from './server.js';

/** No app can have this name. */
const SELF = '@self';
const STALE = problem(409, "the receipt is stale, or is not this app's");
const WITH_RECEIPT = { 200: 'Done', 409: "The receipt is stale, or another app's" };

interface Caller {
  app: string;
  traceId: string;
  reply: FastifyReply;
}

/** What apps call, under `/messages`. */
export function appEndpoints(services: Services): PublicEndpoint[] {
  const { messageIntake, messagePulls } = services;
  const excerpt = (text: string): string => services.setup().redactor.excerpt(text);

  const post = <Body>(
    docs: Omit<PathDocs, 'method'> & { input: z.ZodType<Body> },
    handle: (body: Body, caller: Caller) => Promise<Reply>,
  ): PublicEndpoint => ({
    ...docs,
    method: 'POST',
    handle(request, reply) {
      const { headers } = request;
      const [app] = [...services.config.apps].find(([, { token }]) => hasBearerToken(headers, token)) ?? [];
      if (app === undefined) return UNAUTHORIZED;
      const members = parseJsonKeeping(readText(toInbound(request)) || '{}', RAW_MEMBERS);
      return handle(validate<Body>(docs.input, members, 'the body'), {
        app,
        traceId: traceIdFrom(headers.traceparent),
        reply,
      });
    },
  });

  const settle = async (app: string, receipt: string, outcome: DeliveryOutcome): Promise<Reply> =>
    (await messagePulls.settle(app, receipt, outcome)) ? jsonReply(200, {}) : STALE;

  const submit = async (submission: MessageSubmission): Promise<Reply> => {
    const answer = await messageIntake.submit(submission);
    if (answer.verdict === 'conflict')
      return problem(409, 'id is already used by a message with other content');
    if (answer.verdict === 'refused') return problem(422, answer.reason);
    return jsonReply(answer.isRepeat ? 200 : 202, { id: submission.id, recipients: answer.recipients });
  };

  return [
    post(
      { path: '/messages', summary: 'Send a message', input: sendBody, output: sentAnswer, answers: STORING },
      ({ delay, to, ...message }, { app, traceId }) =>
        submit({ from: app, to: to === SELF ? app : to, traceId, delayMs: delay, ...message }),
    ),
    post(
      {
        path: '/messages/record',
        summary: 'Record a call',
        input: recordBody,
        output: sentAnswer,
        answers: STORING,
      },
      ({ provider, direction, operation, description, durationMs, automatic, ...body }, { app, traceId }) => {
        const { result, error, ...message } = body;
        const outcome: DeliveryOutcome =
          error === undefined
            ? { status: 'confirmed', result: result?.text, durationMs }
            : { status: 'failed', message: excerpt(error), durationMs };
        const call = { provider, direction, operation, description: description && excerpt(description) };
        const ranInPlace = { call: { ...call, durationMs, isAutomatic: automatic }, outcome };
        return submit({ from: app, to: app, traceId, ranInPlace, ...message });
      },
    ),
    post(
      { path: '/messages/pull', summary: 'Pull messages', input: pullBody, output: pullAnswer },
      async ({ wait, ...pull }, { app, reply }) => {
        const { apps, leaseMs } = services.config;
        if (apps.get(app)?.push) return problem(422, `app ${app} is pushed to, so it has nothing to pull`);
        const deliveries = await messagePulls.pull({ app, waitMs: wait, ...pull }, () => reply.raw.destroyed);
        const messages = deliveries.map((delivery) => {
          const { receipt, attempt, leaseExpiresAt } = delivery;
          return formatEnvelope(delivery, { to: app, receipt, attempt, leaseExpiresAt, leaseMs });
        });
        return { ...jsonReply(200, {}), body: `{"messages":[${messages.join()}]}` };
      },
    ),
    post(
      { path: '/messages/confirm', summary: 'Finish a message', input: confirmBody, answers: WITH_RECEIPT },
      ({ receipt, result }, { app }) => settle(app, receipt, { status: 'confirmed', result: result?.text }),
    ),
    post(
      { path: '/messages/fail', summary: 'Fail a message', input: failBody, answers: WITH_RECEIPT },
      ({ receipt, error, park }, { app }) =>
        settle(app, receipt, { status: 'failed', needsPerson: park, message: excerpt(error) }),
    ),
    post(
      {
        path: '/messages/extend',
        summary: 'Extend a lease',
        input: extendBody,
        output: leaseAnswer,
        answers: WITH_RECEIPT,
      },
      async ({ receipt }, { app }) => {
        const lease = await messagePulls.extend(app, receipt);
        return lease ? jsonReply(200, { ...lease, leaseMs: services.config.leaseMs }) : STALE;
      },
    ),
  ];
}
