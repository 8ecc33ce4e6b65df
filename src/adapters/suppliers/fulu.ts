import { LosslessNumber, stringify } from 'lossless-json';
import { z } from 'zod';
import type {
  ChargeRequest,
  NotificationReading,
  Supplier,
  SupplierAnswer,
} from '../../domain/orders/supplier.js';
import type { InboundRequest } from '../../lib/http/inbound.js';
import { isSignedBy, signedTextOf } from '../../lib/http/signatures.js';
import { fuluSigning } from '../../lib/http/supplier-signatures.js';
import { roundToFen } from '../../lib/input/amounts.js';
import { baseUrl, flag, keyword, secretList, text } from '../../lib/input/setting-fields.js';
import { cardsAt, ownWords, readCards, type GivenCards } from './description/cards.js';
import { dataFields, fieldsFrom, IGNORE } from './description/data-fields.js';
import { asText, readFields, textAt, valueAt } from './description/documents.js';
import { READINGS } from './description/readings.js';
import { errorCodes, readingsOf, type CodeTable } from './error-codes.js';
import { callGateway, decryptCardField, type FuluReply } from './fulu-gateway.js';
import { vendorNotifications } from './notification.js';
import { balanceSettings, commonSettings, type SupplierType } from './supplier-type.js';
import { declineIfUnsendable } from './description/unsendable.js';
import { balanceIn, readError, undecided } from './vendor-reply.js';

const PRODUCT_ID = /^[1-9]\d*$/;
const PHONE_CREDIT = 'mobile';
const GAME_FIELDS = [
  ...['charge_game_name', 'charge_game_region', 'charge_game_srv', 'charge_game_role'],
  ...['charge_type', 'charge_ip'],
];
const CARD_PATHS = { number: 'card_number', secret: 'card_pwd', expiresAt: 'card_deadline' };

const settings = z.strictObject({
  type: z.literal('fulu'),
  baseUrl,
  appKey: text,
  appSecret: secretList(),
  deduplicates: flag.default(true),
  errorCodes,
  dataFields: dataFields(keyword(...GAME_FIELDS, IGNORE)),
  ...balanceSettings,
  ...commonSettings,
});
type Settings = z.output<typeof settings>;

const CHARGE_CODES: CodeTable = {
  final: [4004],
  'try-another': [3000, 3001, 3002, 3003, 3004, 3005, 3008, 4000, 4001, 4002],
  unavailable: [...Array.from({ length: 20 }, (_, index) => 1000 + index), 2002, 2003],
  // A duplicate order id: the earlier copy of this request exists.
  pending: [4010],
};
const QUERY_CODES: CodeTable = { 'not-found': [4011] };

const STATES = new Map<unknown, SupplierAnswer>([
  ['untreated', READINGS.pending],
  ['processing', READINGS.pending],
  ['success', READINGS.charged],
  ['failed', { ...READINGS['try-another'], ...ownWords('Fulu reports that the top-up failed') }],
]);

export const fulu = {
  settings,
  // The vendor wants "no such order" to last this long before anybody believes it.
  quietPeriodMs: 120 * 60_000,
  limits: () => (code) => ({ needsFaceValue: !PRODUCT_ID.test(code), isSingleUnit: !PRODUCT_ID.test(code) }),
  problemWithCode(code, { name, hasFaceValue, deliversCards }) {
    const isPhoneCredit = code === undefined ? !PRODUCT_ID.test(name) : code === PHONE_CREDIT;
    // A name that is a number may be a face value.
    const isProductId = PRODUCT_ID.test(code ?? (hasFaceValue ? '' : name));
    if (isProductId || (isPhoneCredit && hasFaceValue && !deliversCards)) return undefined;
    return `must be Fulu's product id${deliversCards ? '' : `, or ${PHONE_CREDIT} for phone credit with a faceValueYuan`}`;
  },
  deduplicates: ({ deduplicates }) => deduplicates,
  identity: ({ baseUrl, appKey }) => `${baseUrl} ${appKey}`,
  secrets: ({ appKey, appSecret }) => [appKey, ...appSecret],
  connect,
  notifications: (settings, { onNotification }) =>
    vendorNotifications(onNotification, (request) => readNotification(request, settings)),
} satisfies SupplierType<Settings>;

