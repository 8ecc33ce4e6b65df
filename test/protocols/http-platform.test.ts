import { expect, test } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { cannedServer } from '../support/canned-server.ts';
import { orderNumber, World } from '../support/world.ts';

const ORDER = orderNumber(1);

async function ask(world, path, body?, headers = {}) {
  const response = await fetch(`${world.url}/platforms/shop${path}`, {
    method: body === undefined ? 'GET' : 'POST',
    headers: { authorization: `Bearer ${world.settings.platforms.shop.token}`, ...headers },
    body: typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body,
  });
  return {
    code: response.status,
    contentType: response.headers.get('content-type'),
    ...(await response.json()),
  };
}

test('an order is accepted once, repeated with its current state, and can be looked up', async () => {
  const world = await World.start();
  const order = { ...ORDER, outOrderId: '订单/1 ?%' };
  const first = await ask(world, '/orders', order);
  expect(first).toMatchObject({ code: 202, outOrderId: order.outOrderId, state: 'processing' });

  await world.until(order.outOrderId, {
    status: 'CHARGED_NOTIFIED',
    retryCount: 0,
    story: ['send charged', 'callback delivered'],
  });
  const done = { code: 200, orderId: first.orderId, state: 'succeeded' };
  expect(await ask(world, '/orders', { ...order, quantity: 1 })).toMatchObject(done);
  expect(await ask(world, `/orders/${encodeURIComponent(order.outOrderId)}`)).toMatchObject(done);
  expect(await ask(world, '/orders/other')).toMatchObject({ code: 404 });
  expect(world.ledger.charges).toHaveLength(1);
  expect(world.logs.filter(({ orderId }) => orderId)).toHaveLength(1);
});

test('the same number with other content is a conflict', async () => {
  const world = await World.start();
  await ask(world, '/orders', ORDER);
  for (const change of [{ account: '1' }, { product: 'phone' }, { quantity: 2 }]) {
    expect(await ask(world, '/orders', { ...ORDER, ...change })).toMatchObject({ code: 409 });
  }
});

test('a phone number is the same order however it is typed', async () => {
  const world = await World.start();
  expect(
    await ask(world, '/orders', { ...ORDER, product: 'phone', account: '+86 138 0000 0000' }),
  ).toMatchObject({ code: 202 });
  expect(await ask(world, '/orders', { ...ORDER, product: 'phone', account: ' 13800000000 ' })).toMatchObject(
    { code: 200 },
  );
  await world.until('N1', { status: 'CHARGED_NOTIFIED' });
  expect(world.ledger.charges).toMatchObject([{ account: '13800000000' }]);
});

test('order numbers that are bare 64-bit integers keep their digits', async () => {
  const world = await World.start();
  for (const digits of ['9007199254740992', '9007199254740993']) {
    expect(
      await ask(world, '/orders', `{"outOrderId":${digits},"product":"vip","account":"a"}`),
    ).toMatchObject({ code: 202, outOrderId: digits });
  }
});

test('a repeat gets the first verdict, whatever the configuration says by now', async () => {
  const world = await World.start();
  const refused = orderNumber(2, 'new');
  expect(await ask(world, '/orders', ORDER)).toMatchObject({ code: 202 });
  expect(await ask(world, '/orders', refused)).toMatchObject({
    code: 422,
    detail: 'there is no such product',
  });
  expect(await ask(world, '/orders', { ...orderNumber(3, 'phone'), quantity: 2 })).toMatchObject({
    code: 422,
  });

  await world.restart({ products: { vip: undefined, new: { suppliers: ['own'] } } });
  expect(await ask(world, '/orders', ORDER)).toMatchObject({ code: 200 });
  expect(await ask(world, '/orders', refused)).toMatchObject({ code: 422, state: 'failed' });
  await world.until('N1', { status: 'CHARGED_NOTIFIED' });
  expect(await world.order('N2')).toMatchObject({ status: 'FAILED_NOTIFIED' });
  expect(world.ledger.charges).toMatchObject([{ account: ORDER.account }]);
});

test('bad requests get a problem document that names the cause, and store nothing', async () => {
  const world = await World.start();
  for (const [body, code, detail] of [
    [{ ...ORDER, account: undefined }, 400, 'account is required'],
    [{ ...ORDER, outOrderId: 'x'.repeat(129) }, 400, 'outOrderId must be at most 128 characters'],
    [{ ...ORDER, quantity: 0 }, 400, 'quantity must be a whole number from 1 to 10000'],
    [{ ...ORDER, quantity: 1.5 }, 400, 'quantity must be a whole number'],
    [{ ...ORDER, quantiy: 2 }, 400, 'quantiy is not a known name'],
    ['{"outOrderId":', 400, 'not valid JSON'],
    ['[]', 400, 'the body must be an object'],
    ['['.repeat(1000), 400, 'nested deeper than 16'],
    [Buffer.from([0x22, 0xff, 0x22]), 400, 'the body is not UTF-8'],
    [' '.repeat(65_537), 413, 'larger than 65536 bytes'],
  ]) {
    expect(await ask(world, '/orders', body)).toMatchObject({
      code,
      status: code,
      contentType: expect.stringContaining('application/problem+json'),
      detail: expect.stringContaining(detail),
    });
  }
  for (const authorization of ['', 'Bearer wrong']) {
    expect(await ask(world, '/orders', ORDER, { authorization })).toMatchObject({ code: 401 });
    expect(await ask(world, '/orders/N1', undefined, { authorization })).toMatchObject({ code: 401 });
  }
  expect(await world.orders()).toEqual([]);
});

