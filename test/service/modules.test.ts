import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { cannedServer } from '../support/canned-server.ts';
import { ROOT } from '../support/processes.ts';
import { eventually } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

/** It does what the request's JSON says, and answers with the outcome as it got it. */
const PLATFORM = `
export default ({ options, send }) => ({
  read(request) {
    if (request.path === '/spin') for (const until = Date.now() + 1500; Date.now() < until; );
    if (request.path === '/exit') process.exit(1);
    return request.json();
  },
  answer: (outcome, { context }) => ({ body: { ...outcome, context } }),
  async notify(result, call) {
    const body = JSON.stringify({ ...result, token: call.accessToken });
    await send({ method: 'POST', url: options.url, body }, call);
    return { status: 'delivered' };
  },
  ...(options.renews && { renewToken: async () => ({ status: 'issued', token: { accessToken: 'issued-token' } }) }),
});`;

const SUPPLIER = `
export default ({ options, secrets, acceptedSecrets }) => ({
  async charge({ data }, call) {
    call.log.info('using ' + secrets.salt);
    return { status: 'pending', message: [options.region, secrets.salt, JSON.stringify(data)].join(' ') };
  },
  query: async () => ({ status: 'charged' }),
  readNotification(request) {
    const { id, proof } = request.parameters();
    if (!acceptedSecrets.salt.includes(proof)) return { status: 'refused', signedText: id + secrets.salt };
    return { status: 'authentic', requestId: id, reply: { code: 0 } };
  },
});`;

async function withPlatform(more = {}, settings = {}) {
  const { url, requests } = await cannedServer('');
  const world = await World.create(settings);
  const mall = { type: 'module', path: world.write('mall.mjs', PLATFORM), options: { url } };
  await world
    .configure({ platforms: { mall } })
    .configure({ platforms: { mall: more } })
    .serve();
  const post = (body, path = '/any') => fetch(`${world.url}/platforms/mall${path}`, { method: 'POST', body });
  const ask = async (reading) => (await post(JSON.stringify(reading))).json();
  return { world, post, ask, callbacks: () => requests.map(({ body }) => JSON.parse(body)) };
}

const order = (index, more = {}) => ({ type: 'order', ...orderNumber(index), ...more });

test('a supplier module gets its options, its secrets and the order’s data, and answers its own notifications', async () => {
  const world = await World.create({
    retry: { check: { delay: '1h' } },
    products: { vip: { suppliers: ['mine'] } },
  });
  const secrets = { salt: ['pepper-new', 'pepper-old'] };
  const mine = {
    type: 'module',
    path: world.write('mine.mjs', SUPPLIER),
    options: { region: 'south' },
    secrets,
  };
  await world.configure({ suppliers: { mine } }).serve();
  await world.place({ ...orderNumber(1), data: { zone: 7 } });
  const { requestId, history } = await world.until('N1', { story: ['send pending'] });
  expect(history[0].message).toBe('south [secret] {"zone":7}');

  const notify = (proof) => fetch(`${world.url}/suppliers/mine/notify?id=${requestId}&proof=${proof}`);
  expect((await notify('guess')).status).toBe(401);
  expect(await (await notify('pepper-old')).json()).toEqual({ code: 0 });
  await world.until('N1', { status: 'CHARGED_NOTIFIED' });
  expect(world.logs).toContainEqual(expect.objectContaining({ signedText: `${requestId}[secret]` }));
  expect(world.logLines.join()).not.toContain('pepper');
});

test('another value of a module’s option is another account, so its open requests are parked', async () => {
  const world = await World.create({
    retry: { check: { delay: '1h' } },
    products: { vip: { suppliers: ['mine'] } },
  });
  const mine = {
    type: 'module',
    path: world.write('mine.mjs', SUPPLIER),
    options: { region: 'south' },
    secrets: { salt: 'pepper' },
  };
  await world.configure({ suppliers: { mine } }).serve();
  await world.place(orderNumber(1));
  await world.until('N1', { story: ['send pending'] });
  await world.restart({ suppliers: { mine: { options: { region: 'north' } } } });
  await world.until('N1', { parkedReasonCode: { code: 'repointed' } });
});

test('a platform module takes an order once, answers its repeats and queries, and is told the result', async () => {
  const { world, ask, callbacks } = await withPlatform();
  const first = order(1, { priceFen: '1500', echo: { biz: 'x' }, context: [1] });
  const { orderId, ...taken } = await ask(first);
  expect(taken).toMatchObject({ state: 'processing', priceFen: 1500, context: [1] });
  await world.until('N1', { status: 'CHARGED_NOTIFIED' });

  expect(await ask(first)).toMatchObject({ state: 'succeeded', orderId });
  expect(await ask({ type: 'query', outOrderId: 'N1' })).toMatchObject({ state: 'succeeded', orderId });
  expect(await ask({ type: 'cancel', outOrderId: 'N1' })).toMatchObject({ state: 'succeeded' });
  expect(await ask({ ...first, account: 'other', isConflictADiscrepancy: true })).toEqual({
    state: 'conflict',
    context: [1],
  });
  expect(await world.cliJson('discrepancies', 'list')).toMatchObject([{ kind: 'order-conflict' }]);
  expect(callbacks()).toMatchObject([{ outOrderId: 'N1', succeeded: true, echo: { biz: 'x' } }]);
  expect(world.ledger.charges).toHaveLength(1);
});

