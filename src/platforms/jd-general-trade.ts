import { z } from 'zod';
import { text } from '../config/settings.js';
import { identifier, wholeNumber } from '../input/fields.js';
import { InputError, validate } from '../input/input-error.js';
import { MAX_FEN } from '../input/money.js';
import { describeRefusal, quantity } from '../orders/admission.js';
import type { Refusal } from '../orders/order.js';
import { stateOf, type OrderState } from '../orders/status.js';
import {
  jsonReply,
  readParameters,
  type InboundRequest,
  type Parameters,
  type Reply,
  type Route,
} from '../wire/inbound.js';
import { isSameDigest, md5, signedPairs } from '../wire/signatures.js';
import {
  callJd,
  findJdOrder,
  jdOrderNumber,
  jdSettings,
  jdTimestamp,
  NOT_AN_ORDER,
  takeJdOrder,
  withoutBlanks,
  type Standing,
} from './jd.js';
import type { CallbackAnswer, OrderDesk, Platform, PlatformType } from './platform.js';

const settings = z.strictObject({ type: z.literal('jd-general-trade'), vendorId: text, ...jdSettings });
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

const orderFields = z.object({
  wareNo: identifier,
  produceAccount: identifier,
  quantity,
  totalPrice: wholeNumber(0, MAX_FEN).optional(),
});

interface Answer {
  code: string;
  produceStatus: number;
  jdOrderNo?: bigint;
  agentOrderNo?: string;
  /** Not part of the protocol, and so only for the log. */
  problem?: string;
}

export const jdGeneralTrade = {
  settings,
  secrets: ({ secret }) => [secret],
  routes,
  connect,
} satisfies PlatformType<Settings>;

export function jdGeneralTradeSignature(parameters: Parameters, secret: string): string {
  return md5(signedPairs(parameters, ['sign', 'signType']).flat().join('') + secret);
}

function routes(settings: Settings, desk: OrderDesk): Route[] {
  const route = (
    path: string,
    handle: (number: string, parameters: Parameters, request: InboundRequest) => Promise<Standing>,
  ): Route => ({
    methods: ['POST'],
    path,
    async handle(request) {
      try {
        const parameters = readParameters(request);
        // No order number is echoed to a stranger: our signed answer would pass as a query for it.
        if (!isAuthentic(parameters, settings))
          return signed(undecided(CODE.badSignature, 'sign or vendorId is missing or wrong'), settings);
        const number = validate(jdOrderNumber, parameters.jdOrderNo, 'jdOrderNo');
        return signed(
          { ...answerFor(await handle(number, parameters, request)), jdOrderNo: BigInt(number) },
          settings,
        );
      } catch (error) {
        if (error instanceof InputError) return signed(undecided(CODE.badParameter, error.message), settings);
        throw error;
      }
    },
  });

  return [
    route('/beginDistill', async (number, parameters, request) =>
      !('wareNo' in parameters || 'produceAccount' in parameters)
        ? NOT_AN_ORDER
        : takeJdOrder(desk, request, number, () => {
            const { wareNo, produceAccount, quantity, totalPrice } = validate(
              orderFields,
              withoutBlanks(parameters),
              'the order',
            );
            return { productCode: wareNo, account: produceAccount, quantity, paidFen: totalPrice };
          }),
    ),
    route('/findDistill', (number, _, request) => findJdOrder(desk, request, number, settings)),
  ];
}

function isAuthentic(parameters: Parameters, { secret, vendorId }: Settings): boolean {
  // A query names no vendor.
  return (
    isSameDigest(parameters.sign, jdGeneralTradeSignature(parameters, secret)) &&
    (parameters.vendorId ?? vendorId) === vendorId
  );
}

function answerFor({ order, problem }: Standing): Answer {
  if (!order) return undecided(CODE.systemError, problem);
  const { refusal } = order.terms;
  const state = stateOf(order.status);
  const known = { produceStatus: PRODUCE_STATUS[state], agentOrderNo: order.id };
  if (refusal)
    return { ...known, code: REFUSAL_CODES[refusal], problem: problem ?? describeRefusal(refusal) };
  return { ...known, code: state === 'processing' ? CODE.inProgress : CODE.success };
}

function undecided(code: string, problem: string): Answer {
  return { code, produceStatus: PRODUCE_STATUS.processing, problem };
}

function signed({ problem, ...answer }: Answer, { secret }: Settings): Reply {
  const fields = { ...answer, signType: 'MD5', timestamp: jdTimestamp() };
  const asText = Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, String(value)]));
  return { ...jsonReply(200, { ...fields, sign: jdGeneralTradeSignature(asText, secret) }), problem };
}

function connect({ callbackUrl, vendorId, secret }: Settings): Platform {
  return {
    notify({ orderId, outOrderId, succeeded, quantity }, call) {
      const parameters = {
        vendorId,
        jdOrderNo: outOrderId,
        agentOrderNo: orderId,
        produceStatus: String(PRODUCE_STATUS[succeeded ? 'succeeded' : 'failed']),
        quantity: String(quantity),
        timestamp: jdTimestamp(),
      };
      const form = { ...parameters, sign: jdGeneralTradeSignature(parameters, secret) };
      return callJd(callbackUrl, form, call, { codeField: 'code', readings: CALLBACK_ANSWERS });
    },
  };
}
