import { z } from 'zod';
import { quantity, type Admission } from '../../domain/orders/admission.js';
import type { Card } from '../../domain/orders/card.js';
import { whyRefused, type Order } from '../../domain/orders/order.js';
import { orderData } from '../../domain/orders/order-data.js';
import type { Platform } from '../../domain/orders/platform.js';
import { isReversedForPlatform, stateForPlatform } from '../../domain/orders/reversal.js';
import type { OrderState } from '../../domain/orders/status.js';
import { carrierName, provinceName } from '../../domain/routing/placement.js';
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
import { bearerToken, flag, httpUrl, secretList } from '../../lib/input/setting-fields.js';
import { validate } from '../../lib/input/validate.js';
import { MAX_FEN } from '../../lib/money.js';
import { describeReason } from '../../lib/reasons/reason.js';
import { keyOfSigningSecret, postWebhook, signingSecret } from '../http-client/webhook.js';
import {
  commonSettings,
  undelivered,
  type PlatformIntake,
  type PlatformType,
  type WithCards,
} from './platform-type.js';

const settings = z.strictObject({
  type: z.literal('http'),
  token: secretList(bearerToken),
  callbackUrl: httpUrl,
  signingSecret: secretList(signingSecret),
  reversals: flag.default(false),
  ...commonSettings,
});
type Settings = z.output<typeof settings>;

const orderBody = z.strictObject({
  outOrderId: identifier,
  product: identifier,
  account: z
    .preprocess((value) => (value === '' ? undefined : value), identifier.optional())
    .describe('Required, unless the product delivers cards'),
  quantity,
  priceFen: wholeNumber(0, MAX_FEN).optional(),
  data: orderData.optional(),
  carrier: carrierName.optional(),
  province: provinceName.optional(),
});

const orderAnswer = z.object({
  orderId: z.string(),
  outOrderId: z.string(),
  state: z.enum(['processing', 'succeeded', 'failed']),
  reversed: z.literal(true).optional().describe('The supplier took the charge back'),
  cards: z
    .array(z.object({ number: z.string().optional(), secret: z.string(), expiresAt: z.string().optional() }))
    .optional()
    .describe('Of an order for cards that succeeded'),
});

const CANCEL_STATUSES: Record<OrderState, number> = { failed: 200, processing: 202, succeeded: 409 };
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
          account = '',
          ...order
        } = validate(compiledBody, withoutNulls(readJson(request)), 'the body');
        if (account === '' && !intake.sellsCards(productCode)) {
          // It may repeat an order for cards whose product is gone, and a 400 says that nothing is stored.
          const held = await intake.find(order.outOrderId);
          if (held.verdict === 'send-again') return SEND_AGAIN;
          if (held.verdict === 'unknown' || !held.order.terms.deliversCards)
            return problem(400, 'account is required');
        }
        return answer(
          await intake.submit({ productCode, paidFen, account, takesCards: true, ...order }, request),
        );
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
          ? jsonReply(200, summary(lookup))
          : problem(404, 'there is no order with this number');
      },
    },
    {
      methods: ['POST'],
      path: '/orders/*/cancel',
      docs: {
        ...{ summary: 'Cancel an order', wildcard: 'outOrderId', output: orderAnswer },
        answers: {
          200: 'It has failed',
          202: 'It fails unless its open request is charged',
          409: 'It has succeeded',
          503: 'Send it again',
        },
      },
      async handle(request) {
        if (!hasBearerToken(request.headers, token)) return UNAUTHORIZED;
        const cancellation = await intake.cancel(
          validate(identifier, request.wildcard, 'outOrderId'),
          request,
        );
        if (cancellation.verdict === 'send-again') return SEND_AGAIN;
        const order = summary(cancellation);
        return jsonReply(CANCEL_STATUSES[order.state], order);
      },
    },
  ];
}

function answer(admission: WithCards<Admission>): Reply {
  switch (admission.verdict) {
    case 'accepted':
      return jsonReply(admission.isRepeat ? 200 : 202, summary(admission));
    case 'refused':
      return problem(
        422,
        describeReason(whyRefused(admission.order.terms) ?? { code: admission.refusal }),
        summary(admission),
      );
    case 'conflict':
      return problem(409, 'outOrderId is already used by an order with other content');
    case 'send-again':
      return SEND_AGAIN;
  }
}

function summary({ order, cards }: { order: Order; cards?: Card[] }): z.output<typeof orderAnswer> {
  const { id: orderId, outOrderId } = order;
  const reversed = isReversedForPlatform(order) || undefined;
  return { orderId, outOrderId, state: stateForPlatform(order), reversed, cards };
}

function connect({ callbackUrl, signingSecret }: Settings): Platform {
  return {
    async notify({ succeeded, settledAt, failure, reversedAt, ...order }, call) {
      const result = succeeded ? 'order.succeeded' : 'order.failed';
      const body = JSON.stringify({
        type: reversedAt === undefined ? result : 'order.reversed',
        timestamp: new Date(reversedAt ?? settledAt).toISOString(),
        data: { reason: failure, ...order, isForCards: undefined },
      });
      // An order has one result, so its id serves as the webhook's over all retries.
      const response = await postWebhook(
        {
          url: callbackUrl,
          secret: signingSecret,
          id: reversedAt === undefined ? order.orderId : `${order.orderId}-reversed`,
          body,
        },
        call,
      );
      return response.status === 'answered' ? undelivered(response) : response;
    },
  };
}
