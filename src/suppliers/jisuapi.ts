import { z } from 'zod';
import { baseUrl, destinationSettings, flag, text } from '../config/settings.js';
import { roundToFen } from '../input/money.js';
import type { CallContext } from '../pool/call-context.js';
import { statementSettings } from '../statements/settings.js';
import type { Parameters } from '../wire/inbound.js';
import { send } from '../wire/outbound.js';
import { md5 } from '../wire/signatures.js';
import {
  code,
  codeReader,
  errorCodes,
  faceValueYuan,
  readCodedAnswer,
  resultFields,
  type CodeTable,
  type ResultFields,
} from './coded-answer.js';
import { signedFormNotifications } from './notification.js';
import type { Supplier, SupplierAnswer, SupplierType } from './supplier.js';

const settings = z.strictObject({
  type: z.literal('jisuapi'),
  baseUrl,
  appKey: text,
  appSecret: text,
  deduplicates: flag.default(false),
  errorCodes,
  statement: statementSettings,
  ...destinationSettings,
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
  notifications: ({ appSecret }, desk) =>
    signedFormNotifications(desk, (form) => ({
      signature: md5(NOTIFICATION_FIELDS.map((name) => form[name] ?? '').join('') + appSecret),
      requestId: form.outorderno,
      claim: STATES.get(form.rechargestatus)?.status,
    })),
} satisfies SupplierType<Settings>;

function jisuapiOrderSignature(
  { amount, mobile, outorderno }: Record<'amount' | 'mobile' | 'outorderno', string>,
  appSecret: string,
): string {
  return md5(amount + mobile + outorderno + appSecret);
}

function connect({ baseUrl, appKey, appSecret, errorCodes }: Settings): Supplier {
  const chargeCodes = codeReader('charge', CHARGE_CODES, errorCodes);
  const queryCodes = codeReader('query', {}, errorCodes);
  const get = (path: string, parameters: Parameters, call: CallContext): ReturnType<typeof send> =>
    send(
      {
        method: 'GET',
        url: `${baseUrl}${path}?${new URLSearchParams({ appkey: appKey, ...parameters }).toString()}`,
      },
      call,
    );

  return {
    async charge(request, call) {
      const order = {
        mobile: request.account,
        amount: faceValueYuan(request),
        outorderno: request.requestId,
      };
      const response = await get(
        '/recharge',
        { ...order, sign: jisuapiOrderSignature(order, appSecret) },
        call,
      );
      return readCodedAnswer(response, envelope, chargeCodes, readResult);
    },
    async query({ requestId }, call) {
      return readCodedAnswer(
        await get('/orderdetail', { outorderno: requestId }, call),
        envelope,
        queryCodes,
        readResult,
      );
    },
  };
}

/** The result has a `status` of its own, which is not the outcome. */
function readResult({ rechargestatus, orderno, totalfee }: ResultFields): SupplierAnswer | undefined {
  const answer = STATES.get(rechargestatus);
  return answer && { ...answer, supplierOrderId: orderno, costFen: roundToFen(totalfee) };
}
