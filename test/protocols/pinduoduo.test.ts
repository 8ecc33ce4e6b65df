import { expect, test } from '@jest/globals';
import { platformSettings, platformTypeOf } from '#src/adapters/platforms/platform-types.js';
import { callOf, cannedServer } from '../support/canned-server.ts';
import { World } from '../support/world.ts';

const VIDEO = {
  outOrderNo: '9007199254740993',
  chargeNo: 'buyer@example.com',
  prodNo: 'vip',
  prodName: '会员 月卡&+',
  province: '',
};

async function order(world, name, init, query = '') {
  const response = await fetch(`${world.url}/platforms/pdd/mobileService/${name}?${query}`, init);
  expect(response.status).toBe(200);
  return response.json();
}

const asForm = (parameters) => ({ method: 'POST', body: new URLSearchParams(parameters) });

test('an order gets the same answer by form, query string or JSON, and is charged once', async () => {
  const world = await World.start();
  const signed = world.platforms.pdd.signed({ ...VIDEO, amount: '2' });
  const json = JSON.stringify(signed).replace(/"(\d+)"/g, '$1');

  const first = await order(world, 'orderVideo', asForm(signed));
  const { orderId, receivedAt } = await world.until(VIDEO.outOrderNo, {
    status: 'CHARGED_NOTIFIED',
    quantity: 2,
  });
  expect(first).toEqual({
    resultCode: 0,
    resultMsg: 'success',
    resultData: {
      status: 'ACCEPT',
      outOrderNo: VIDEO.outOrderNo,
      orderNo: orderId,
      createTime: receivedAt,
      totalFee: 3000,
    },
  });
  for (const [init, query] of [
    [{ method: 'GET' }, new URLSearchParams(signed)],
    [{ method: 'POST' }, new URLSearchParams({ ...signed, sign: signed.sign.toUpperCase() })],
    [{ method: 'POST', headers: { 'content-type': 'application/json' }, body: json }],
  ]) {
    expect(await order(world, 'orderVideo', init, query)).toEqual(first);
  }
  expect(world.ledger.charges).toHaveLength(1);
  expect(Object.fromEntries(new URLSearchParams(world.platforms.pdd.calls[0].body))).toMatchObject({
    order_sn: VIDEO.outOrderNo,
    outer_order_sn: orderId,
    status: 'SUCCESS',
  });
});

test.each([
  ['orderTelFeeByPhone', { parPrice: '50' }],
  ['orderTelFee', { parPrice: '50' }],
  ['orderDataFlow', { prodNo: 'SKU1' }],
])('%s finds its product by %j and echoes the phone order', async (name, product) => {
  const world = await World.start({ products: { phone: { platformCodes: { pdd: ['SKU1', 50] } } } });
  const signed = world.platforms.pdd.signed({ outOrderNo: 'P1', mobile: '13800000000', ...product });
  const { resultData } = await order(world, name, asForm(signed));
  expect([resultData.mobile, resultData.parPrice, resultData.totalFee]).toEqual([
    '13800000000',
    product.parPrice,
    4980,
  ]);
  await world.until('P1', {
    status: 'CHARGED_NOTIFIED',
    supplier: 'juhe',
    supplierOrderId: 'JUHE-100001',
    costFen: 4950,
  });
});

test('errors have their result codes and no data, and only well-formed refusals are stored', async () => {
  const world = await World.start();
  const { pdd } = world.platforms;
  await order(world, 'orderVideo', asForm(pdd.signed({ ...VIDEO, outOrderNo: 'HELD' })));
  for (const [parameters, resultCode, cause] of [
    [{ ...pdd.signed(VIDEO), chargeNo: 'thief' }, 12, 'sign'],
    [VIDEO, 12, 'sign'],
    [pdd.signed({ ...VIDEO, mctNo: 'M002' }), 13, 'mctNo'],
    [pdd.signed({ ...VIDEO, chargeNo: '' }), 13, 'chargeNo'],
    [pdd.signed({ ...VIDEO, amount: '-1' }), 13, 'amount'],
    [[...Object.entries(pdd.signed(VIDEO)), ['chargeNo', 'thief']], 13, 'chargeNo is given twice'],
    [pdd.signed({ ...VIDEO, outOrderNo: 'GONE', prodNo: 'gone' }), 15, 'no such product'],
    [pdd.signed({ ...VIDEO, outOrderNo: 'HELD', chargeNo: 'other' }), 17, 'outOrderNo'],
  ]) {
    expect(await order(world, 'orderVideo', asForm(parameters))).toEqual({
      resultCode,
      resultMsg: expect.stringContaining(cause),
    });
  }
  expect((await world.orders()).map(({ outOrderId }) => outOrderId).sort()).toEqual(['GONE', 'HELD']);
});

