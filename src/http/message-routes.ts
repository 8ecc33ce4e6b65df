import type { FastifyInstance, FastifyReply } from 'fastify';
import type { z } from 'zod';
import type { Config } from '../config/schema.js';
import { decodeText } from '../input/fields.js';
import { validate } from '../input/input-error.js';
import { parseJsonKeeping } from '../input/raw-json.js';
import type { Redactor } from '../logging/redaction.js';
import { traceIdFrom } from '../logging/trace.js';
import type { Inboxes } from '../messages/inboxes.js';
import { formatEnvelope, type Outcome } from '../messages/message.js';
import type { Posting, PostOffice } from '../messages/post-office.js';
import {
  confirmBody,
  extendBody,
  failBody,
  pullBody,
  RAW_MEMBERS,
  recordBody,
  sendBody,
} from '../messages/requests.js';
import { hasBearerToken, jsonReply, problem, UNAUTHORIZED, type Reply } from '../wire/inbound.js';
import { send, toInbound } from './server.js';

/** No app can have this name. */
const SELF = '@self';
const STALE = problem(409, "the receipt is stale, or is not this app's");

export interface MessageParts {
  config: () => Config;
  redactor: () => Redactor;
  postOffice: PostOffice;
  inboxes: Inboxes;
}

interface Caller {
  app: string;
  traceId: string;
  reply: FastifyReply;
}

/** What apps call, under `/messages`. */
export function addMessageRoutes(
  server: FastifyInstance,
  { config, redactor, postOffice, inboxes }: MessageParts,
): void {
  const route = <Body>(
    path: string,
    schema: z.ZodType<Body>,
    handle: (body: Body, caller: Caller) => Promise<Reply>,
  ): void => {
    server.post(path, async (request, reply) => {
      const { headers, body } = toInbound(request);
      const [app] = [...config().apps].find(([, { token }]) => hasBearerToken(headers, token)) ?? [];
      if (app === undefined) return send(reply, UNAUTHORIZED);
      const members = parseJsonKeeping(decodeText(body, 'the body') || '{}', RAW_MEMBERS);
      const caller = { app, traceId: traceIdFrom(headers.traceparent), reply };
      return send(reply, await handle(validate(schema, members, 'the body'), caller));
    });
  };
  const failure = (error: string, needsPerson = false): Outcome => ({
    status: 'failed',
    needsPerson,
    message: redactor().excerpt(error),
  });
  const settle = async (app: string, receipt: string, outcome: Outcome): Promise<Reply> =>
    (await inboxes.settle(app, receipt, outcome)) ? jsonReply(200, {}) : STALE;
  const post = async (posting: Posting): Promise<Reply> => {
    const answer = await postOffice.post(posting);
    if (answer.verdict === 'conflict')
      return problem(409, 'id is already used by a message with other content');
    if (answer.verdict === 'refused') return problem(422, answer.reason);
    return jsonReply(answer.isRepeat ? 200 : 202, { id: posting.id, recipients: answer.recipients });
  };

  route('/messages', sendBody, ({ delay, to, ...message }, { app, traceId }) =>
    post({ from: app, to: to === SELF ? app : to, traceId, delayMs: delay, ...message }),
  );

  route('/messages/record', recordBody, (body, { app, traceId }) => {
    const { provider, direction, operation, description, durationMs, automatic, result, error, ...message } =
      body;
    const outcome: Outcome =
      error === undefined ? { status: 'confirmed', result: result?.text } : failure(error);
    const call = {
      provider,
      direction,
      operation,
      description: description && redactor().excerpt(description),
      durationMs,
      isAutomatic: automatic,
    };
    return post({
      from: app,
      to: app,
      traceId,
      ranInPlace: { call, outcome: { durationMs, ...outcome } },
      ...message,
    });
  });

  route('/messages/pull', pullBody, async ({ wait, ...pull }, { app, reply }) => {
    const { apps, leaseMs } = config();
    if (apps.get(app)?.push) return problem(422, `app ${app} is pushed to, so it has nothing to pull`);
    const deliveries = await inboxes.pull(
      { app, waitMs: wait, ...pull },
      {
        get isGone() {
          return reply.raw.destroyed;
        },
      },
    );
    const messages = deliveries.map((delivery) => {
      const { receipt, attempt, leaseExpiresAt } = delivery;
      return formatEnvelope(delivery, { to: app, receipt, attempt, leaseExpiresAt, leaseMs });
    });
    return { ...jsonReply(200, {}), body: `{"messages":[${messages.join()}]}` };
  });

  route('/messages/confirm', confirmBody, ({ receipt, result }, { app }) =>
    settle(app, receipt, { status: 'confirmed', result: result?.text }),
  );
  route('/messages/fail', failBody, ({ receipt, error, park }, { app }) =>
    settle(app, receipt, failure(error, park)),
  );
  route('/messages/extend', extendBody, async ({ receipt }, { app }) => {
    const lease = await inboxes.extend(app, receipt);
    return lease ? jsonReply(200, { ...lease, leaseMs: config().leaseMs }) : STALE;
  });
}
