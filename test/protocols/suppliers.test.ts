import { describe, expect, test } from '@jest/globals';
import { callOf, cannedServer } from '../support/canned-server.ts';
import { freePort } from '../support/mysql-server.js';
import { ask, connect, REQUEST } from '../support/suppliers.ts';

const HTTP = { type: 'http', token: 'testtoken' };
const JUHE = { type: 'juhe', openId: 'JHtest', key: 'testkey' };

describe('the http supplier', () => {
  test('is sent the documented request', async () => {
    const { requests } = await ask(HTTP, 'charge', { status: 'pending' });
    expect(requests).toMatchObject([
      { method: 'POST', url: '/charges', headers: { authorization: 'Bearer testtoken' } },
    ]);
    expect(JSON.parse(requests[0].body)).toEqual({ ...REQUEST, faceValueFen: undefined });
  });

  test.each([
    ['charge', { status: 'declined', reason: 'final' }, 200, 'final'],
    ['charge', { status: 'declined' }, 200, 'unknown'],
    ['charge', { status: 'declined', reason: 'final' }, 400, 'unknown'],
    ['charge', { status: 'charged' }, 500, 'unknown'],
    ['charge', { status: 'charged', costFen: 'much', message: null, reason: null }, 200, 'charged'],
    ['charge', { status: 'not-found' }, 200, 'unknown'],
    ['charge', { status: 'not-sent' }, 200, 'unknown'],
    ['query', { status: 'not-found' }, 200, 'not-found'],
    ['query', { status: 'not-found' }, 404, 'unknown'],
    ['query', '', 404, 'unknown'],
  ])('%s answered %j with HTTP %d is %s', async (method, body, status, reading) => {
    expect(await ask(HTTP, method, body, status)).toMatchObject({ reading });
  });

  test('may give its order number as a long bare number', async () => {
    expect(
      await ask(HTTP, 'charge', '{"status":"charged","supplierOrderId":9007199254740993,"costFen":4950}'),
    ).toMatchObject({
      supplierOrderId: '9007199254740993',
      costFen: 4950,
    });
  });

  test.each(['"4950"', '4950.0', '4950'])('may give its cost as %s', async (cost) => {
    expect(await ask(HTTP, 'charge', `{"status":"charged","costFen":${cost}}`)).toMatchObject({
      costFen: 4950,
    });
  });

  test('is not followed where it redirects', async () => {
    const { reading, requests } = await ask(HTTP, 'charge', '', 307, { location: '/elsewhere' });
    expect([reading, requests.length]).toEqual(['unknown', 1]);
  });

  test('has its Retry-After passed on', async () => {
    expect(await ask(HTTP, 'charge', '', 503, { 'retry-after': '7' })).toMatchObject({
      reading: 'unknown',
      retryAfterMs: 7000,
    });
  });

  test('was certainly not sent a request if it refused the connection', async () => {
    const supplier = connect(HTTP, `http://127.0.0.1:${await freePort()}`);
    expect(await supplier.charge(REQUEST, callOf())).toMatchObject({ status: 'not-sent' });
  });

  test('is sent nothing past the deadline, not even once the connection is made', async () => {
    const { url, requests } = await cannedServer({ status: 'charged' });
    expect(await connect(HTTP, url).charge(REQUEST, callOf(0))).toMatchObject({ status: 'not-sent' });
    await connect(HTTP, url).query(REQUEST, callOf());
    expect(requests).toMatchObject([{ method: 'GET', url: '/charges/ORDER0001' }]);
  });
});

