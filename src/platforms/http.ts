import { z } from 'zod';
import { bearerToken, destinationSettings, httpUrl } from '../config/settings.js';
import { identifier, wholeNumber } from '../input/fields.js';
import { validate } from '../input/input-error.js';
import { MAX_FEN } from '../input/money.js';
import { describeRefusal, quantity, type Admission } from '../orders/admission.js';
import type { Order } from '../orders/order.js';
import { stateOf } from '../orders/status.js';
import {
  hasBearerToken,
  jsonReply,
  problem,
  readJson,
  UNAUTHORIZED,
  type Reply,
  type Route,
} from '../wire/inbound.js';
import { keyOfSigningSecret, postWebhook, signingSecret } from '../wire/webhook.js';
import { undelivered, type OrderDesk, type Platform, type PlatformType } from './platform.js';

const settings = z.strictObject({
  type: z.literal('http'),
  token: bearerToken,
  callbackUrl: httpUrl,
  signingSecret,
  ...destinationSettings,
});
type Settings = z.output<typeof settings>;

export const orderBody = z.strictObject({
  outOrderId: identifier,
  product: identifier,
  account: identifier,
  quantity,
  priceFen: wholeNumber(0, MAX_FEN).optional(),
});

const SEND_AGAIN = problem(503, 'the request could not be handled now; send it again');

export const httpPlatform = {
  settings,
  secrets: ({ token, signingSecret }) => [token, keyOfSigningSecret(signingSecret)],
  routes,
  connect,
} satisfies PlatformType<Settings>;

function routes({ token }: Settings, desk: OrderDesk): Route[] {
  return [
    {
      methods: ['POST'],
      path: '/orders',
      async handle(request) {
        if (!hasBearerToken(request.headers, token)) return UNAUTHORIZED;
        const {
          product: productCode,
          priceFen: paidFen,
          ...order
        } = validate(orderBody, readJson(request), 'the body');
        return answer(await desk.submit({ productCode, paidFen, ...order }, request));
      },
    },
    {
      methods: ['GET'],
      path: '/orders/*',
      async handle({ headers, wildcard: outOrderId }) {
        if (!hasBearerToken(headers, token)) return UNAUTHORIZED;
        const lookup = await desk.find(outOrderId);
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
      return problem(422, describeRefusal(admission.refusal), summary(admission.order));
    case 'conflict':
      return problem(409, 'outOrderId is already used by an order with other content');
    case 'send-again':
      return SEND_AGAIN;
  }
}

function summary({ id, outOrderId, status }: Order): object {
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
