import { z } from 'zod';
import { baseUrl, flag, secretList, text } from '../../lib/input/setting-fields.js';
import { fromDescription } from './custom.js';
import { description, type Description } from './description/schema.js';
import { errorCodes, HTTP_OK, rulesOf, type CodeTable } from './error-codes.js';
import { balanceSettings, commonSettings, type SupplierType } from './supplier-type.js';

const settings = z.strictObject({
  type: z.literal('juhe'),
  baseUrl,
  openId: text,
  key: secretList(),
  deduplicates: flag.default(true),
  errorCodes,
  ...balanceSettings,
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

const LISTED_STATES = { '0': 'pending', '1': 'charged', '9': 'failed' };

const STATES = [
  { state: '0', is: 'pending' },
  { state: '1', is: 'charged' },
  { state: '9', is: 'try-another', message: 'juhe reports that the top-up failed' },
];

export const juhe = {
  settings,
  deduplicates: ({ deduplicates }) => deduplicates,
  identity: ({ baseUrl, openId }) => `${baseUrl} ${openId}`,
  ...fromDescription(describe),
} satisfies SupplierType<Settings>;

function describe({ baseUrl, openId, key, errorCodes }: Settings): Description {
  const states = STATES.map(({ state, ...rule }) => ({
    when: { ...HTTP_OK, error_code: '0', 'result.game_state': state },
    ...rule,
  }));
  const orderCall = {
    // By POST, so that the key stays out of proxies' access logs.
    encoding: 'form',
    supplierOrderId: 'result.sporder_id',
    costYuan: ['result.ordercash', 'result.uordercash'],
    message: ['error_code', 'reason'],
  };
  return description.parse({
    baseUrl,
    secret: key,
    secrets: { openId },
    fields: { key: '{secret}' },
    sign: { field: 'sign' },
    charge: {
      ...orderCall,
      path: '/onlineorder',
      fields: { phoneno: '{account}', cardnum: '{faceValueYuan}', orderid: '{requestId}' },
      sign: { text: '{openId}{secret}{phoneno}{cardnum}{orderid}' },
      answers: [...states, ...rulesOf('error_code', CHARGE_CODES, errorCodes.charge)],
    },
    query: {
      ...orderCall,
      path: '/ordersta',
      fields: { orderid: '{requestId}' },
      sign: 'none',
      answers: [...states, ...rulesOf('error_code', QUERY_CODES, errorCodes.query)],
    },
    balance: {
      path: '/yue',
      encoding: 'form',
      fields: { timestamp: '{timestamp}' },
      sign: { text: '{openId}{secret}{timestamp}' },
      when: { ...HTTP_OK, error_code: '0' },
      balanceYuan: 'result.money',
    },
    // It cannot be asked for a day.
    list: {
      path: '/orderlist',
      encoding: 'form',
      fields: { page: '{page}', pagesize: '100' },
      sign: 'none',
      when: { ...HTTP_OK, error_code: '0' },
      rows: 'result.data',
      pageCount: 'result.totalpage',
      requestId: 'uorderid',
      supplierOrderId: 'sporder_id',
      costYuan: 'uordercash',
      time: 'addtime',
      results: Object.entries(LISTED_STATES).map(([state, is]) => ({ when: { game_state: state }, is })),
    },
    notification: {
      requestId: 'orderid',
      reply: 'success',
      // `sta` is not signed, which is one more reason to take no notification at its word.
      sign: { text: '{secret}{sporder_id}{orderid}' },
      answers: STATES.map(({ state, is }) => ({ when: { sta: state }, is })),
    },
  });
}