describe('juhe', () => {
  test('is sent a signed form, with its key out of the URL', async () => {
    const { requests } = await ask(JUHE, 'charge', '');
    expect(requests[0].url).toBe('/onlineorder');
    expect(Object.fromEntries(new URLSearchParams(requests[0].body))).toEqual({
      key: 'testkey',
      phoneno: '13800000000',
      cardnum: '50',
      orderid: 'ORDER0001',
      sign: '9ed2ac0d8d67f768a8011769c94a54eb',
    });
  });

  test.each([
    ['charge', 'final', [208505]],
    ['charge', 'try-another', [208501, 208502, 208503, 208504, 208506, 208514]],
    ['charge', 'unavailable', [208517, 208515, 10001, 10005, 10007, 10009, 10011, 10013, 10020, 10021]],
    ['charge', 'pending', [208516]],
    ['charge', 'unknown', [10014, 208507, 208508, 208509, 10006, 10010, 999]],
    ['query', 'not-found', [208509]],
    ['query', 'unknown', [208505, 208501, 208517, 10001]],
  ])('%s is %s for the codes %j', async (method, reading, codes) => {
    for (const code of codes)
      expect(await ask(JUHE, method, { error_code: code, reason: 'x', result: null })).toMatchObject({
        reading,
      });
  });

  test.each([
    ['0', 'pending'],
    ['1', 'charged'],
    [1, 'charged'],
    ['9', 'try-another'],
    ['2', 'unknown'],
    [undefined, 'unknown'],
  ])('game_state %j is %s', async (state, reading) => {
    expect(await ask(JUHE, 'query', { error_code: 0, result: { game_state: state } })).toMatchObject({
      reading,
    });
  });

  test('reports its order number and cost', async () => {
    const result = { sporder_id: 'J1', uordercash: '49.505', game_state: '1' };
    expect(await ask(JUHE, 'query', { error_code: 0, result })).toMatchObject({
      supplierOrderId: 'J1',
      costFen: 4951,
    });
  });
});

describe('jisuapi', () => {
  const JISU = { type: 'jisuapi', appKey: 'testkey', appSecret: 'testsecret' };

  test('is sent one signed GET', async () => {
    const { requests } = await ask(JISU, 'charge', '');
    expect(requests).toMatchObject([
      {
        method: 'GET',
        url: '/recharge?appkey=testkey&mobile=13800000000&amount=50&outorderno=ORDER0001&sign=8336eb953772c66f83d807f56259fe9b',
      },
    ]);
  });

  test.each([
    ['charge', { status: 0, result: { rechargestatus: 0 } }, 'pending'],
    ['query', { status: '0', result: { rechargestatus: '1', status: 2 } }, 'charged'],
    ['query', { status: 0, result: { rechargestatus: 2, status: 1 } }, 'try-another'],
    ['query', { status: 0, result: { status: 1 } }, 'unknown'],
    ['charge', { status: '101', result: '' }, 'unavailable'],
    ['charge', { status: 108 }, 'unavailable'],
    ['charge', { status: 201 }, 'unknown'],
    ['query', { status: 101 }, 'unknown'],
  ])('%s answered %j is %s', async (method, body, reading) => {
    expect(await ask(JISU, method, body)).toMatchObject({ reading });
  });

  test.each([
    [JISU, (status) => ({ status })],
    [JUHE, (code) => ({ error_code: code })],
  ])('and juhe follow the user’s own readings, each for its own call only', async (written, answer) => {
    const settings = {
      ...written,
      errorCodes: {
        charge: { 201: 'final', 208505: 'unknown', 300: 'slow-down' },
        query: { 202: 'not-found' },
      },
    };
    expect(await ask(settings, 'charge', answer(201))).toMatchObject({ reading: 'final' });
    expect(await ask(settings, 'charge', answer(208505))).toMatchObject({ reading: 'unknown' });
    expect(await ask(settings, 'charge', answer(300))).toMatchObject({
      reading: 'unknown',
      retryAfterMs: 1000,
    });
    expect(await ask(settings, 'query', answer(201))).toMatchObject({ reading: 'unknown' });
    expect(await ask(settings, 'query', answer(202))).toMatchObject({ reading: 'not-found' });
  });
});

test.each([
  [JUHE, { error_code: 0, result: { game_state: '1' } }],
  [JUHE, { error_code: 208505 }],
  [
    { type: 'jisuapi', appKey: 'app', appSecret: 'key' },
    { status: 0, result: { rechargestatus: '2' } },
  ],
])('%j believes %j only with HTTP 200', async (settings, body) => {
  expect((await ask(settings, 'charge', body, 200)).reading).not.toBe('unknown');
  expect((await ask(settings, 'charge', body, 202)).reading).toBe('unknown');
});
