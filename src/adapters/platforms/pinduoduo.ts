import { z } from 'zod';
import { quantity, type Admission } from '../../domain/orders/admission.js';
import type { CallbackAnswer, Platform } from '../../domain/orders/platform.js';
import { InputError } from '../../lib/errors.js';
import {
  FORM_HEADERS,
  jsonReply,
  readParameters,
  type HttpHandler,
  type InboundRequest,
  type Reply,
} from '../../lib/http/inbound.js';
import { isSameDigest } from '../../lib/http/signatures.js';
import { pinduoduoGatewaySignature, pinduoduoOrderSignature } from '../../lib/http/vendor-signatures.js';
import { identifier, numberAsText } from '../../lib/input/fields.js';
import { parseJsonOrUndefined } from '../../lib/input/json.js';
import { destinationSettings, httpUrl, text } from '../../lib/input/setting-fields.js';
import { validate } from '../../lib/input/validate.js';
import { describeReason } from '../../lib/reasons/reason.js';
import { send, type Response } from '../http-client/outbound.js';
import { undelivered, type PlatformIntake, type PlatformType } from './platform-type.js';

const settings = z.strictObject({
  type: z.literal('pinduoduo'),
  mctNo: text,
  secret: text,
  gatewayUrl: httpUrl,
  clientId: text,
  clientSecret: text,
  accessToken: text,
  ...destinationSettings,
});
type Settings = z.output<typeof settings>;

const ORDER_FIELDS = {
  orderVideo: { account: 'chargeNo', product: 'prodNo' },
  orderTelFeeByPhone: { account: 'mobile', product: 'parPrice' },
  orderTelFee: { account: 'mobile', product: 'parPrice' },
  orderDataFlow: { account: 'mobile', product: 'prodNo' },
};
type OrderFields = (typeof ORDER_FIELDS)[keyof typeof ORDER_FIELDS];

const RESULT = {
  handled: 0,
  sendAgain: -1,
  badSignature: 12,
  badParameter: 13,
  noSuchProduct: 15,
  orderExists: 17,
};

const SLOW_DOWN_MS = 1000;
const SLOW_DOWN_CODES = [52101, 70031];
const CREDENTIAL_CODES = [
  10016, 10018, 10019, 20004, 20005, 20031, 20032, 30000, 30001, 70032, 70034, 70035, 70036,
];
const REQUEST_CODES = [10000, 10001, 10017, 21001, 21002, 50001, 52004];

/** Pairs are signed unescaped, so one signature also fits a value that has swallowed the next pair. */
const signedValue = identifier.refine((value) => !/&.*=/.test(value), 'must not contain "&name="');

const gatewayAnswer = z.object({
  mobile_charge_notify_response: z.object({ success: z.boolean() }).optional(),
  error_response: z.object({ error_code: z.preprocess(numberAsText, z.string()) }).optional(),
});

export const pinduoduo = {
  settings,
  secrets: ({ secret, clientSecret, accessToken }) => [secret, clientSecret, accessToken],
  handlers,
  connect,
} satisfies PlatformType<Settings>;

function handlers(settings: Settings, intake: PlatformIntake): HttpHandler[] {
  return Object.entries(ORDER_FIELDS).map(([name, fields]) => ({
    methods: ['GET', 'POST'],
    path: `/mobileService/${name}`,
    handle: (request) =>
      takeOrder(request, fields, settings, intake).catch((error: unknown) => {
        if (error instanceof InputError) return reply(RESULT.badParameter, error.message);
        throw error;
      }),
  }));
}

async function takeOrder(
  request: InboundRequest,
  fields: OrderFields,
  settings: Settings,
  intake: PlatformIntake,
): Promise<Reply> {
  const parameters = readParameters(request);
  if (!isSameDigest(parameters.sign, pinduoduoOrderSignature(parameters, settings.secret))) {
    return reply(RESULT.badSignature, 'sign is missing or wrong');
  }
  if (parameters.mctNo !== settings.mctNo) throw new InputError('mctNo is not this merchant');

  const order = {
    outOrderId: validate(signedValue, parameters.outOrderNo, 'outOrderNo'),
    productCode: validate(signedValue, parameters[fields.product], fields.product),
    account: validate(signedValue, parameters[fields.account], fields.account),
    quantity: validate(quantity, parameters.amount || undefined, 'amount'),
  };
  const echo =
    fields.account === 'mobile' ? { mobile: parameters.mobile, parPrice: parameters.parPrice } : {};
  return answer(await intake.submit(order, request), echo);
}

function answer(admission: Admission, echo: object): Reply {
  switch (admission.verdict) {
    case 'accepted': {
      const { id: orderNo, outOrderId: outOrderNo, receivedAt: createTime, priceFen } = admission.order;
      const resultData = {
        status: 'ACCEPT',
        outOrderNo,
        orderNo,
        createTime,
        totalFee: priceFen ?? 0,
        ...echo,
      };
      return reply(RESULT.handled, 'success', resultData);
    }
    case 'refused':
      return reply(
        admission.refusal === 'unknown-product' ? RESULT.noSuchProduct : RESULT.badParameter,
        describeReason({ code: admission.refusal }),
      );
    case 'conflict':
      return reply(RESULT.orderExists, 'outOrderNo is already used by an order with other content');
    case 'send-again':
      return reply(RESULT.sendAgain, 'the order could not be taken now; send it again');
  }
}

function reply(resultCode: number, resultMsg: string, resultData?: object): Reply {
  const isRequestsFault = resultCode > 0;
  return {
    problem: isRequestsFault ? resultMsg : undefined,
    ...jsonReply(200, { resultCode, resultMsg, resultData }),
  };
}

function connect({ gatewayUrl, clientId, clientSecret, accessToken }: Settings): Platform {
  return {
    async notify({ orderId, outOrderId, succeeded }, call) {
      const parameters = {
        type: 'pdd.virtual.mobile.charge.notify',
        client_id: clientId,
        access_token: accessToken,
        data_type: 'JSON',
        timestamp: String(Math.floor(Date.now() / 1000)),
        order_sn: outOrderId,
        outer_order_sn: orderId,
        status: succeeded ? 'SUCCESS' : 'FAIL',
      };
      const body = new URLSearchParams({
        ...parameters,
        sign: pinduoduoGatewaySignature(parameters, clientSecret),
      }).toString();
      const response = await send({ method: 'POST', url: gatewayUrl, headers: FORM_HEADERS, body }, call);
      return response.status === 'answered' ? readGatewayAnswer(response) : response;
    },
  };
}

function readGatewayAnswer(response: Response): CallbackAnswer {
  const { data: answer } = gatewayAnswer.safeParse(parseJsonOrUndefined(response.text));
  const { text: message, retryAfterMs } = response;
  if (answer?.error_response) {
    const code = Number(answer.error_response.error_code);
    if (CREDENTIAL_CODES.includes(code)) return { status: 'unavailable', message };
    if (SLOW_DOWN_CODES.includes(code))
      return { status: 'rejected', message, retryAfterMs: retryAfterMs ?? SLOW_DOWN_MS };
    return { status: REQUEST_CODES.includes(code) ? 'rejected' : 'unknown', message, retryAfterMs };
  }
  if (!answer?.mobile_charge_notify_response) return undelivered(response);
  return answer.mobile_charge_notify_response.success
    ? { status: 'delivered' }
    : { status: 'rejected', message };
}
