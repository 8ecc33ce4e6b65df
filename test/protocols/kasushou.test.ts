import { hash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { offlineConfig } from '../support/configs.ts';
import { ask, notify } from '../support/suppliers.ts';

const WRITTEN = { type: 'kasushou', userId: 'U1', apiKey: 'testkey' };
const KSS = { ...WRITTEN, order: { product: '12' } };

const orders = (...list) => ({
  code: 200,
  data: list.map((fields) => ({
    external_orderno: 'ORDER0001',
    ordersn: 'D1',
    total_price: '49.5000',
    ...fields,
  })),
});
/** The charge fails with these words, and the query after it gets this answer. */
const failing =
  (msg, toQuery) =>
  ({ url }) =>
    url.endsWith('/buy') ? { code: 400, msg } : toQuery;

test('an order is sorted JSON, signed in a header, with its data and the most that it may cost', async () => {
  const order = { product: '12', quantity: 2, maxCostFen: 9950, data: { GAME_ZONE: 7 } };
  const { requests } = await ask(
    { ...KSS, order, dataFields: { GAME_ZONE: 'zone' }, notifyUrl: 'https://shop.example/n' },
    'charge',
    '',
  );
  const [{ url, headers, body }] = requests;
  expect([url, body]).toEqual([
    '/api/v1/order/buy',
    '{"attach":{"zone":"7","recharge_account":"13800000000"},"external_orderno":"ORDER0001","id":12,"quantity":2,"safe_price":"99.50","url":"https://shop.example/n"}',
  ]);
  expect(headers).toMatchObject({ userid: 'U1', sign: hash('sha1', `${headers.timestamp}${body}testkey`) });
});

test.each([
  [{ status: 1 }, 'pending'],
  [{ status: '2' }, 'pending'],
  [{ status: 3, has_back_money: '0.00' }, 'charged'],
  [{ status: 3 }, 'charged'],
  [{ status: 3, has_back_money: '0.0001' }, 'unknown'],
  [{ status: 4, has_back_money: 49.5 }, 'try-another'],
  [{ status: 5, has_back_money: '49.50' }, 'try-another'],
  [{ status: 5, has_back_money: '49.4999' }, 'unknown'],
  [{ status: 5 }, 'unknown'],
  [{ status: 5, total_price: undefined }, 'unknown'],
  [{ status: -1 }, 'unknown'],
  [{ status: 5, has_back_money: '49.50', external_orderno: 'ORDER0002' }, 'unknown'],
])('a query that finds %j is %s', async (fields, reading) => {
  expect(await ask(KSS, 'query', orders(fields))).toMatchObject({ reading });
});

test.each([
  [orders(), 'not-found'],
  [{ code: 400, msg: '该订单不存在' }, 'not-found'],
  [{ code: 400, msg: '签名错误' }, 'unknown'],
  [{ code: 500, msg: '订单不存在' }, 'unknown'],
  [{ code: 200, data: null }, 'unknown'],
  [orders({ status: 3 }, { status: 5, has_back_money: 49.5 }), 'unknown'],
])('a query answered %j is %s', async (answer, reading) => {
  expect(await ask(KSS, 'query', answer)).toMatchObject({ reading });
});

test('an order that is taken is pending, whatever status comes with it', async () => {
  const answer = { code: 200, data: { ordersn: 'D1', total_price: '49.5000', status: 5 } };
  expect(await ask(KSS, 'charge', answer)).toMatchObject({
    reading: 'pending',
    supplierOrderId: 'D1',
    costFen: 4950,
  });
});

test.each([
  [orders(), 'try-another'],
  [orders({ status: 2 }), 'pending'],
  [orders({ status: 3 }), 'charged'],
  [{ code: 400, msg: '签名错误' }, 'unknown'],
  ['<html>', 'unknown'],
])('a failed order, with %j to the query after it, is %s', async (toQuery, reading) => {
  expect(await ask(KSS, 'charge', failing('下单失败', toQuery))).toMatchObject({ reading });
});

test('words that the user has mapped decide without a query', async () => {
  const settings = { ...KSS, errorMessages: { charge: { 余额不足: 'unavailable' } } };
  const { reading, requests } = await ask(settings, 'charge', failing('账户余额不足', orders()));
  expect([reading, requests.length]).toEqual(['unavailable', 1]);
});

test('an order whose data would replace the account is not sent', async () => {
  const order = { product: '12', data: { recharge_account: 'other' } };
  expect(await ask({ ...KSS, order }, 'charge', '')).toMatchObject({ reading: 'try-another', requests: [] });
});

test('cards are ordered without an account, taken only from the query of a done order, and not quoted', async () => {
  const settings = { ...KSS, order: { product: '12', wantsCards: true } };
  const card_list = [{ card_no: '', card_password: 'CARD-1' }];
  const bought = await ask(settings, 'charge', { code: 200, data: { status: 3, card_list } });
  expect(JSON.parse(bought.requests[0].body)).toEqual({ external_orderno: 'ORDER0001', id: 12, quantity: 1 });
  expect((await ask(settings, 'query', orders({ status: 3, card_list }))).cards).toEqual([
    { secret: 'CARD-1' },
  ]);
  const others = [
    bought,
    await ask(settings, 'query', orders({ status: 5, has_back_money: 49.5, card_list })),
    await ask(KSS, 'query', { code: 500, card_list }),
    await notify(WRITTEN, JSON.stringify({ recharge_hints: 'CARD-1', card_list, sign: 'wrong' })),
  ];
  expect(JSON.stringify(others)).not.toContain('CARD-1');
});

test('a notification in JSON is signed with its types kept, and any refund contradicts a charge', async () => {
  const json = '{"external_orderno":"ORDER0001","has_back_money":1.50,"status":3,"time":"1700000000000"}';
  const body = json.replace('{', `{"sign":"${hash('sha1', `1700000000000${json}testkey`)}",`);
  expect(await notify(WRITTEN, body)).toMatchObject({
    body: 'ok',
    taken: [{ requestId: 'ORDER0001', claim: 'declined' }],
  });
  expect(await notify(WRITTEN, body.replace('1.50', '0'))).toMatchObject({ status: 401, taken: [] });
});

test('a product without the supplier’s id is refused at start', () => {
  expect(() => offlineConfig({ suppliers: { a: { ...WRITTEN, token: undefined } } })).toThrow(
    "products.vip.supplierCodes.a must be the supplier's product id",
  );
});