test('callbacks pass the standardwebhooks verifier, under one id over all retries', async () => {
  const world = await World.start();
  const { shop } = world.platforms;
  shop.script = ({ nth }) => (nth === 1 ? 'server-error' : undefined);
  world.suppliers.own.script = ({ subject }) => (subject === ORDER.account ? undefined : 'bad-account');
  await world.place(ORDER);
  await world.place(orderNumber(2));
  await world.expectCleanLedger({ succeeded: 1, failed: 1 });

  for (const [outOrderId, type] of [
    ['N1', 'order.succeeded'],
    ['N2', 'order.failed'],
  ]) {
    const calls = shop.calls.filter(({ subject }) => subject === outOrderId);
    const { orderId } = await world.order(outOrderId);
    const events = calls.map(({ body, headers }) =>
      new Webhook(shop.settings.signingSecret).verify(body, headers),
    );
    expect(events[0]).toMatchObject({
      type,
      timestamp: expect.stringMatching(/Z$/),
      data: { orderId, outOrderId },
    });
    expect(events[1]).toEqual(events[0]);
    expect(calls.map(({ headers }) => headers['webhook-id'])).toEqual([orderId, orderId]);
  }
});

test('a field that is null is absent', async () => {
  const world = await World.start();
  const nulls = { quantity: null, priceFen: null, data: null };
  expect(await ask(world, '/orders', { ...ORDER, ...nulls })).toMatchObject({ code: 202 });
  expect(await ask(world, '/orders', ORDER)).toMatchObject({ code: 200 });
  expect(await ask(world, '/orders', { ...ORDER, account: null })).toMatchObject({
    detail: 'account is required',
  });
});

test('data reaches the supplier, and a repeat with other data is a conflict', async () => {
  const supplier = await cannedServer({ status: 'charged' });
  const world = await World.start({ suppliers: { own: { baseUrl: supplier.url } } });
  const data = { zone: '华东一区', role: { id: 7 } };
  expect(await ask(world, '/orders', { ...ORDER, data })).toMatchObject({ code: 202 });
  await world.until('N1', { status: 'CHARGED_NOTIFIED' });
  for (const [repeated, code] of [
    [{ role: data.role, zone: data.zone }, 200],
    [{ ...data, role: { id: 8 } }, 409],
    [undefined, 409],
    [['华东一区'], 400],
    [7, 400],
    [{ zone: 'x'.repeat(2048) }, 400],
  ])
    expect(await ask(world, '/orders', { ...ORDER, data: repeated })).toMatchObject({ code });
  expect(supplier.requests.map(({ body }) => JSON.parse(body).data)).toEqual([data]);
});

test('a slash may end a path, and one that is part of an order number stays', async () => {
  const world = await World.start();
  for (const outOrderId of ['A', 'A/'])
    expect(await ask(world, '/orders/', { ...ORDER, outOrderId })).toMatchObject({ code: 202 });
  expect(await ask(world, '/orders/A/')).toMatchObject({ outOrderId: 'A' });
  expect(await ask(world, '/orders/A%2F')).toMatchObject({ outOrderId: 'A/' });
});

test('a 404 is logged if it is under a configured name', async () => {
  const world = await World.start();
  for (const [method, path] of [
    ['POST', '/platforms/shop/order/13800000001?sign=1'],
    ['PUT', '/platforms/shop/orders'],
    ['POST', '/platforms/shop/'],
    ['GET', '/suppliers/own'],
    ['POST', '/platforms/stranger/orders'],
  ])
    expect((await fetch(world.url + path, { method })).status).toBe(404);
  await ask(world, '/orders/N1');
  expect(world.logs.filter(({ msg }) => msg === 'turned a request down')).toMatchObject([
    { path: '/platforms/shop/order/138****0001' },
    { path: '/platforms/shop/orders', cause: 'nothing answers a PUT at this path' },
    { path: '/platforms/shop/' },
    { path: '/suppliers/own/' },
    { path: '/platforms/shop/orders/*', cause: 'there is no order with this number' },
  ]);
});

test('a callback that is answered 200 with a big page is delivered', async () => {
  const shop = await cannedServer('x'.repeat(100_000));
  const world = await World.start({ platforms: { shop: { callbackUrl: shop.url } } });
  await world.place(ORDER);
  await world.until('N1', { story: ['send charged', 'callback delivered'] });
});
