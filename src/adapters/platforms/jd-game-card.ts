import iconv from 'iconv-lite';
import { z } from 'zod';
import { quantity } from '../../domain/orders/admission.js';
import type { Refusal } from '../../domain/orders/order.js';
import type { CallbackAnswer, Failure, Platform } from '../../domain/orders/platform.js';
import { stateOf, type OrderState } from '../../domain/orders/status.js';
import { InputError } from '../../lib/errors.js';
import {
  jsonReply,
  readParameters,
  type HttpHandler,
  type InboundRequest,
  type Reply,
} from '../../lib/http/inbound.js';
import { isSignedBy, signedTextOf } from '../../lib/http/signatures.js';
import { jdGameCardSignature, jdGameCardSigning } from '../../lib/http/vendor-signatures.js';
import { yuanAsFen } from '../../lib/input/amounts.js';
import { decodeText, identifier, oneOf } from '../../lib/input/fields.js';
import { parseJson } from '../../lib/input/json.js';
import { text } from '../../lib/input/setting-fields.js';
import { validate } from '../../lib/input/validate.js';
import { describeReason } from '../../lib/reasons/reason.js';
import { compactTimestamp } from '../../lib/time/zoned-time.js';
import {
  callJd,
  findJdOrder,
  jdOrderNumber,
  jdSettings,
  NOT_AN_ORDER,
  takeJdOrder,
  withoutBlanks,
  type JdVerdict,
} from './jd.js';
import type { PlatformIntake, PlatformType } from './platform-type.js';

const settings = z.strictObject({
  type: z.literal('jd-game-card'),
  customerId: text,
  encoding: oneOf('utf-8', 'gbk').default('utf-8'),
  ...jdSettings,
});
type Settings = z.output<typeof settings>;

const OK = '100';
/** JD asks again after these. Any other code refunds the buyer. */
const RETRY = { badSignature: '106', systemError: '999' };
const FINAL = { badParameter: '104', brandRefused: '123' };
const REFUSAL_CODES: Record<Refusal, string> = {
  'unknown-order': '101',
  malformed: FINAL.badParameter,
  quantity: FINAL.badParameter,
  'unknown-product': '107',
  'over-limit': '107',
  price: '111',
};
const ORDER_STATUS: Record<OrderState, string> = { succeeded: '0', processing: '1', failed: '2' };

/** The buyer reads the reason, which may have 30 characters at most. */
const NOT_FULFILLED = { failedCode: 123, failedReason: '充值未成功，请稍后重试' };
const FAILURES: Partial<Record<Failure, typeof NOT_FULFILLED>> = {
  'account-declined': { failedCode: 113, failedReason: '充值账号有误' },
};

const CALLBACK_ANSWERS = new Map<string, CallbackAnswer['status']>([
  [OK, 'delivered'],
  ['105', 'unavailable'],
  ['106', 'unavailable'],
  ['108', 'unknown'],
  ['999', 'unknown'],
]);

const NOT_AUTHENTIC = reply(RETRY.badSignature, 'sign or customerId is missing or wrong');

const numbered = z.looseObject({ orderId: jdOrderNumber });
const orderData = z.object({
  skuId: identifier,
  gameAccount: identifier,
  buyNum: quantity,
  totalPrice: yuanAsFen.optional(),
});

export const jdGameCard = {
  settings,
  secrets: ({ secret }) => [...secret],
  handlers,
  connect,
} satisfies PlatformType<Settings>;

function handlers(settings: Settings, intake: PlatformIntake): HttpHandler[] {
  const handler = (
    path: string,
    handle: (data: string, request: InboundRequest) => Promise<Reply>,
  ): HttpHandler => ({
    methods: ['POST'],
    path,
    async handle(request) {
      try {
        const envelope = readParameters(request);
        const signing = jdGameCardSigning(envelope);
        if (!isSignedBy(envelope.sign, signing, settings.secret))
          return { ...NOT_AUTHENTIC, signedText: signedTextOf(signing) };
        if (envelope.customerId !== settings.customerId) return NOT_AUTHENTIC;
        return await handle(
          decodeText(Buffer.from(envelope.data ?? '', 'base64'), 'data', settings.encoding),
          request,
        );
      } catch (error) {
        // It may be about an order that we hold, or one that a corrected `encoding` lets us take.
        if (error instanceof InputError) return reply(RETRY.systemError, error.message);
        throw error;
      }
    },
  });

  return [
    handler('/order', async (json, request) => {
      const data = validate(numbered, parseJson(json), 'data');
      if (!('skuId' in data || 'gameAccount' in data)) return answer(NOT_AN_ORDER);
      const verdict = await takeJdOrder(intake, request, data.orderId, () => {
        const { skuId, gameAccount, buyNum, totalPrice } = validate(orderData, withoutBlanks(data), 'data');
        return { productCode: skuId, account: gameAccount, quantity: buyNum, paidFen: totalPrice };
      });
      return answer(verdict);
    }),
    handler('/query', async (json, request) => {
      const { orderId } = validate(numbered, parseJson(json), 'data');
      const verdict = await findJdOrder(intake, request, orderId, settings);
      const { order } = verdict;
      const hasFailed = order && stateOf(order.status) === 'failed' && !order.terms.refusal;
      return hasFailed
        ? jsonReply(200, { retCode: FINAL.brandRefused, retMessage: 'the order failed' })
        : answer(verdict);
    }),
  ];
}

function answer({ order, problem }: JdVerdict): Reply {
  if (!order) return reply(RETRY.systemError, problem);
  const { refusal } = order.terms;
  if (refusal) return reply(REFUSAL_CODES[refusal], problem ?? describeReason({ code: refusal }));
  return jsonReply(200, {
    retCode: OK,
    retMessage: 'success',
    data: encodeData({ orderStatus: ORDER_STATUS[stateOf(order.status)] }),
  });
}

function reply(retCode: string, problem: string): Reply {
  return { ...jsonReply(200, { retCode, retMessage: problem }), problem };
}

function encodeData(data: object): string {
  return iconv.encode(JSON.stringify(data), 'gbk').toString('base64');
}

function connect({ callbackUrl, customerId, secret: [secret] }: Settings): Platform {
  return {
    notify({ outOrderId: orderId, succeeded, failure }, call) {
      const result = succeeded
        ? { orderStatus: ORDER_STATUS.succeeded }
        : { orderStatus: ORDER_STATUS.failed, ...((failure && FAILURES[failure]) ?? NOT_FULFILLED) };
      const envelope = {
        customerId,
        data: encodeData({ orderId, ...result }),
        timestamp: compactTimestamp(),
      };
      const form = { ...envelope, sign: jdGameCardSignature(envelope, secret) };
      return callJd(callbackUrl, form, call, { codeField: 'retCode', readings: CALLBACK_ANSWERS });
    },
  };
}
