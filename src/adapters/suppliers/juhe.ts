import { z } from 'zod';
import type { Supplier, SupplierAnswer } from '../../domain/orders/supplier.js';
import type { CallContext } from '../../engine/pool/call-context.js';
import { md5 } from '../../lib/digest.js';
import { FORM_HEADERS, type FormFields } from '../../lib/http/inbound.js';
import { roundToFen } from '../../lib/input/amounts.js';
import { baseUrl, flag, text } from '../../lib/input/setting-fields.js';
import { send, unexplained } from '../http-client/outbound.js';
import {
  answerReaders,
  code,
  errorCodes,
  faceValueYuan,
  parseCodedAnswer,
  resultFields,
  type CodeTable,
  type ResultFields,
} from './coded-answer.js';
import { signedFormNotifications } from './notification.js';
import { commonSettings, lowBalanceYuan, type SupplierType } from './supplier-type.js';

const settings = z.strictObject({
  type: z.literal('juhe'),
  baseUrl,
  openId: text,
  key: text,
  deduplicates: flag.default(true),
  errorCodes,
  lowBalanceYuan,
  ...commonSettings,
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
  notifications: ({ key }, onNotification) =>
    signedFormNotifications(onNotification, ({ sporder_id = '', orderid = '', sta }) => ({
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
  const codes = { charge: CHARGE_CODES, query: QUERY_CODES };
  const read = answerReaders({ envelope, codes, readResult }, settings.errorCodes);
  // By POST, so that the key stays out of proxies' access logs.
  const post = (path: string, parameters: FormFields, call: CallContext): ReturnType<typeof send> => {
    const body = new URLSearchParams({ key: settings.key, ...parameters }).toString();
    return send({ method: 'POST', url: settings.baseUrl + path, headers: FORM_HEADERS, body }, call);
  };

  return {
    async charge(request, call) {
      const order = { phoneno: request.account, cardnum: faceValueYuan(request), orderid: request.requestId };
      return read.charge(
        await post('/onlineorder', { ...order, sign: juheOrderSignature(settings, order) }, call),
      );
    },
    query: ({ requestId }, call) => post('/ordersta', { orderid: requestId }, call).then(read.query),
    async balance(call) {
      const timestamp = String(Math.floor(Date.now() / 1000));
      const sign = md5(settings.openId + settings.key + timestamp);
      const response = await post('/yue', { timestamp, sign }, call);
      if (response.status !== 'answered') throw new Error(response.message);
      const answer = parseCodedAnswer(response, envelope);
      const balanceFen = answer?.code === '0' ? roundToFen(answer.result.money) : undefined;
      if (balanceFen === undefined) throw new Error(unexplained(response).message);
      return balanceFen;
    },
  };
}

function readResult(result: ResultFields): SupplierAnswer | undefined {
  const answer = STATES.get(result.game_state);
  const costFen = roundToFen(result.ordercash ?? result.uordercash);
  return answer && { ...answer, supplierOrderId: result.sporder_id, costFen };
}
