import { expect, test } from '@jest/globals';
import { platformSettings, platformTypeOf } from '#src/adapters/platforms/platform-types.js';
import { md5 } from '#src/lib/digest.js';
import { douyinJson, douyinSigning } from '#src/lib/http/douyin-signature.js';
import { signatureOf } from '#src/lib/http/signatures.js';
import { parseJson } from '#src/lib/input/json.js';
import { callOf, cannedServer } from '../support/canned-server.ts';
import { orderNumber, WITH_DOUYIN, World } from '../support/world.ts';

const SETTINGS = { type: 'douyin', appKey: '1', appSecret: ['newkey', 'testkey'], shopId: '2' };
const TIME = '2024-01-01 12:00:00';
const QUERY = '{"trade_order_no":"3", "shop_id":"2", "topup_biz":"MOBILE_TOPUP"}';
const QUERY_SIGN = '3b3af9034260f8a8e1af270f0fa02c5b';
const RESULT = { orderId: 'B1', outOrderId: '3', succeeded: true };

function configured(gatewayUrl = 'http://127.0.0.1:1') {
  const settings = platformSettings.parse({ ...SETTINGS, gatewayUrl });
  return [platformTypeOf(settings), settings];
}

/** A query for an order that is unknown, so 100003 shows that it passed the checks. */
async function query(parameters, body = QUERY) {
  const [type, settings] = configured();
  const handlers = type.handlers(settings, { find: async () => ({ verdict: 'unknown' }) });
  const queryString = new URLSearchParams({ app_key: '1', timestamp: TIME, ...parameters }).toString();
  const reply = await handlers
    .find(({ path }) => path === '/query')
    .handle({ headers: {}, queryString, body: Buffer.from(body) });
  return { ...reply, code: JSON.parse(reply.body).code };
}

const signOf = (json: string, appKey = '1') =>
  md5(`testkeyapp_key${appKey}param_json${json}timestamp${TIME}testkey`);

async function notify(world, index: number, change = {}) {
  const { dy } = world.platforms;
  return JSON.parse((await dy.post(world.url, dy.submission(orderNumber(index), change))).text);
}

test('the known signature of a call from Douyin passes, by POST or GET, as sign or sign_v2', async () => {
  expect(await query({ sign: QUERY_SIGN })).toMatchObject({ code: 100003 });
  expect(await query({ sign: 'other', sign_v2: QUERY_SIGN })).toMatchObject({ code: 100003 });
  expect(await query({ sign: QUERY_SIGN, param_json: QUERY }, '')).toMatchObject({ code: 100003 });
});

test('a call to Douyin has the known signature', () => {
  const fields = {
    trade_order_no: '3',
    topup_biz: 'MOBILE_TOPUP',
    seller_order_status: 'SUCCESS',
    seller_order_no: 'B1',
  };
  const signed = {
    v: '2',
    app_key: '1',
    method: 'topup.result',
    timestamp: '1704081600',
    param_json: douyinJson(fields),
  };
  expect(signatureOf(douyinSigning(signed, 'hmac-sha256'), 'testkey')).toBe(
    '5d33d726f30bdebc7da0cdb383be3053e460cac7928f2e1ce9088a9493bbf9dd',
  );
});

test('the signed JSON is sorted at every depth, keeps its digits, and may have its markup escaped', async () => {
  const body = `{"z":[{"9":1.50,"10":9007199254740993}],"a":"<会员&>",${QUERY.slice(1)}`;
  const json = (a: string) =>
    `{"a":"${a}","shop_id":"2","topup_biz":"MOBILE_TOPUP","trade_order_no":"3","z":[{"10":9007199254740993,"9":1.50}]}`;
  for (const a of ['<会员&>', String.raw`\u003c会员\u0026\u003e`])
    expect(await query({ sign: signOf(json(a)) }, body)).toMatchObject({ code: 100003 });
  const signing = douyinSigning(
    { app_key: '1', timestamp: TIME, param_json: json('<会员&>') },
    'hmac-sha256',
  );
  const sign = signatureOf(signing, 'newkey');
  expect(await query({ sign, sign_method: 'hmac-sha256' }, body)).toMatchObject({ code: 100003 });
});

test('a wrong signature puts the signed text in the log and not in the answer', async () => {
  const { code, body, signedText } = await query({ sign: signOf('{}') });
  expect(code).toBe(100001);
  expect(signedText).toContain('app_key1param_json{"shop_id":"2",');
  expect(signedText).not.toMatch(/newkey|testkey/);
  expect(body).not.toContain('param_json');
  expect(await query({})).toMatchObject({ code: 100001 });
});

test('a call for another application or shop, or one that is not JSON, is turned down', async () => {
  const json = douyinJson(parseJson(QUERY));
  expect(await query({ app_key: '9', sign: signOf(json, '9') })).toMatchObject({ code: 100001 });
  const other = json.replace('"2"', '"9"');
  expect(await query({ sign: signOf(other) }, other)).toMatchObject({ code: 100002 });
  expect(await query({ sign: QUERY_SIGN }, '{')).toMatchObject({ code: 100002 });
});

