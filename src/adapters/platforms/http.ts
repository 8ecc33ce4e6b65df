import { z } from 'zod';
import { quantity, type Admission } from '../../domain/orders/admission.js';
import type { Order } from '../../domain/orders/order.js';
import { orderData } from '../../domain/orders/order-data.js';
import type { Platform } from '../../domain/orders/platform.js';
import { stateOf } from '../../domain/orders/status.js';
import {
  hasBearerToken,
  jsonReply,
  problem,
  readJson,
  UNAUTHORIZED,
  withoutNulls,
  type HttpHandler,
  type Reply,
} from '../../lib/http/inbound.js';
import { STORING } from '../../lib/http/path-docs.js';
import { identifier, wholeNumber } from '../../lib/input/fields.js';
import { bearerToken, destinationSettings, httpUrl, secretList } from '../../lib/input/setting-fields.js';
import { validate } from '../../lib/input/validate.js';
import { MAX_FEN } from '../../lib/money.js';
import { describeReason } from '../../lib/reasons/reason.js';
import { keyOfSigningSecret, postWebhook, signingSecret } from '../http-client/webhook.js';
import { undelivered, type PlatformIntake, type PlatformType } from './platform-type.js';

const settings = z.strictObject({
  type: z.literal('http'),
  token: secretList(bearerToken),
  callbackUrl: httpUrl,
  signingSecret: secretList(signingSecret),
  ...destinationSettings,
});
type Settings = z.output<typeof settings>;

const orderBody = z.strictObject({
  outOrderId: identifier,
  product: identifier,
  account: identifier,
  quantity,
  priceFen: wholeNumber(0, MAX_FEN).optional(),
  data: orderData.optional(),
});

const orderAnswer = z.object({
  orderId: z.string(),
  outOrderId: z.string(),
  state: z.enum(['processing', 'succeeded', 'failed']),
});

const SEND_AGAIN = problem(503, 'the request could not be handled now; send it again');

export const httpPlatform = {
  settings,
  secrets: ({ token, signingSecret }) => [...token, ...signingSecret.map(keyOfSigningSecret)],
  handlers,
  connect,
} satisfies PlatformType<Settings>;

function handlers({ token }: Settings, intake: PlatformIntake): HttpHandler[] {
  const compiledBody = z.compile(orderBody);
  return [
    {
      methods: ['POST'],
      path: '/orders',
      docs: { summary: 'Place an order', input: orderBody, output: orderAnswer, answers: STORING },
      async handle(request) {
        if (!hasBearerToken(request.headers, token)) return UNAUTHORIZED;
        const {
          product: productCode,
          priceFen: paidFen,
          ...order
        } = validate(compiledBody, withoutNulls(readJson(request)), 'the body');
        return answer(await intake.submit({ productCode, paidFen, ...order }, request));
      },
    },
    {
      methods: ['GET'],
      path: '/orders/*',
      docs: { summary: 'Ask for an order', wildcard: 'outOrderId', output: orderAnswer },
      async handle({ headers, wildcard: outOrderId }) {
        if (!hasBearerToken(headers, token)) return UNAUTHORIZED;
        const lookup = await intake.find(outOrderId);
        if (lookup.verdict === 'send-again') return SEND_AGAIN;
        return lookup.verdict === 'found'
          ? jsonReply(200, summary(lookup.order))
          : problem(404, 'there is no order with this number');
      },
    },
  ];
}

function answer(admission: Admission): Reply {
  switch (admission.verdict) {
    case 'accepted':
      return jsonReply(admission.isRepeat ? 200 : 202, summary(admission.order));
    case 'refused':
      return problem(422, describeReason({ code: admission.refusal }), summary(admission.order));
    case 'conflict':
      return problem(409, 'outOrderId is already used by an order with other content');
    case 'send-again':
      return SEND_AGAIN;
  }
}

function summary({ id, outOrderId, status }: Order): z.output<typeof orderAnswer> {
  return { orderId: id, outOrderId, state: stateOf(status) };
}

function connect({ callbackUrl, signingSecret }: Settings): Platform {
  return {
    async notify({ succeeded, settledAt, failure, ...order }, call) {
      const body = JSON.stringify({
        type: succeeded ? 'order.succeeded' : 'order.failed',
        timestamp: new Date(settledAt).toISOString(),
        data: { reason: failure, ...order },
      });
      // An order has one result, so its id serves as the webhook's over all retries.
      const response = await postWebhook(
        { url: callbackUrl, secret: signingSecret, id: order.orderId, body },
        call,
      );
      return response.status === 'answered' ? undelivered(response) : response;
    },
  };
}