function connect(settings: Settings): Supplier {
  const codes = {
    charge: readingsOf(CHARGE_CODES, settings.errorCodes.charge),
    query: readingsOf(QUERY_CODES, settings.errorCodes.query),
  };
  const read = (reply: FuluReply, kind: keyof typeof codes, request: ChargeRequest): SupplierAnswer => {
    if ('status' in reply) return reply;
    return 'code' in reply ? readError(reply, kind, codes[kind].get(reply.code)) : readOrder(reply, request);
  };
  return {
    async charge(request, call) {
      try {
        return read(await callGateway(settings, ...orderOf(request, settings), call), 'charge', request);
      } catch (error) {
        return declineIfUnsendable(error);
      }
    },
    async query(request, call) {
      const content = { customer_order_no: request.requestId };
      return read(await callGateway(settings, 'fulu.order.info.get', content, call), 'query', request);
    },
    balance: async (call) => balanceIn(await callGateway(settings, 'fulu.user.info.get', {}, call)),
  };
}

function orderOf(request: ChargeRequest, { dataFields }: Settings): [method: string, content: object] {
  const { requestId: customer_order_no, product, account, quantity, faceValueFen = 0, data } = request;
  if (!PRODUCT_ID.test(product)) {
    const phone = { customer_order_no, charge_phone: account, charge_value: faceValueFen / 100 };
    return ['fulu.order.mobile.add', { ...phone, ...fieldsFrom(data, dataFields, () => false) }];
  }
  const goods = { customer_order_no, product_id: new LosslessNumber(product), buy_num: quantity };
  if (request.wantsCards) return ['fulu.order.card.add', goods];
  const game = fieldsFrom(data, dataFields, (field) => GAME_FIELDS.includes(field));
  return ['fulu.order.direct.add', { ...goods, charge_account: account, ...game }];
}

function readOrder(
  { data: order, secret }: { data: unknown; secret: string },
  request: ChargeRequest,
): SupplierAnswer {
  // Anagrams sign alike, so the signature does not show that the answer is about this request.
  if (textAt(order, 'customer_order_no') !== request.requestId)
    return { status: 'unknown', ...ownWords('the answer is about another request') };
  const state = textAt(order, 'order_state');
  const answer = STATES.get(state);
  if (!answer) return undecided('the order has an unknown state', state);
  const cards = answer.status === 'charged' ? cardsOf(order, secret, request) : {};
  if (!cards) return undecided('a card cannot be decrypted with appSecret');
  return {
    ...answer,
    ...cards,
    supplierOrderId: textAt(order, 'order_id'),
    costFen: roundToFen((Number(textAt(order, 'order_price')) * request.quantity).toFixed(6)),
  };
}

function cardsOf(order: unknown, key: string, { wantsCards }: ChargeRequest): GivenCards | undefined {
  const encrypted = cardsAt(valueAt(order, 'cards'), CARD_PATHS);
  if (!wantsCards) return encrypted.length > 0 ? { hasCards: true } : {};
  try {
    return readCards(
      encrypted.map(({ expiresAt, ...fields }) => {
        const [number, secret] = [fields.number, fields.secret].map((field) => decryptCardField(field, key));
        // A card with one field is redeemed by that field.
        return secret ? { number, secret, expiresAt } : { secret: number, expiresAt };
      }),
    );
  } catch {
    return undefined;
  }
}

function readNotification(request: InboundRequest, { appSecret }: Settings): NotificationReading {
  const { sign, ...fields } = readFields(request);
  const signing = fuluSigning(stringify(fields) ?? '');
  if (!isSignedBy(asText(sign), signing, appSecret))
    return { status: 'refused', signedText: signedTextOf(signing) };
  const requestId = textAt(fields, 'customer_order_no') ?? '';
  return { status: 'authentic', requestId, claim: STATES.get(fields.order_status)?.status, reply: 'success' };
}
