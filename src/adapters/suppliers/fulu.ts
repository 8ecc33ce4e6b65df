import { LosslessNumber, stringify } from 'lossless-json';
import { z } from 'zod';
import type {
  ChargeRequest,
  NotificationReading,
  Supplier,
  SupplierAnswer,
} from '../../domain/orders/supplier.js';
import type { CallContext } from '../../engine/pool/call-context.js';
import { JSON_HEADERS, type InboundRequest } from '../../lib/http/inbound.js';
import { isSignedBy, signatureOf, signedTextOf } from '../../lib/http/signatures.js';
import { fuluSigning } from '../../lib/http/supplier-signatures.js';
import { balanceInFen, roundToFen } from '../../lib/input/amounts.js';
import { parseJsonOrUndefined } from '../../lib/input/json.js';
import { baseUrl, flag, secretList, text } from '../../lib/input/setting-fields.js';
import { formatChinaTime } from '../../lib/time/zoned-time.js';
import { send, unexplained } from '../http-client/outbound.js';
import { asText, readFields, textAt } from './description/documents.js';
import { READINGS, type Reading } from './description/readings.js';
import { errorCodes, readingsOf, type CodeTable } from './error-codes.js';
import { vendorNotifications } from './notification.js';
import { commonSettings, lowBalanceYuan, type SupplierType } from './supplier-type.js';

const settings = z.strictObject({
  type: z.literal('fulu'),
  baseUrl,
  appKey: text,
  appSecret: secretList(),
  deduplicates: flag.default(true),
  errorCodes,
  lowBalanceYuan,
  ...commonSettings,
});
type Settings = z.output<typeof settings>;

const GATEWAY_PATH = '/api/getway';
const PRODUCT_ID = /^[1-9]\d*$/;
/** The order's `data` may hold these. */
const GAME_FIELDS = [
  ...['charge_game_name', 'charge_game_region', 'charge_game_srv', 'charge_game_role'],
  ...['charge_type', 'charge_ip'],
];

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
  ['failed', { ...READINGS['try-another'], message: 'Fulu reports that the top-up failed' }],
]);

export const fulu = {
  settings,
  // The vendor wants "no such order" to last this long before anybody believes it.
  quietPeriodMs: 120 * 60_000,
  limits: () => (code) => ({ needsFaceValue: !PRODUCT_ID.test(code), isSingleUnit: !PRODUCT_ID.test(code) }),
  problemWithCode(code, { name, hasFaceValue }) {
    const isClear = hasFaceValue
      ? code !== undefined || !PRODUCT_ID.test(name)
      : PRODUCT_ID.test(code ?? name);
    return isClear ? undefined : "must be Fulu's product id, or mobile for phone credit with a faceValueYuan";
  },
  deduplicates: ({ deduplicates }) => deduplicates,
  identity: ({ baseUrl, appKey }) => `${baseUrl} ${appKey}`,
  secrets: ({ appKey, appSecret }) => [appKey, ...appSecret],
  connect,
  notifications: (settings, { onNotification }) =>
    vendorNotifications(onNotification, (request) => readNotification(request, settings)),
} satisfies SupplierType<Settings>;

/** An error code with its words, or a result whose signature is right, or why it is neither. */
type Reply = { code: string; message: string } | { result: string } | SupplierAnswer;

function connect(settings: Settings): Supplier {
  const chargeCodes = readingsOf(CHARGE_CODES, settings.errorCodes.charge);
  const queryCodes = readingsOf(QUERY_CODES, settings.errorCodes.query);
  return {
    async charge(request, call) {
      return readOrder(await callGateway(settings, ...orderOf(request), call), request, chargeCodes);
    },
    async query(request, call) {
      const content = { customer_order_no: request.requestId };
      const reply = await callGateway(settings, 'fulu.order.info.get', content, call);
      const answer = readOrder(reply, request, queryCodes);
      return answer.status === 'unknown' && 'code' in reply ? { ...answer, isWorking: true } : answer;
    },
    async balance(call) {
      const reply = await callGateway(settings, 'fulu.user.info.get', {}, call);
      if (!('result' in reply)) throw new Error(reply.message);
      const balanceFen = balanceInFen(textAt(reply.result, 'balance'));
      if (balanceFen === undefined) throw new Error(`there is no balance in ${reply.result}`);
      return balanceFen;
    },
  };
}

