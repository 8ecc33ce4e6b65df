import { hash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { callOf, cannedServer } from '../support/canned-server.ts';
import { offlineConfig, offlineRules } from '../support/configs.ts';
import { ask, connect, notify } from '../support/suppliers.ts';

const SECRET = '0123456789abcdef0123456789abcdef';
const FULU = { type: 'fulu', appKey: 'testkey', appSecret: SECRET };
const OFFLINE = { suppliers: { a: { ...FULU, token: undefined } } };

const sign = (text, secret = SECRET) => hash('md5', [...text].sort().join('') + secret);
const signed = (result) => ({ code: 0, message: 'ok', result, sign: sign(result) });
const order = (fields) => signed(JSON.stringify({ customer_order_no: 'ORDER0001', ...fields }));

test('phone credit is ordered by its face value, in a signed envelope', async () => {
  const { requests } = await ask(FULU, 'charge', '');
  const { sign: given, ...envelope } = JSON.parse(requests[0].body);
  expect(requests[0].url).toBe('/api/getway');
  expect(envelope).toMatchObject({
    method: 'fulu.order.mobile.add',
    app_auth_token: '',
    biz_content: '{"customer_order_no":"ORDER0001","charge_phone":"13800000000","charge_value":50}',
  });
  expect(Math.abs(Date.parse(`${envelope.timestamp}+08:00`) - Date.now())).toBeLessThan(60_000);
  expect(given).toBe(sign(JSON.stringify(envelope)));
});

test('a product id is ordered directly, with the order’s data in its game fields', async () => {
  const data = { GAME_ZONE: '华东一区', charge_type: 'Q币', note: 'x', empty: '' };
  const dataFields = { GAME_ZONE: 'charge_game_region', note: 'ignore' };
  const { requests } = await ask(
    { ...FULU, dataFields, order: { product: '10000585', quantity: 3, data } },
    'charge',
    '',
  );
  const { method, biz_content } = JSON.parse(requests[0].body);
  expect([method, JSON.parse(biz_content)]).toEqual([
    'fulu.order.direct.add',
    {
      customer_order_no: 'ORDER0001',
      product_id: 10000585,
      buy_num: 3,
      charge_account: '13800000000',
      charge_game_region: '华东一区',
      charge_type: 'Q币',
    },
  ]);
});

test.each([
  ['7', { GAME_ZONE: '1' }],
  ['7', { charge_account: 'other' }],
  ['7', { charge_game_srv: '1', server: '2' }],
  ['mobile', { server: '2' }],
])('an order of %s is not sent if a member of %j would be lost', async (product, data) => {
  const settings = { ...FULU, dataFields: { server: 'charge_game_srv' }, order: { product, data } };
  expect(await ask(settings, 'charge', '')).toMatchObject({
    reading: 'try-another',
    message: expect.stringContaining(`no field for data.${Object.keys(data).at(-1)}`),
    requests: [],
  });
});

test('cards are ordered without an account, and decrypted with the secret that signed them', async () => {
  const settings = {
    ...FULU,
    appSecret: ['f'.repeat(32), SECRET],
    order: { product: '7', wantsCards: true },
  };
  const [{ body }] = (await ask(settings, 'charge', '')).requests;
  expect(JSON.parse(body)).toMatchObject({
    method: 'fulu.order.card.add',
    biz_content: '{"customer_order_no":"ORDER0001","product_id":7,"buy_num":1}',
  });
  const read = (card) => ask(settings, 'query', order({ order_state: 'success', cards: [card] }));
  const card = {
    card_number: '',
    card_pwd: 'nDTfYVPDnosQxwLRJrn+uA==',
    card_deadline: '2030-01-02 00:00:00',
  };
  expect((await read(card)).cards).toEqual([{ secret: 'CARD-0001', expiresAt: '2030-01-02' }]);
  expect(await read({ ...card, card_pwd: 'AAAAAAAAAAAAAAAAAAAAAA==' })).toMatchObject({ reading: 'unknown' });
});

test.each([
  ['charge', 'unavailable', [1000, 1019, 2002, 2003]],
  ['charge', 'try-another', [3000, 3005, 3008, 4000, 4002]],
  ['charge', 'final', [4004]],
  ['charge', 'pending', [4010]],
  ['charge', 'unknown', [1020, 4008, 4009, 4011, 4012, 5000]],
  ['query', 'not-found', [4011]],
  ['query', 'unknown', [1010, 3005, 4004, 5000]],
])('%s is %s for the codes %j', async (method, reading, codes) => {
  for (const code of codes)
    expect(await ask(FULU, method, { code, message: 'x' })).toMatchObject({ reading });
});

test.each([
  ['untreated', 'pending'],
  ['processing', 'pending'],
  ['success', 'charged'],
  ['failed', 'try-another'],
  ['refunding', 'unknown'],
  [null, 'unknown'],
])('the state %j is %s', async (order_state, reading) => {
  expect(await ask(FULU, 'query', order({ order_state }))).toMatchObject({ reading });
});

test('a result counts only if it is signed, and about this request', async () => {
  const failed = order({ order_state: 'failed' });
  const anagram = { ...failed, result: failed.result.replace('ORDER0001', 'ORDER0010') };
  for (const answer of [
    { ...failed, sign: sign(failed.result, 'other') },
    { ...failed, sign: null },
    anagram,
  ])
    expect(await ask(FULU, 'query', answer)).toMatchObject({ reading: 'unknown' });
  expect(await ask({ ...FULU, appSecret: ['newer', SECRET] }, 'query', failed)).toMatchObject({
    reading: 'try-another',
  });
});

test('the cost is the price of a unit times the quantity, rounded once', async () => {
  const answer = order({ order_state: 'success', order_id: '19062837751058701652', order_price: 1.005 });
  expect(await ask({ ...FULU, order: { product: '7', quantity: 3 } }, 'query', answer)).toMatchObject({
    supplierOrderId: '19062837751058701652',
    costFen: 302,
  });
});

test('cards are marked, and not quoted', async () => {
  const answer = await ask(
    FULU,
    'query',
    order({ order_state: 'success', cards: [{ card_number: 'SEALED' }] }),
  );
  expect(answer).toMatchObject({ reading: 'charged', hasCards: true });
  expect(JSON.stringify(answer)).not.toContain('SEALED');
});

test('the balance is read from the result as it was signed', async () => {
  const { url } = await cannedServer(signed('{"name":"测试","balance":10.50,"is_open":1}'));
  expect(await connect(FULU, `${url}/api/getway`).balance(callOf())).toBe(1050);
});

test('a notification is taken as JSON or as a form, with its empty fields signed', async () => {
  const fields = { customer_order_no: 'ORDER0001', order_status: 'failed', operator_serial_number: '' };
  const authentic = { ...fields, sign: sign(JSON.stringify(fields)) };
  for (const body of [JSON.stringify(authentic), String(new URLSearchParams(authentic))])
    expect(await notify(FULU, body)).toMatchObject({
      body: 'success',
      taken: [{ requestId: 'ORDER0001', claim: 'declined' }],
    });
  expect(await notify(FULU, JSON.stringify({ ...authentic, order_status: 'success' }))).toMatchObject({
    status: 401,
    taken: [],
  });
});

test('the quiet period is two hours, unless the supplier sets its own', () => {
  const settings = { ...OFFLINE, products: { vip: { faceValueYuan: 50 } } };
  expect(['a', 'b'].map((name) => offlineRules(settings).suppliers.get(name).quietPeriodMs)).toEqual([
    7_200_000, 600_000,
  ]);
  const own = { ...settings, suppliers: { a: { ...OFFLINE.suppliers.a, quietPeriod: '3h' } } };
  expect(offlineRules(own).suppliers.get('a').quietPeriodMs).toBe(10_800_000);
});

test.each([
  ['a product with neither an id nor a face value', { vip: {} }],
  ['a mistyped id', { vip: { faceValueYuan: 50, supplierCodes: { a: '1000O585' } } }],
  ['a card without an id', { vip: { faceValueYuan: 50, delivers: 'cards' } }],
  [
    'phone credit whose name could be taken for an id',
    { vip: undefined, 50: { faceValueYuan: 50, suppliers: 'a' } },
  ],
])('%s is refused at start', (_, products) => {
  expect(() => offlineConfig({ ...OFFLINE, products })).toThrow(/supplierCodes\.a must be Fulu's product id/);
});

test('a quantity above 1 is offered for a product id, and not for phone credit', () => {
  const routes = (product) =>
    offlineRules({ ...OFFLINE, products: { vip: { faceValueYuan: 50, ...product } } })
      .routesOf({ product: 'vip', quantity: 2, terms: { faceValueFen: 5000, routes: [] } })
      .map(({ supplier }) => supplier);
  expect([routes({}), routes({ supplierCodes: { a: '10000585' } })]).toEqual([['b'], ['a', 'b']]);
});
