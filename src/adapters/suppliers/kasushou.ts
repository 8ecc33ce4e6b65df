import { LosslessNumber } from 'lossless-json';
import { z } from 'zod';
import type {
  ChargeRequest,
  NotificationReading,
  Supplier,
  SupplierAnswer,
} from '../../domain/orders/supplier.js';
import type { CallContext } from '../../engine/pool/call-context.js';
import type { InboundRequest } from '../../lib/http/inbound.js';
import { isSignedBy, sign, signedTextOf } from '../../lib/http/signatures.js';
import {
  kasushouJson,
  kasushouNotificationSigning,
  kasushouSigning,
} from '../../lib/http/supplier-signatures.js';
import { roundToFen } from '../../lib/input/amounts.js';
import { parseJsonOrUndefined } from '../../lib/input/json.js';
import { baseUrl, bearerToken, flag, httpUrl, secretList, text } from '../../lib/input/setting-fields.js';
import { HIDDEN } from '../../lib/logging/redaction.js';
import { formatYuan } from '../../lib/money.js';
import { send, unexplained } from '../http-client/outbound.js';
import { cardsAt, ownWords, readCards } from './description/cards.js';
import { dataFields, fieldsFrom } from './description/data-fields.js';
import { asText, readFields, textAt, valueAt } from './description/documents.js';
import { READINGS, type Reading } from './description/readings.js';
import { ownReadings } from './error-codes.js';
import { vendorNotifications } from './notification.js';
import { balanceSettings, commonSettings, type SupplierType } from './supplier-type.js';
import { declineIfUnsendable } from './description/unsendable.js';
import { balanceIn, readError, undecided, type VendorError, type VendorReply } from './vendor-reply.js';

const settings = z.strictObject({
  type: z.literal('kasushou'),
  baseUrl,
  userId: bearerToken,
  apiKey: secretList(),
  notifyUrl: httpUrl.optional(),
  accountField: text.default('recharge_account'),
  dataFields: dataFields(text),
  deduplicates: flag.default(false),
  errorMessages: ownReadings(text),
  ...balanceSettings,
  ...commonSettings,
});
type Settings = z.output<typeof settings>;

const PRODUCT_ID = /^[1-9]\d*$/;
const NO_SUCH_ORDER = '订单不存在';
const CARD_PATHS = { number: 'card_no', secret: 'card_password' };
/** The fields of a notification that cannot hold a card. */
const PLAIN_FIELDS = ['external_orderno', 'ordersn', 'status', 'total_price', 'has_back_money', 'time'];
const STATUS = { waiting: '1', inProgress: '2', done: '3', cancelled: '4', refunded: '5' };

export const kasushou = {
  settings,
  problemWithCode: (code, { name }) =>
    PRODUCT_ID.test(code ?? name) ? undefined : "must be the supplier's product id, which is a number",
  deduplicates: ({ deduplicates }) => deduplicates,
  identity: ({ baseUrl, userId }) => `${baseUrl} ${userId}`,
  secrets: ({ apiKey }) => [...apiKey],
  connect,
  notifications: (settings, { onNotification }) =>
    vendorNotifications(onNotification, (request) => readNotification(request, settings)),
} satisfies SupplierType<Settings>;

function connect(settings: Settings): Supplier {
  const { charge: toCharge, query: toQuery } = settings.errorMessages;
  const queryReadings = [...toQuery, [NO_SUCH_ORDER, 'not-found'] as const];

  async function query({ requestId }: ChargeRequest, call: CallContext): Promise<SupplierAnswer> {
    // Without `day: 0`, only the last 30 days are searched.
    const reply = await post(settings, '/order/info', { external_orderno: requestId, day: 0 }, call);
    if ('status' in reply) return reply;
    if ('data' in reply) return readOrders(reply.data, requestId);
    return readMapped(reply, 'query', queryReadings) ?? readError(reply, 'query');
  }

  async function charge(request: ChargeRequest, call: CallContext): Promise<SupplierAnswer> {
    const reply = await post(settings, '/order/buy', orderOf(request, settings), call);
    if ('status' in reply) return reply;
    // Whatever status this answer has, it does not say what was refunded.
    if ('data' in reply) return { status: 'pending', ...detailsOf(reply.data) };
    return readMapped(reply, 'charge', [...toCharge]) ?? afterFailure(reply, await query(request, call));
  }

  return {
    charge: (request, call) => charge(request, call).catch(declineIfUnsendable),
    query,
    balance: async (call) => balanceIn(await post(settings, '/user/info', {}, call)),
  };
}

function orderOf(request: ChargeRequest, { notifyUrl: url, accountField, dataFields }: Settings): object {
  const { requestId: external_orderno, product, account, quantity, data, maxCostFen } = request;
  const safe_price = maxCostFen === undefined ? undefined : formatYuan(maxCostFen);
  const order = { id: new LosslessNumber(product), quantity, external_orderno, safe_price, url };
  if (request.wantsCards) return order;
  const details = fieldsFrom(data, dataFields, (field) => field !== accountField);
  return { ...order, attach: { ...details, [accountField]: account } };
}