function orderOf(request: ChargeRequest): [method: string, content: object] {
  const { requestId: customer_order_no, product, account, quantity, faceValueFen = 0, data } = request;
  if (!PRODUCT_ID.test(product))
    return [
      'fulu.order.mobile.add',
      { customer_order_no, charge_phone: account, charge_value: faceValueFen / 100 },
    ];
  const game = Object.fromEntries(GAME_FIELDS.map((name) => [name, textAt(data, name)]));
  const product_id = new LosslessNumber(product);
  return [
    'fulu.order.direct.add',
    { customer_order_no, product_id, buy_num: quantity, charge_account: account, ...game },
  ];
}

async function callGateway(
  { baseUrl, appKey, appSecret }: Settings,
  method: string,
  content: object,
  call: CallContext,
): Promise<Reply> {
  const envelope = {
    ...{ app_key: appKey, method, timestamp: formatChinaTime(Date.now(), 'YYYY-MM-DD HH:mm:ss') },
    ...{ version: '2.0', format: 'json', charset: 'utf-8', sign_type: 'md5', app_auth_token: '' },
    biz_content: stringify(content),
  };
  const signing = fuluSigning(JSON.stringify(envelope));
  const signed = { signedText: signedTextOf(signing), signature: signatureOf(signing, appSecret[0]) };
  const url = baseUrl.endsWith(GATEWAY_PATH) ? baseUrl : baseUrl + GATEWAY_PATH;
  const body = JSON.stringify({ ...envelope, sign: signed.signature });
  const response = await send({ method: 'POST', url, headers: JSON_HEADERS, body, signed }, call);
  if (response.status !== 'answered') return response;

  const answer = parseJsonOrUndefined(response.text);
  const [code, message = '', result = '', sign] = ['code', 'message', 'result', 'sign'].map((name) =>
    textAt(answer, name),
  );
  if (response.httpStatus !== 200 || code === undefined) return unexplained(response);
  if (code !== '0') return { code, message: `${code} ${message}` };
  return isSignedBy(sign, fuluSigning(result), appSecret)
    ? { result }
    : { status: 'unknown', message: 'the signature of the answer is wrong; is appSecret right?' };
}

function readOrder(reply: Reply, request: ChargeRequest, codes: Map<string, Reading>): SupplierAnswer {
  if ('status' in reply) return reply;
  if ('code' in reply) return { ...READINGS[codes.get(reply.code) ?? 'unknown'], message: reply.message };

  const order = parseJsonOrUndefined(reply.result);
  // Anagrams sign alike, so the signature does not show that the answer is about this request.
  if (textAt(order, 'customer_order_no') !== request.requestId)
    return { status: 'unknown', message: 'the answer is about another request' };
  const state = textAt(order, 'order_state');
  const answer = STATES.get(state);
  if (!answer) return { status: 'unknown', message: `the state of the order is ${state}`, isWorking: true };
  return {
    ...answer,
    supplierOrderId: textAt(order, 'order_id'),
    costFen: roundToFen((Number(textAt(order, 'order_price')) * request.quantity).toFixed(6)),
    hasCards: textAt(order, 'cards.0') !== undefined || undefined,
  };
}

function readNotification(request: InboundRequest, { appSecret }: Settings): NotificationReading {
  const { sign, ...fields } = readFields(request);
  const signing = fuluSigning(stringify(fields) ?? '');
  if (!isSignedBy(asText(sign), signing, appSecret))
    return { status: 'refused', signedText: signedTextOf(signing) };
  const requestId = textAt(fields, 'customer_order_no') ?? '';
  return { status: 'authentic', requestId, claim: STATES.get(fields.order_status)?.status, reply: 'success' };
}
