import { z } from 'zod';
import { quantity } from '../../domain/orders/admission.js';
import type { CallbackAnswer, Failure, Platform } from '../../domain/orders/platform.js';
import {
  readParameters,
  type FormFields,
  type HttpHandler,
  type InboundRequest,
  type Reply,
} from '../../lib/http/inbound.js';
import { isSignedBy, signedTextOf } from '../../lib/http/signatures.js';
import { jdGameCardSignature, jdGameCardSigning } from '../../lib/http/vendor-signatures.js';
import { yuanAsFen } from '../../lib/input/amounts.js';
import { decodeText, identifier } from '../../lib/input/fields.js';
import { parseJson } from '../../lib/input/json.js';
import { httpUrl, keyword, text } from '../../lib/input/setting-fields.js';
import { validate } from '../../lib/input/validate.js';
import { HIDDEN } from '../../lib/logging/redaction.js';
import { InputError } from '../../lib/reasons/errors.js';
import { compactTimestamp } from '../../lib/time/zoned-time.js';
import {
  callJd,
  findJdOrder,
  jdOrderNumber,
  jdSettings,
  lackingSetting,
  NOT_AN_ORDER,
  takeJdOrder,
  unsendable,
  withoutBlanks,
} from './jd.js';
import { cardInfosOf } from './jd-cards.js';
import {
  answerToOrder,
  answerToQuery,
  encodeData,
  OK,
  ORDER_STATUS,
  reply,
  RETRY,
} from './jd-game-card-answers.js';
import type { PlatformIntake, PlatformType } from './platform-type.js';

const settings = z.strictObject({
  type: z.literal('jd-game-card'),
  customerId: text,
  encoding: keyword('utf-8', 'gbk').default('utf-8'),
  cardCallbackUrl: httpUrl.optional(),
  ...jdSettings,
});
type Settings = z.output<typeof settings>;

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
const cardOrderData = z.object({ skuId: identifier, buyNum: quantity, totalPrice: yuanAsFen.optional() });
const orderData = cardOrderData.extend({ gameAccount: identifier });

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
          return { ...NOT_AUTHENTIC, signedText: signedTextOf(jdGameCardSigning(withoutCards(envelope))) };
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

  const query = async (json: string, request: InboundRequest): Promise<Reply> => {
    const { orderId } = validate(numbered, parseJson(json), 'data');
    return answerToQuery(await findJdOrder(intake, request, orderId, settings));
  };

  return [
    handler('/order', async (json, request) => {
      const data = validate(numbered, parseJson(json), 'data');
      if (!('skuId' in data || 'gameAccount' in data)) return answerToOrder(NOT_AN_ORDER);
      const verdict = await takeJdOrder(intake, request, data.orderId, () => {
        const { skuId, gameAccount, buyNum, totalPrice } = validate(orderData, withoutBlanks(data), 'data');
        return { productCode: skuId, account: gameAccount, quantity: buyNum, paidFen: totalPrice };
      });
      return answerToOrder(verdict);
    }),
    handler('/card/order', async (json, request) => {
      const data = validate(numbered, parseJson(json), 'data');
      if (!('skuId' in data)) return answerToOrder(NOT_AN_ORDER);
      const takesCards = settings.cardCallbackUrl !== undefined;
      const verdict = await takeJdOrder(intake, request, data.orderId, () => {
        const { skuId, buyNum, totalPrice } = validate(cardOrderData, withoutBlanks(data), 'data');
        return {
          productCode: skuId,
          account: '',
          quantity: buyNum,
          paidFen: totalPrice,
          takesCards,
        };
      });
      return answerToOrder(takesCards ? verdict : lackingSetting(verdict, 'cardCallbackUrl'));
    }),
    handler('/query', query),
    handler('/card/query', query),
  ];
}

/** JD sends no cards, but one of our own callbacks may come back, and base64 hides nothing. */
function withoutCards(envelope: FormFields): FormFields {
  return Buffer.from(envelope.data ?? '', 'base64').includes('cardinfos')
    ? { ...envelope, data: HIDDEN }
    : envelope;
}

function connect({ callbackUrl, cardCallbackUrl, customerId, secret: [secret] }: Settings): Platform {
  return {
    async notify({ outOrderId: orderId, succeeded, failure, cards, isForCards }, call) {
      const url = cards || isForCards ? cardCallbackUrl : callbackUrl;
      if (url === undefined) return unsendable('orders for cards need the setting cardCallbackUrl');
      const written = cards && cardInfosOf(cards);
      if (written?.problem) return unsendable(written.problem);

      const result = succeeded
        ? { orderStatus: ORDER_STATUS.succeeded, cardinfos: written?.value }
        : { orderStatus: ORDER_STATUS.failed, ...((failure && FAILURES[failure]) ?? NOT_FULFILLED) };
      const envelope = {
        customerId,
        data: encodeData({ orderId, ...result }),
        timestamp: compactTimestamp(),
      };
      const form = { ...envelope, sign: jdGameCardSignature(envelope, secret) };
      return callJd(url, form, call, { codeField: 'retCode', readings: CALLBACK_ANSWERS });
    },
  };
}
