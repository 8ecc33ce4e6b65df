import { z } from 'zod';
import { baseUrl, destinationSettings, flag, text } from '../config/settings.js';
import { roundToFen } from '../input/money.js';
import type { CallContext } from '../pool/call-context.js';
import { statementSettings } from '../statements/settings.js';
import { FORM_HEADERS, send, unexplained } from '../wire/outbound.js';
import { md5 } from '../wire/signatures.js';
import {
  code,
  codeReader,
  errorCodes,
  faceValueYuan,
  readCodedAnswer,
  readEnvelope,
  resultFields,
  type CodeTable,
  type ResultFields,
} from './coded-answer.js';
import { signedFormNotifications } from './notification.js';
import { lowBalanceYuan, type Supplier, type SupplierAnswer, type SupplierType } from './supplier.js';

const settings = z.strictObject({
  type: z.literal('juhe'),
  baseUrl,
  openId: text,
  key: text,
  deduplicates: flag.default(true),
  errorCodes,
  lowBalanceYuan,
  statement: statementSettings,
  ...destinationSettings,
});
type Settings = z.output<typeof settings>;

const CHARGE_CODES: CodeTable = {
  final: [208505],
  'try-another': [208501, 208502, 208503, 208504, 208506, 208514],
  unavailable: [
    208515, 208517, 10001, 10002, 10003, 10004, 10005, 10007, 10008, 10009, 10011, 10012, 10013, 10020, 10021,
  ],
  // A duplicate order id: the earlier copy of this request exists.
  pending: [208516],
};
const QUERY_CODES: CodeTable = { 'not-found': [208509] };

const STATES = new Map<unknown, SupplierAnswer>([
  ['0', { status: 'pending' }],
  ['1', { status: 'charged' }],
  ['9', { status: 'declined', reason: 'try-another', message: 'juhe reports that the top-up failed' }],
]);

const envelope = z
  .object({ error_code: code, reason: z.string().catch(''), result: resultFields })
  .transform(({ error_code: code, reason: message, result }) => ({ code, message, result }));

export const juhe = {
  settings,
  sellsPhoneCredit: true,
  deduplicates: ({ deduplicates }) => deduplicates,
  identity: ({ baseUrl, openId }) => `${baseUrl} ${openId}`,
  secrets: ({ key, openId }) => [key, openId],
  connect,
  // `sta` is not signed, which is one more reason to take no notification at its word.
  notifications: ({ key }, desk) =>
    signedFormNotifications(desk, ({ sporder_id = '', orderid = '', sta }) => ({
      signature: md5(key + sporder_id + orderid),
      requestId: orderid,
      claim: STATES.get(sta)?.status,
    })),
} satisfies SupplierType<Settings>;

export function juheOrderSignature(
  { openId, key }: Pick<Settings, 'openId' | 'key'>,
  order: { phoneno: string; cardnum: string; orderid: string },
): string {
  return md5(openId + key + order.phoneno + order.cardnum + order.orderid);
}

function connect(settings: Settings): Supplier {
  const chargeCodes = codeReader('charge', CHARGE_CODES, settings.errorCodes);
  const queryCodes = codeReader('query', QUERY_CODES, settings.errorCodes);
  // By POST, so that the key stays out of proxies' access logs.
  const post = (
    path: string,
    parameters: Record<string, string>,
    call: CallContext,
  ): ReturnType<typeof send> => {
    const body = new URLSearchParams({ key: settings.key, ...parameters }).toString();
    return send({ method: 'POST', url: settings.baseUrl + path, headers: FORM_HEADERS, body }, call);
  };

  return {
    async charge(request, call) {
      const order = { phoneno: request.account, cardnum: faceValueYuan(request), orderid: request.requestId };
      const response = await post(
        '/onlineorder',
        { ...order, sign: juheOrderSignature(settings, order) },
        call,
      );
      return readCodedAnswer(response, envelope, chargeCodes, readResult);
    },
    async query({ requestId }, call) {
      return readCodedAnswer(
        await post('/ordersta', { orderid: requestId }, call),
        envelope,
        queryCodes,
        readResult,
      );
    },
    async balance(call) {
      const timestamp = String(Math.floor(Date.now() / 1000));
      const response = await post(
        '/yue',
        { timestamp, sign: md5(settings.openId + settings.key + timestamp) },
        call,
      );
      if (response.status !== 'answered') throw new Error(response.message);
      const answer = readEnvelope(response, envelope);
      const balanceFen = answer?.code === '0' ? roundToFen(answer.result.money) : undefined;
      if (balanceFen === undefined) throw new Error(unexplained(response).message);
      return balanceFen;
    },
  };
}

function readResult(result: ResultFields): SupplierAnswer | undefined {
  const answer = STATES.get(result.game_state);
  return (
    answer && {
      ...answer,
      supplierOrderId: result.sporder_id,
      costFen: roundToFen(result.ordercash ?? result.uordercash),
    }
  );
}
