import { z } from 'zod';
import { baseUrl, flag, secretList, text } from '../../lib/input/setting-fields.js';
import { fromDescription } from './custom.js';
import { description, type Description } from './description/schema.js';
import { errorCodes, HTTP_OK, rulesOf, type CodeTable } from './error-codes.js';
import { commonSettings, type SupplierType } from './supplier-type.js';

const settings = z.strictObject({
  type: z.literal('jisuapi'),
  baseUrl,
  appKey: text,
  appSecret: secretList(),
  deduplicates: flag.default(false),
  errorCodes,
  ...commonSettings,
});
type Settings = z.output<typeof settings>;

/** Key, quota, address, maintenance. The business codes are not public. */
const CHARGE_CODES: CodeTable = { unavailable: [101, 102, 103, 104, 105, 106, 107, 108] };

const STATES = [
  { state: '0', is: 'pending' },
  { state: '1', is: 'charged' },
  { state: '2', is: 'try-another', message: 'jisuapi reports that the top-up failed' },
];

export const jisuapi = {
  settings,
  deduplicates: ({ deduplicates }) => deduplicates,
  // The key is all that names the account, and replacing a bad key must not park the open requests.
  identity: ({ baseUrl }) => baseUrl,
  ...fromDescription(describe),
} satisfies SupplierType<Settings>;

function describe({ baseUrl, appKey, appSecret, errorCodes }: Settings): Description {
  // The result has a `status` of its own, which is not the outcome.
  const states = STATES.map(({ state, ...rule }) => ({
    when: { ...HTTP_OK, status: '0', 'result.rechargestatus': state },
    ...rule,
  }));
  const orderCall = {
    encoding: 'query',
    supplierOrderId: 'result.orderno',
    costYuan: 'result.totalfee',
    message: ['status', 'msg'],
  };
  return description.parse({
    baseUrl,
    secret: appSecret,
    secrets: { appKey },
    fields: { appkey: '{appKey}' },
    sign: { field: 'sign' },
    charge: {
      ...orderCall,
      path: '/recharge',
      fields: { mobile: '{account}', amount: '{faceValueYuan}', outorderno: '{requestId}' },
      sign: { text: '{amount}{mobile}{outorderno}{secret}' },
      answers: [...states, ...rulesOf('status', CHARGE_CODES, errorCodes.charge)],
    },
    query: {
      ...orderCall,
      path: '/orderdetail',
      fields: { outorderno: '{requestId}' },
      sign: 'none',
      answers: [...states, ...rulesOf('status', {}, errorCodes.query)],
    },
    notification: {
      requestId: 'outorderno',
      reply: 'success',
      sign: { text: '{amount}{mobile}{orderno}{outorderno}{rechargestatus}{totalfee}{secret}' },
      answers: STATES.map(({ state, is }) => ({ when: { rechargestatus: state }, is })),
    },
  });
}
