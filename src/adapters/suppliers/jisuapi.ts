import { z } from 'zod';
import type { Supplier, SupplierAnswer } from '../../domain/orders/supplier.js';
import type { CallContext } from '../../engine/pool/call-context.js';
import { md5 } from '../../lib/digest.js';
import type { FormFields } from '../../lib/http/inbound.js';
import { roundToFen } from '../../lib/input/amounts.js';
import { baseUrl, flag, text } from '../../lib/input/setting-fields.js';
import { send } from '../http-client/outbound.js';
import {
  answerReaders,
  code,
  errorCodes,
  faceValueYuan,
  resultFields,
  type CodeTable,
  type ResultFields,
} from './coded-answer.js';
import { signedFormNotifications } from './notification.js';
import { commonSettings, type SupplierType } from './supplier-type.js';

const settings = z.strictObject({
  type: z.literal('jisuapi'),
  baseUrl,
  appKey: text,
  appSecret: text,
  deduplicates: flag.default(false),
  errorCodes,
  ...commonSettings,
});
type Settings = z.output<typeof settings>;

/** Key, quota, address, maintenance. The business codes are not public. */
const CHARGE_CODES: CodeTable = { unavailable: [101, 102, 103, 104, 105, 106, 107, 108] };

const STATES = new Map<unknown, SupplierAnswer>([
  ['0', { status: 'pending' }],
  ['1', { status: 'charged' }],
  ['2', { status: 'declined', reason: 'try-another', message: 'jisuapi reports that the top-up failed' }],
]);

const NOTIFICATION_FIELDS = ['amount', 'mobile', 'orderno', 'outorderno', 'rechargestatus', 'totalfee'];

const envelope = z
  .object({ status: code, msg: z.string().catch(''), result: resultFields })
  .transform(({ status: code, msg: message, result }) => ({ code, message, result }));

export const jisuapi = {
  settings,
  sellsPhoneCredit: true,
  deduplicates: ({ deduplicates }) => deduplicates,
  // The key is all that names the account, and replacing a bad key must not park the open requests.
  identity: ({ baseUrl }) => baseUrl,
  secrets: ({ appKey, appSecret }) => [appKey, appSecret],
  connect,
  notifications: ({ appSecret }, onNotification) =>
    signedFormNotifications(onNotification, (form) => ({
      signature: md5(NOTIFICATION_FIELDS.map((name) => form[name] ?? '').join('') + appSecret),
      requestId: form.outorderno,
      claim: STATES.get(form.rechargestatus)?.status,
    })),
} satisfies SupplierType<Settings>;

function connect({ baseUrl, appKey, appSecret, errorCodes }: Settings): Supplier {
  const read = answerReaders(
    { envelope, codes: { charge: CHARGE_CODES, query: {} }, readResult },
    errorCodes,
  );
  const get = (path: string, parameters: FormFields, call: CallContext): ReturnType<typeof send> => {
    const query = new URLSearchParams({ appkey: appKey, ...parameters }).toString();
    return send({ method: 'GET', url: `${baseUrl}${path}?${query}` }, call);
  };

  return {
    charge(request, call) {
      const [mobile, amount, outorderno] = [request.account, faceValueYuan(request), request.requestId];
      const sign = md5(amount + mobile + outorderno + appSecret);
      return get('/recharge', { mobile, amount, outorderno, sign }, call).then(read.charge);
    },
    query: ({ requestId }, call) => get('/orderdetail', { outorderno: requestId }, call).then(read.query),
  };
}

/** The result has a `status` of its own, which is not the outcome. */
function readResult({ rechargestatus, orderno, totalfee }: ResultFields): SupplierAnswer | undefined {
  const answer = STATES.get(rechargestatus);
  return answer && { ...answer, supplierOrderId: orderno, costFen: roundToFen(totalfee) };
}
