import { z } from 'zod';
import { quantity } from '../../domain/orders/admission.js';
import type { Refusal } from '../../domain/orders/order.js';
import type { CallbackAnswer, Platform } from '../../domain/orders/platform.js';
import { stateForPlatform } from '../../domain/orders/reversal.js';
import type { OrderState } from '../../domain/orders/status.js';
import {
  jsonReply,
  readParameters,
  type FormFields,
  type HttpHandler,
  type InboundRequest,
  type Reply,
} from '../../lib/http/inbound.js';
import { isSignedBy, signedTextOf } from '../../lib/http/signatures.js';
import { jdGeneralTradeSignature, jdGeneralTradeSigning } from '../../lib/http/vendor-signatures.js';
import { identifier, wholeNumber } from '../../lib/input/fields.js';
import { text } from '../../lib/input/setting-fields.js';
import { validate } from '../../lib/input/validate.js';
import { HIDDEN } from '../../lib/logging/redaction.js';
import { MAX_FEN } from '../../lib/money.js';
import { InputError } from '../../lib/reasons/errors.js';
import { describeReason } from '../../lib/reasons/reason.js';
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
  type JdVerdict,
} from './jd.js';
import { encryptedProductOf } from './jd-cards.js';
import type { PlatformIntake, PlatformType } from './platform-type.js';

const settings = z.strictObject({
  type: z.literal('jd-general-trade'),
  vendorId: text,
  aesKey: text
    .refine((key) => Buffer.byteLength(key) === 32, 'must be the 32 characters that JD assigned')
    .optional(),
  ...jdSettings,
});
type Settings = z.output<typeof settings>;

const CODE = {
  success: 'JDO_200',
  inProgress: 'JDO_201',
  badParameter: 'JDO_303',
  badSignature: 'JDO_304',
  systemError: 'JDO_500',
};
const REFUSAL_CODES: Record<Refusal, string> = {
  'unknown-order': CODE.success,
  'unknown-product': 'JDO_302',
  'over-limit': 'JDO_302',
  malformed: CODE.badParameter,
  quantity: CODE.badParameter,
  price: CODE.badParameter,
};
/** JD refunds on 2. */
const PRODUCE_STATUS: Record<OrderState, number> = { succeeded: 1, failed: 2, processing: 3 };

const CALLBACK_ANSWERS = new Map<string, CallbackAnswer['status']>([
  ['0', 'delivered'],
  ['10', 'unavailable'],
  ['11', 'unavailable'],
  ['19', 'unavailable'],
  ['500', 'unknown'],
]);

const cardOrderFields = z.object({
  wareNo: identifier,
  produceAccount: identifier.default(''),
  quantity,
  totalPrice: wholeNumber(0, MAX_FEN).optional(),
});

const orderFields = cardOrderFields.extend({ produceAccount: identifier });

interface Answer {
  code: string;
  produceStatus: number;
  jdOrderNo?: bigint;
  agentOrderNo?: string;
  /** The cards, encrypted. */
  product?: string;
  /** Not part of the protocol, and so only for the log. */
  problem?: string;
}

/** No order number is echoed to a stranger: our signed answer would pass as a query for it. */
const NOT_AUTHENTIC = undecided(CODE.badSignature, 'sign or vendorId is missing or wrong');

export const jdGeneralTrade = {
  settings,
  secrets: ({ secret, aesKey }) => [...secret, aesKey ?? ''],
  handlers,
  connect,
} satisfies PlatformType<Settings>;