test("an order is charged once, with its zone, and its result is told with the order's own topup_biz", async () => {
  const world = await World.start(WITH_DOUYIN);
  const { dy } = world.platforms;
  const account_list = [
    { account_type: 'GAME_ACCOUNT', account_val: 'player1' },
    { account_type: 'GAME_ZONE', account_name: '区服', account_val: '华东一区' },
  ];
  const change = { topup_biz: 'GAME_TOPUP', account_list, buy_num: '2', pay_amount: '2900' };
  const first = await notify(world, 1, change);
  const { orderId } = await world.until('N1', { status: 'CHARGED_NOTIFIED', quantity: 2, priceFen: 2900 });
  const data = { trade_order_no: 'N1', topup_biz: 'GAME_TOPUP', seller_order_no: orderId };
  const succeeded = { ...data, seller_order_status: 'SUCCESS' };
  expect(first).toEqual({
    code: 0,
    message: 'success',
    data: { ...data, seller_order_status: 'IN_PROCESS' },
  });
  expect((await notify(world, 1, change)).data).toEqual(succeeded);
  expect(JSON.parse(dy.calls.at(-1).body)).toEqual(succeeded);
  expect(world.suppliers.own.calls.map(({ body }) => JSON.parse(body))).toMatchObject([
    { account: 'player1', data: { GAME_ZONE: '华东一区' } },
  ]);
  expect(await dy.ask(world.url, 'query', 'N1')).toBe('SUCCESS');
  // Neither other content nor a broken copy may have it refunded.
  for (const other of [{}, { account_list: [] }])
    expect(await notify(world, 1, other)).toEqual({ code: 100002, message: expect.any(String) });
});

test('an order that cannot be read or served fails, and stays failed when a good copy follows', async () => {
  const world = await World.start(WITH_DOUYIN);
  const changes = [
    { account_list: [{ account_val: '138****0001', encrypt_account_val: '#abc#' }] },
    { account_list: [{ account_val: '', encrypt_account_val: '#abc#' }] },
    { account_list: [{ account_val: 'a' }, { account_type: 'ZONE', encrypt_account_val: '#abc#' }] },
    { account_list: [] },
    { time_start: '20240230120000' },
    { time_limit: 'soon' },
  ];
  const failed = { seller_order_status: 'FAILED', err_code: '2001', topup_failure_reason_code: '10098' };
  for (const [index, change] of changes.entries())
    for (const copy of [change, {}]) expect((await notify(world, index, copy)).data).toMatchObject(failed);
  expect((await notify(world, 9, { code: 'nothing' })).data).toMatchObject(failed);
  expect(world.suppliers.own.calls).toEqual([]);
});

test('a query for an unknown order stores nothing, even at the wrong URL', async () => {
  const world = await World.start(WITH_DOUYIN);
  const { dy } = world.platforms;
  expect(await dy.ask(world.url, 'query', 'N1')).toBeUndefined();
  expect(JSON.parse((await dy.post(world.url, dy.signed('notify', 'N1'))).text).code).toBe(100002);
  expect(await world.orders()).toEqual([]);
});

async function connectedTo(answer) {
  const server = await cannedServer(typeof answer === 'string' ? answer : JSON.stringify(answer));
  const [type, settings] = configured(server.url);
  return { server, platform: type.connect(settings) };
}

test.each([
  [{ code: 10000, data: { result: 'SUCCESS' } }, { status: 'delivered' }],
  [{ code: 10000, data: { result: 'FAILED', err_code: '1' } }, { status: 'rejected' }],
  [{ code: 10000 }, { status: 'rejected' }],
  [{ code: 20000 }, { status: 'unknown' }],
  [{ code: 60000 }, { status: 'rejected', retryAfterMs: 1000 }],
  [{ code: 30001 }, { status: 'unavailable' }],
  [
    { code: 40003, sub_code: 'isv.access-token-expired' },
    { status: 'unavailable', isTokenExpired: true },
  ],
  [
    { code: 40003, sub_code: 'isv.access-token-no-existed' },
    { status: 'unavailable', isTokenExpired: true },
  ],
  ['<html>', { status: 'unknown' }],
])('the answer %j to a callback reads as %j', async (answer, expected) => {
  const { platform } = await connectedTo(answer);
  expect(await platform.notify(RESULT, { ...callOf(), accessToken: 'token' })).toMatchObject(expected);
});

test('without a token no callback is sent', async () => {
  const { platform, server } = await connectedTo({ code: 10000 });
  expect(await platform.notify(RESULT, callOf())).toMatchObject({
    status: 'unavailable',
    isTokenExpired: true,
  });
  expect(server.requests).toEqual([]);
});

test.each([
  [{ code: 10000, data: { access_token: 'secret-a', expires_in: '60' } }, 'issued'],
  [{ code: 10000, data: { access_token: 'secret-a' } }, 'unknown'],
  [{ code: 50002, sub_code: 'isv.business-failed:31012' }, 'unknown'],
  [{ code: 50002, sub_code: 'isv.business-failed:31006' }, 'refused'],
  [{ code: 30001 }, 'refused'],
])('the answer %j to a refresh reads as %s', async (answer, status) => {
  const { platform, server } = await connectedTo(answer);
  const renewal = await platform.renewToken({ accessToken: 'a', refreshToken: 'r' }, callOf());
  expect([renewal.status, server.requests.length]).toEqual([status, 1]);
  expect(renewal.message ?? '').not.toContain('secret-a');
});