/** "Failed" is also the answer to a duplicate, so only the query tells whether there is an order. */
function afterFailure(error: VendorError, found: SupplierAnswer): SupplierAnswer {
  switch (found.status) {
    case 'not-found':
      return readError(error, 'charge', 'try-another');
    case 'unknown':
    case 'not-sent':
      return {
        ...readError(error, 'charge'),
        message: `${error.message}; the query after it: ${found.message}`,
      };
    default:
      return found;
  }
}

async function post(
  { baseUrl, userId, apiKey }: Settings,
  path: string,
  fields: object,
  call: CallContext,
): Promise<VendorReply> {
  const [timestamp, body] = [String(Date.now()), kasushouJson(fields)];
  const signed = sign(kasushouSigning(timestamp, body), apiKey[0]);
  const headers = {
    'content-type': 'application/json; charset=utf-8',
    ...{ UserId: userId, Timestamp: timestamp, Sign: signed.signature },
  };
  const url = `${baseUrl.replace(/\/api\/v1$/, '')}/api/v1${path}`;
  const response = await send({ method: 'POST', url, headers, body, signed }, call);
  if (response.status !== 'answered') return response;

  const answer = response.httpStatus === 200 ? parseJsonOrUndefined(response.text) : undefined;
  const code = textAt(answer, 'code');
  if (code === '200') return { data: (answer as { data?: unknown }).data };
  if (code === '400') return { code, message: textAt(answer, 'msg') ?? '' };
  return unexplained({ ...response, text: response.text.replace(/"card_list".*/s, '"card_list" [secret]') });
}

function readMapped(
  error: VendorError,
  call: 'charge' | 'query',
  readings: (readonly [words: string, reading: Reading])[],
): SupplierAnswer | undefined {
  const [words, reading] = readings.find(([part]) => error.message.includes(part)) ?? [];
  return reading && { ...readError(error, call, reading), summary: words };
}

function readOrders(orders: unknown, requestId: string): SupplierAnswer {
  if (!Array.isArray(orders)) return { status: 'unknown', ...ownWords('the answer holds no list of orders') };
  if (orders.length === 0) return { status: 'not-found' };
  const ours = (orders as unknown[]).filter((order) => textAt(order, 'external_orderno') === requestId);
  const [order] = ours;
  if (ours.length !== 1) return undecided(`the answer holds ${ours.length} orders with this id`);
  const state = stateOf(order);
  // A refunded order can still list its cards.
  const cards = state.status === 'charged' ? cardsAt(valueAt(order, 'card_list'), CARD_PATHS) : [];
  return { ...state, ...detailsOf(order), ...readCards(cards) };
}

/** A refund of a part may mean that a part was delivered, which only a person can settle. */
function stateOf(order: unknown): SupplierAnswer {
  const [status, total, refunded, hints = ''] = [
    'status',
    'total_price',
    'has_back_money',
    'recharge_hints',
  ].map((name) => textAt(order, name));
  const isRefundedInFull = Boolean(refunded && total) && Number(refunded) === Number(total);
  if (status === STATUS.waiting || status === STATUS.inProgress) return READINGS.pending;
  if (status === STATUS.done && Number(refunded ?? 0) === 0) return READINGS.charged;
  if ((status === STATUS.cancelled || status === STATUS.refunded) && isRefundedInFull)
    return {
      ...READINGS['try-another'],
      summary: 'cancelled and refunded',
      message: `cancelled and refunded: ${hints}`,
    };
  return undecided(`status ${status}, with ${refunded ?? 'nothing'} of ${total} refunded`, hints);
}

function detailsOf(order: unknown): Pick<SupplierAnswer, 'supplierOrderId' | 'costFen'> {
  return { supplierOrderId: textAt(order, 'ordersn'), costFen: roundToFen(textAt(order, 'total_price')) };
}

function readNotification(request: InboundRequest, { apiKey }: Settings): NotificationReading {
  const fields = readFields(request);
  if (!isSignedBy(asText(fields.sign), kasushouNotificationSigning(fields), apiKey)) {
    const shown = Object.keys(fields).map(
      (name) => [name, PLAIN_FIELDS.includes(name) ? fields[name] : HIDDEN] as const,
    );
    return {
      status: 'refused',
      signedText: signedTextOf(kasushouNotificationSigning(Object.fromEntries(shown))),
    };
  }
  // Any refund of an order that was closed as charged is for a person to see.
  const claim = Number(textAt(fields, 'has_back_money')) > 0 ? 'declined' : stateOf(fields).status;
  return { status: 'authentic', requestId: textAt(fields, 'external_orderno') ?? '', claim, reply: 'ok' };
}
