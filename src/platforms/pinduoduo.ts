import { z } from 'zod';
import { destinationSettings, httpUrl, text } from '../config/settings.js';
import { identifier, numberAsText } from '../input/fields.js';
import { InputError, validate } from '../input/input-error.js';
import { parseJsonOrUndefined } from '../input/json.js';
import { describeRefusal, quantity, type Admission } from '../orders/admission.js';
import {
  jsonReply,
  readParameters,
  type InboundRequest,
  type Parameters,
  type Reply,
  type Route,
} from '../wire/inbound.js';
import { FORM_HEADERS, send, type Response } from '../wire/outbound.js';
import { isSameDigest, md5, signedPairs } from '../wire/signatures.js';
import {
  undelivered,
  type CallbackAnswer,
  type OrderDesk,
  type Platform,
  type PlatformType,
} from './platform.js';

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
  routes,
  connect,
} satisfies PlatformType<Settings>;

export function pinduoduoOrderSignature(parameters: Parameters, secret: string): string {
  const pairs = signedPairs(parameters).map(([name, value]) => `${name}=${value}`);
  return md5(`${pairs.join('&')}&key=${secret}`);
}

export function pinduoduoGatewaySignature(parameters: Parameters, clientSecret: string): string {
  return md5(clientSecret + signedPairs(parameters).flat().join('') + clientSecret).toUpperCase();
}

function routes(settings: Settings, desk: OrderDesk): Route[] {
  return Object.entries(ORDER_FIELDS).map(([name, fields]) => ({
    methods: ['GET', 'POST'],
    path: `/mobileService/${name}`,
    handle: (request) =>
      takeOrder(request, fields, settings, desk).catch((error: unknown) => {
        if (error instanceof InputError) return reply(RESULT.badParameter, error.message);
        throw error;
      }),
  }));
}

async function takeOrder(
  request: InboundRequest,
  fields: OrderFields,
  settings: Settings,
  desk: OrderDesk,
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
  return answer(await desk.submit(order, request), echo);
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
        describeRefusal(admission.refusal),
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