function handlers(settings: Settings, intake: PlatformIntake): HttpHandler[] {
  const handler = (
    path: string,
    handle: (number: string, parameters: FormFields, request: InboundRequest) => Promise<JdVerdict>,
  ): HttpHandler => ({
    methods: ['POST'],
    path,
    async handle(request) {
      try {
        const parameters = readParameters(request);
        const signing = jdGeneralTradeSigning(parameters);
        if (!isSignedBy(parameters.sign, signing, settings.secret))
          return {
            ...signed(NOT_AUTHENTIC, settings),
            signedText: signedTextOf(jdGeneralTradeSigning(withoutCards(parameters))),
          };
        // A query names no vendor.
        if ((parameters.vendorId ?? settings.vendorId) !== settings.vendorId)
          return signed(NOT_AUTHENTIC, settings);
        const number = validate(jdOrderNumber, parameters.jdOrderNo, 'jdOrderNo');
        return signed(
          { ...answerFor(await handle(number, parameters, request), settings), jdOrderNo: BigInt(number) },
          settings,
        );
      } catch (error) {
        if (error instanceof InputError) return signed(undecided(CODE.badParameter, error.message), settings);
        throw error;
      }
    },
  });

  return [
    handler('/beginDistill', async (number, parameters, request) => {
      if (!('wareNo' in parameters || 'produceAccount' in parameters)) return NOT_AN_ORDER;
      const takesCards = settings.aesKey !== undefined;
      const verdict = await takeJdOrder(intake, request, number, () => {
        const { wareNo, produceAccount, quantity, totalPrice } = validate(
          intake.sellsCards(parameters.wareNo ?? '') ? cardOrderFields : orderFields,
          withoutBlanks(parameters),
          'the order',
        );
        return { productCode: wareNo, account: produceAccount, quantity, paidFen: totalPrice, takesCards };
      });
      return takesCards ? verdict : lackingSetting(verdict, 'aesKey');
    }),
    handler('/findDistill', (number, _, request) => findJdOrder(intake, request, number, settings)),
  ];
}

/** JD sends no cards, but one of our own callbacks may come back. */
function withoutCards(parameters: FormFields): FormFields {
  return parameters.product ? { ...parameters, product: HIDDEN } : parameters;
}

function answerFor({ order, cards, problem }: JdVerdict, { aesKey }: Settings): Answer {
  if (!order) return undecided(CODE.systemError, problem);
  const { refusal } = order.terms;
  const state = stateForPlatform(order);
  const known = { produceStatus: PRODUCE_STATUS[state], agentOrderNo: order.id };
  if (refusal)
    return { ...known, code: REFUSAL_CODES[refusal], problem: problem ?? describeReason({ code: refusal }) };
  if (!cards) return { ...known, code: state === 'processing' ? CODE.inProgress : CODE.success };
  const product = encryptedProductOf(cards, aesKey);
  return product.problem === undefined
    ? { ...known, code: CODE.success, product: product.value }
    : undecided(CODE.systemError, product.problem);
}

function undecided(code: string, problem: string): Answer {
  return { code, produceStatus: PRODUCE_STATUS.processing, problem };
}

function signed({ problem, ...answer }: Answer, { secret: [secret] }: Settings): Reply {
  const fields = { ...answer, signType: 'MD5', timestamp: compactTimestamp() };
  const asText = Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, String(value)]));
  return { ...jsonReply(200, { ...fields, sign: jdGeneralTradeSignature(asText, secret) }), problem };
}

function connect({ callbackUrl, vendorId, aesKey, secret: [secret] }: Settings): Platform {
  return {
    async notify({ orderId, outOrderId, succeeded, quantity, cards }, call) {
      const product = cards && encryptedProductOf(cards, aesKey);
      if (product?.problem !== undefined) return unsendable(product.problem);
      const parameters = {
        vendorId,
        jdOrderNo: outOrderId,
        agentOrderNo: orderId,
        produceStatus: String(PRODUCE_STATUS[succeeded ? 'succeeded' : 'failed']),
        quantity: String(quantity),
        ...(product && { product: product.value }),
        timestamp: compactTimestamp(),
      };
      const form = { ...parameters, sign: jdGeneralTradeSignature(parameters, secret) };
      return callJd(callbackUrl, form, call, { codeField: 'code', readings: CALLBACK_ANSWERS });
    },
  };
}
