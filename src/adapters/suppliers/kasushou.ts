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
import { isSignedBy, signatureOf, signedTextOf } from '../../lib/http/signatures.js';
import {
  kasushouJson,
  kasushouNotificationSigning,
  kasushouSigning,
} from '../../lib/http/supplier-signatures.js';
import { balanceInFen, roundToFen } from '../../lib/input/amounts.js';
import { parseJsonOrUndefined } from '../../lib/input/json.js';
import { baseUrl, bearerToken, flag, httpUrl, secretList, text } from '../../lib/input/setting-fields.js';
import { send, unexplained } from '../http-client/outbound.js';
import { asText, readFields, textAt } from './description/documents.js';
import { READINGS, type Reading } from './description/readings.js';
import { ownReadings } from './error-codes.js';
import { vendorNotifications } from './notification.js';
import { commonSettings, lowBalanceYuan, type SupplierType } from './supplier-type.js';

const settings = z.strictObject({
  type: z.literal('kasushou'),
  baseUrl,
  userId: bearerToken,
  apiKey: secretList(),
  notifyUrl: httpUrl.optional(),
  accountField: text.default('recharge_account'),
  deduplicates: flag.default(false),
  errorMessages: ownReadings(text),
  lowBalanceYuan,
  ...commonSettings,
});
type Settings = z.output<typeof settings>;

const PRODUCT_ID = /^[1-9]\d*$/;
const NO_SUCH_ORDER = '订单不存在';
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

/** What a call gave, or the words with which it failed, or why it is neither. */
type Reply = { data: unknown } | { message: string } | SupplierAnswer;

function connect(settings: Settings): Supplier {
  const { notifyUrl: url, accountField, errorMessages } = settings;

  async function query({ requestId }: ChargeRequest, call: CallContext): Promise<SupplierAnswer> {
    // Without `day: 0`, only the last 30 days are searched.
    const reply = await post(settings, '/order/info', { external_orderno: requestId, day: 0 }, call);
    if ('status' in reply) return reply;
    if ('data' in reply) return readOrders(reply.data, requestId);
    const builtIn = reply.message.includes(NO_SUCH_ORDER) ? 'not-found' : 'unknown';
    const answer = { ...READINGS[readingOf(reply.message, errorMessages.query) ?? builtIn], ...reply };
    return answer.status === 'unknown' ? { ...answer, isWorking: true } : answer;
  }

  async function charge(request: ChargeRequest, call: CallContext): Promise<SupplierAnswer> {
    const { requestId: external_orderno, product, account, quantity, data = {} } = request;
    const details = Object.fromEntries(Object.entries(data).map(([name, value]) => [name, asText(value)]));
    const attach = { ...details, [accountField]: account };
    const order = { id: new LosslessNumber(product), quantity, external_orderno, url, attach };
    const reply = await post(settings, '/order/buy', order, call);
    if ('status' in reply) return reply;
    // Whatever status this answer has, it does not say what was refunded.
    if ('data' in reply) return { status: 'pending', ...detailsOf(reply.data) };
    const reading = readingOf(reply.message, errorMessages.charge);
    return reading
      ? { ...READINGS[reading], ...reply }
      : afterFailure(reply.message, await query(request, call));
  }

  async function balance(call: CallContext): Promise<number> {
    const reply = await post(settings, '/user/info', {}, call);
    if (!('data' in reply)) throw new Error(reply.message);
    const balanceFen = balanceInFen(textAt(reply.data, 'balance'));
    if (balanceFen === undefined) throw new Error(`there is no balance in ${asText(reply.data)}`);
    return balanceFen;
  }

  return { charge, query, balance };
}

/** "Failed" is also the answer to a duplicate, so only the query tells whether there is an order. */
function afterFailure(message: string, found: SupplierAnswer): SupplierAnswer {
  switch (found.status) {
    case 'not-found':
      return { ...READINGS['try-another'], message };
    case 'unknown':
    case 'not-sent':
      return { status: 'unknown', message: `${message}; the query after it: ${found.message}` };
    default:
      return found;
  }
}

async function post(
  { baseUrl, userId, apiKey }: Settings,
  path: string,
  fields: object,
  call: CallContext,
): Promise<Reply> {
  const [timestamp, body] = [String(Date.now()), kasushouJson(fields)];
  const signing = kasushouSigning(timestamp, body);
  const signed = { signedText: signedTextOf(signing), signature: signatureOf(signing, apiKey[0]) };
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
  if (code === '400') return { message: textAt(answer, 'msg') ?? '' };
  return unexplained({ ...response, text: response.text.replace(/"card_list".*/s, '"card_list" [secret]') });
}

function readingOf(message: string, readings: ReadonlyMap<string, Reading>): Reading | undefined {
  return [...readings].find(([part]) => message.includes(part))?.[1];
}

function readOrders(orders: unknown, requestId: string): SupplierAnswer {
  if (!Array.isArray(orders)) return { status: 'unknown', message: 'the answer holds no list of orders' };
  if (orders.length === 0) return { status: 'not-found' };
  const ours = (orders as unknown[]).filter((order) => textAt(order, 'external_orderno') === requestId);
  const [order] = ours;
  if (ours.length !== 1)
    return {
      status: 'unknown',
      message: `the answer holds ${ours.length} orders with this id`,
      isWorking: true,
    };
  return {
    ...stateOf(order),
    ...detailsOf(order),
    hasCards: textAt(order, 'card_list.0') !== undefined || undefined,
  };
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
    return { ...READINGS['try-another'], message: `cancelled and refunded: ${hints}` };
  const message = `status ${status}, with ${refunded ?? 'nothing'} of ${total} refunded: ${hints}`;
  return { status: 'unknown', message, isWorking: true };
}

function detailsOf(order: unknown): Pick<SupplierAnswer, 'supplierOrderId' | 'costFen'> {
  return { supplierOrderId: textAt(order, 'ordersn'), costFen: roundToFen(textAt(order, 'total_price')) };
}

function readNotification(request: InboundRequest, { apiKey }: Settings): NotificationReading {
  const fields = readFields(request);
  const signing = kasushouNotificationSigning(fields);
  if (!isSignedBy(asText(fields.sign), signing, apiKey))
    return { status: 'refused', signedText: signedTextOf(signing) };
  // Any refund of an order that was closed as charged is for a person to see.
  const claim = Number(textAt(fields, 'has_back_money')) > 0 ? 'declined' : stateOf(fields).status;
  return { status: 'authentic', requestId: textAt(fields, 'external_orderno') ?? '', claim, reply: 'ok' };
}