test('one signature does not pass for a second order number that has swallowed the next parameter', async () => {
  const world = await World.start();
  const { prodName, ...rest } = world.platforms.pdd.signed({ ...VIDEO, prodName: 'gold' });
  const forged = { ...rest, outOrderNo: `${VIDEO.outOrderNo}&prodName=${prodName}` };
  expect(await order(world, 'orderVideo', asForm(forged))).toMatchObject({ resultCode: 13 });
});

test('proNo is another spelling of prodNo, and any of several secrets may have signed', async () => {
  const world = await World.create();
  const { pdd } = world.platforms;
  await world.configure({ platforms: { pdd: { secret: ['the-next-secret', pdd.settings.secret] } } }).serve();
  const { prodNo: proNo, ...rest } = VIDEO;
  expect(await order(world, 'orderVideo', asForm(pdd.signed({ ...rest, proNo })))).toMatchObject({
    resultCode: 0,
  });
  await world.until(VIDEO.outOrderNo, { status: 'CHARGED_NOTIFIED' });
});

test('a wrong signature logs what was signed, without the secret or the account', async () => {
  const world = await World.start();
  const forged = { outOrderNo: 'P1', chargeNo: 'buyer@example.com', prodNo: 'vip', sign: 'wrong' };
  expect(await order(world, 'orderVideo', asForm(forged))).toEqual({
    resultCode: 12,
    resultMsg: 'sign is missing or wrong',
  });
  expect(world.logs.flatMap(({ signedText }) => signedText ?? [])).toEqual([
    'chargeNo=buy****.com&outOrderNo=P1&prodNo=vip&key=[secret]',
  ]);
});

async function platformAnswering(body, status) {
  const { url } = await cannedServer(body, status);
  const settings = platformSettings.parse({
    type: 'pinduoduo',
    gatewayUrl: url,
    mctNo: 'm',
    secret: 's',
    clientId: 'c',
    clientSecret: 'c',
    accessToken: 'a',
    refreshToken: 'r',
  });
  return platformTypeOf(settings).connect(settings);
}

const gatewayError = (code) => ({ error_response: { error_code: code } });

test.each([
  [{ mobile_charge_notify_response: { success: true } }, 200, { status: 'delivered' }],
  [{ mobile_charge_notify_response: { success: false } }, 200, { status: 'rejected' }],
  [{}, 200, { status: 'unknown' }],
  ['<html>', 502, { status: 'unknown' }],
  [gatewayError(10019), 200, { status: 'unavailable', isTokenExpired: true }],
  [gatewayError(70034), 400, { status: 'unavailable' }],
  [gatewayError(52101), 200, { status: 'rejected', retryAfterMs: 1000 }],
  [gatewayError(50001), 200, { status: 'rejected', retryAfterMs: undefined }],
  [gatewayError(52002), 200, { status: 'unknown' }],
])('the gateway’s %j with HTTP %d is %j', async (body, status, answer) => {
  const platform = await platformAnswering(body, status);
  expect(await platform.notify({ orderId: 'O', outOrderId: 'P', succeeded: true }, callOf())).toMatchObject(
    answer,
  );
});

const refreshed = (fields) => ({
  pop_auth_token_refresh_response: { access_token: 'A2', refresh_token: 'R2', ...fields },
});

test.each([
  [
    refreshed({ expires_at: 1704168000, refresh_token_expires_at: '1706673600' }),
    {
      status: 'issued',
      token: {
        accessToken: 'A2',
        expiresAt: 1704168000000,
        refreshToken: 'R2',
        refreshExpiresAt: 1706673600000,
      },
    },
  ],
  [
    refreshed({ expires_at: 'soon' }),
    { status: 'issued', token: { accessToken: 'A2', expiresAt: undefined } },
  ],
  [gatewayError(10019), { status: 'refused' }],
  [gatewayError(10014), { status: 'refused' }],
  [gatewayError(52101), { status: 'unknown' }],
  ['<html>', { status: 'unknown' }],
])('a refresh that is answered with %j is %j', async (body, answer) => {
  const platform = await platformAnswering(body, 200);
  expect(await platform.renewToken({ accessToken: 'a', refreshToken: 'R1' }, callOf())).toMatchObject(answer);
});

test('a refresh that gives only the seconds left counts them from now', async () => {
  const platform = await platformAnswering(refreshed({ expires_in: '86400' }), 200);
  const { token } = await platform.renewToken({ accessToken: 'a', refreshToken: 'R1' }, callOf());
  expect(token.expiresAt - Date.now()).toBeCloseTo(86_400_000, -4);
});