test.each([
  ['is malformed', order(1, { account: ' ' }), 'malformed'],
  ['was asked for and barred', { type: 'query', outOrderId: 'N1', barsUnknown: true }, 'unknown-order'],
  ['was cancelled first', { type: 'cancel', outOrderId: 'N1' }, expect.any(String)],
  ['came past its time limit', order(1, { timeLimit: { startsAt: 1, lengthMs: 60_000 } }), 'deadline-passed'],
])(
  'an order of a platform module that %s is failed, and a later copy is not charged',
  async (_, reading, reason) => {
    const { world, ask } = await withPlatform();
    expect(await ask({ type: 'query', outOrderId: 'N1' })).toEqual({ state: 'unknown' });
    expect(await ask(reading)).toMatchObject({ state: 'failed', reason });
    expect(await ask(order(1))).toMatchObject({ state: 'failed' });
    expect(world.suppliers.own.calls).toEqual([]);
  },
);

test('a platform module that is stuck, ends its thread or talks nonsense has the platform send again', async () => {
  const { world, post, ask } = await withPlatform();
  for (const [body, path] of [['{"type":"sell"}'], ['{}', '/exit'], [JSON.stringify(order(1)), '/spin']])
    expect((await post(body, path)).status).toBe(503);
  expect((await fetch(`${world.url}/healthz`)).status).toBe(200);
  await eventually(async () => expect(await ask(order(1))).toMatchObject({ state: 'succeeded' }));
  expect((await post('<xml/>')).status).toBe(400);
  expect(world.ledger.charges).toHaveLength(1);
});

test('a platform module’s token is renewed for it', async () => {
  const { ask, callbacks } = await withPlatform({ renewsToken: true, options: { renews: 'yes' } });
  await ask(order(1));
  await eventually(() => expect(callbacks()).toMatchObject([{ token: 'issued-token' }]));
  await expect(withPlatform({ options: { renews: 'yes' } })).rejects.toThrow(
    'platforms.mall: renewsToken must be true',
  );
});

test('the TypeScript examples take an order from the mall to the supplier and back', async () => {
  const known = new Set();
  const coins = await cannedServer(({ url, body }) => {
    const { ref, zone } = JSON.parse(body);
    if (url === '/topups' && zone === 'z7') return known.add(ref) && 'garbled';
    return known.has(ref)
      ? { code: 'ok', order: { state: 'done', priceFen: 990 } }
      : { code: 'no_such_order' };
  });
  const mall = await cannedServer('OK');
  const world = await World.create({ platforms: undefined, suppliers: undefined, products: undefined });
  const example = readFileSync(`${ROOT}examples/modules/budan.yaml`, 'utf8');
  world.configure(parse(example.replaceAll('./', `${ROOT}dist/examples/modules/`)));
  await world.serveInProcessOfItsOwn({
    env: { MALL_URL: mall.url, MALL_KEY: 'mall-key', COINS_URL: coins.url, COINS_KEY: 'coins-key' },
  });

  for (const form of ['no=M1&player=p1&sku=coins&zone=z7', 'no=M2&player=cheater-1&sku=coins']) {
    const body = `${form}&sign=${hash('sha256', `/order?${form}&key=mall-key`)}`;
    const response = await fetch(`${world.url}/platforms/mall/order`, { method: 'POST', body });
    expect(await response.json()).toMatchObject({ result: 'ACCEPTED' });
  }
  await world.until('M1', { costFen: 990, story: ['send unknown', 'query charged', 'callback delivered'] });
  await world.until('M2', { status: 'FAILED_NOTIFIED' });
  expect(mall.requests.map(({ body }) => body.split('&sign')[0]).sort()).toEqual([
    'no=M1&result=DONE',
    'no=M2&result=FAILED',
  ]);
  expect(known.size).toBe(1);
});

test('a class with a static charge is a supplier as it is', async () => {
  const world = await World.create();
  const source = "export default class { static async charge() { return { status: 'charged' }; } }";
  const suppliers = { mine: { type: 'module', path: world.write('class.mjs', source) } };
  await world.configure({ suppliers, products: { vip: { suppliers: ['mine'] } } }).serve();
  await world.place(orderNumber(1));
  expect(await world.until('N1', { status: 'CHARGED_NOTIFIED' })).toMatchObject({ supplier: 'mine' });
});
