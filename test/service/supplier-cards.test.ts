import { expect, test } from '@jest/globals';
import { supplierAnswer } from '#src/adapters/suppliers/supplier-type.js';
import { systemClock } from '#src/lib/time/clock.js';
import { cannedServer } from '../support/canned-server.ts';
import { offlineConfig } from '../support/configs.ts';
import { REQUEST } from '../support/suppliers.ts';
import { eventually } from '../support/waiting.ts';
import { World } from '../support/world.ts';

const CODE = 'plainwords';
const WITH_KEY = { cardKey: Buffer.alloc(32, 7).toString('base64') };
const WITHHELD = '[withheld: it may hold card codes]';

/** What a worker makes of one call, before the main thread has seen it. */
function onWorker(world, task) {
  const leaseEndsAt = systemClock.monotonic() + 60_000;
  const order = { orderId: 'O1', outOrderId: 'N1', platform: 'shop', traceId: 'a'.repeat(32) };
  const attempt = { subjectId: 'O1', retryCount: 0, leaseEndsAt };
  return world.service.app.services
    .setup()
    .pool.run({ handler: 'perform', activity: task.step, task: { ...order, ...task } }, attempt);
}

function callSupplier(world, supplier, step, request = {}) {
  return onWorker(world, {
    ...{ supplier, step, status: step === 'send' ? 'RECEIVED' : 'CHARGING', isRecorded: true },
    request: { ...REQUEST, account: '', wantsCards: true, ...request },
  });
}

test.each([
  ['2030-01-02T23:59:59+08:00', '2030-01-02'],
  ['2030年1月2日', '2030-01-02'],
  [20300102, '2030-01-02'],
  [Date.parse('2030-01-02T00:00:00+08:00') / 1000, '2030-01-02'],
  ['2030-02-30', undefined],
  ['0001-01-01 00:00:00', undefined],
  ['永久', undefined],
])('the expiry %j is %s', (expiresAt, day) => {
  expect(
    supplierAnswer.parse({ status: 'charged', cardCount: 9, cards: [{ secret: 'a', expiresAt }] }),
  ).toEqual({
    status: 'charged',
    cards: [{ secret: 'a', expiresAt: day }],
  });
});

test.each([
  [{ number: '1' }],
  [{ secret: ' ' }],
  [{ secret: 2 ** 60 }],
  [{ secret: {} }],
  [null],
  [{ secret: 'a' }],
])('a list that also has %j gives no cards', (card) => {
  expect(supplierAnswer.parse({ status: 'charged', cards: [{ secret: 'a' }, card] }).cards).toBeUndefined();
});

test.each([
  ['own', 'card-100'],
  ['fulu', '7'],
  ['kss', '7'],
])('%s gives the cards that it issued, on every query', async (name, product) => {
  const world = await World.start();
  const ask = (step) => callSupplier(world, name, step, { product, quantity: 3 });
  await ask('send');
  for (const { cards, costFen, ...rest } of [await ask('query'), await ask('query')]) {
    expect([cards.map(({ secret }) => secret), costFen]).toEqual([
      world.ledger.issuedCards[0].secrets,
      14_850,
    ]);
    expect(JSON.stringify(rest)).not.toContain(cards[0].secret);
  }
  expect(world.ledger.charges).toEqual([]);
});

test.each([
  [{ gift: CODE }, 500, `HTTP 500 ${WITHHELD}`],
  [{ status: 'pending', message: CODE, summary: CODE }, 200, `HTTP 200 ${WITHHELD}`],
  [{ status: 'charged', cards: [{ pin: CODE }] }, 200, 'a card is malformed, or is listed twice'],
])('of the answer %j, only what went wrong is kept', async (answer, httpStatus, message) => {
  const { url } = await cannedServer(answer, httpStatus);
  const outcome = await callSupplier(
    await World.start({ suppliers: { own: { baseUrl: url } } }),
    'own',
    'send',
  );
  expect([outcome.message, outcome.hasCards]).toEqual([message, undefined]);
  expect(JSON.stringify(outcome)).not.toContain(CODE);
});

test('a vendor’s error code, the words that were mapped and a failed connection are kept', async () => {
  const world = await World.start();
  world.suppliers.fulu.script = world.suppliers.kss.script = () => 'no-balance';
  await world.suppliers.own.stop();
  const messageOf = async (name) => (await callSupplier(world, name, 'send', { product: '7' })).message;
  expect(await Promise.all(['fulu', 'kss', 'own'].map(messageOf))).toEqual([
    `HTTP 200, error 9003 ${WITHHELD}`,
    `HTTP 200, 余额不足 ${WITHHELD}`,
    expect.stringContaining('ECONNREFUSED'),
  ]);
});

function describedWithCards(baseUrl) {
  const call = {
    ...{ path: '/', encoding: 'json', fields: { no: '{requestId}' } },
    answers: [{ when: { state: '1' }, is: 'charged' }],
    cards: { list: 'cards', secret: '.' },
  };
  return { type: 'custom', baseUrl, charge: call, query: call };
}

test.each([
  [7, { status: 'unknown', message: `HTTP 200, no rule matched state=7 ${WITHHELD}` }],
  [1, { status: 'charged', hasCards: true }],
])('a supplier with a cards setting gives no code away for a top-up in state %d', async (state, expected) => {
  const { url } = await cannedServer({ state, cards: [CODE] });
  const world = await World.start({ suppliers: { mine: describedWithCards(url) } });
  for (const step of ['send', 'query']) {
    const outcome = await callSupplier(world, 'mine', step, { wantsCards: undefined });
    expect(outcome).toMatchObject(expected);
    expect(JSON.stringify(outcome)).not.toContain(CODE);
  }
});

test.each([
  ['its settings', { state: 1, cards: [CODE] }, (url) => ({ suppliers: { mine: describedWithCards(url) } })],
  [
    'its products',
    { gift: CODE },
    (baseUrl) => ({
      ...WITH_KEY,
      suppliers: { mine: { type: 'http', baseUrl, token: 'a-token-of-some-length' } },
      products: { gift: { delivers: 'cards', suppliers: ['mine'] } },
    }),
  ],
])('the check withholds the answer of a supplier that gives cards by %s', async (_, answer, settingsFor) => {
  const world = await World.create(settingsFor((await cannedServer(answer)).url));
  const { code, stdout, stderr } = await world.cli('check', '--supplier', 'mine');
  expect([code, stdout]).toEqual([1, expect.stringContaining(`HTTP 200 ${WITHHELD}`)]);
  expect(stdout + stderr).not.toContain(CODE);
});

test('a platform that quotes a callback gives no code away', async () => {
  const { url } = await cannedServer(btoa(CODE), 400);
  const world = await World.start({ platforms: { shop: { callbackUrl: url } } });
  const result = { ...REQUEST, orderId: 'O1', succeeded: true, settledAt: 0, cards: [{ secret: CODE }] };
  expect(await onWorker(world, { step: 'callback', status: 'CHARGED', result })).toMatchObject({
    message: `HTTP 400 ${WITHHELD}`,
  });
});

test('a module gives no code away in its log, its errors or its notifications', async () => {
  const world = await World.create(WITH_KEY);
  const source = `export default {
    async charge(request, call) {
      call.log.info({ got: '${CODE}', pin: 88001234 }, 'bought');
      await new Promise(setImmediate);
      return { status: 'charged', cards: [{ number: 88001234, secret: '${CODE}' }] };
    },
    query: () => Promise.reject(new Error('lost other-code')),
    readNotification: (request) => ({ status: 'refused', signedText: request.text() }),
  };`;
  const suppliers = { mine: { type: 'module', path: world.write('cards.mjs', source) } };
  await world
    .configure({ suppliers, products: { gift: { delivers: 'cards', suppliers: ['mine'] } } })
    .serve();

  expect((await callSupplier(world, 'mine', 'send')).cards).toEqual([{ number: '88001234', secret: CODE }]);
  expect(await callSupplier(world, 'mine', 'query')).toMatchObject({ status: 'unknown', message: WITHHELD });
  const { status } = await fetch(`${world.url}/suppliers/mine/notify`, { method: 'POST', body: CODE });
  expect(status).toBe(401);
  await eventually(() =>
    expect(world.logs.find(({ msg }) => msg === 'bought')).toMatchObject({
      got: '[secret]',
      pin: '[secret]',
    }),
  );
  expect(world.logLines.join()).not.toContain(CODE);
});

test('a supplier that cannot deliver cards is refused for a card product', () => {
  const a = { type: 'juhe', token: undefined, openId: 'id', key: 'key' };
  expect(() => offlineConfig({ suppliers: { a }, products: { vip: { delivers: 'cards' } } })).toThrow(
    'products.vip.delivers is cards, but a cannot deliver cards',
  );
});

test('a test order for cards needs no account, and shows no code that its module printed', async () => {
  const world = await World.create(WITH_KEY);
  const source = `export default {
    async charge() {
      console.log('got ${CODE}');
      return { status: 'charged', cards: [{ secret: '${CODE}' }] };
    },
  };`;
  const suppliers = { mine: { type: 'module', path: world.write('cards.mjs', source) } };
  world.configure({ suppliers, products: { gift: { delivers: 'cards', suppliers: ['mine'] } } });
  const { code, stdout, stderr } = await world.cli(
    'check',
    '--supplier',
    'mine',
    '--product',
    'gift',
    '--charge',
  );
  expect(stdout + stderr).not.toContain(CODE);
  expect([code, stderr]).toEqual([0, expect.stringContaining('got [secret]')]);
});

test.each([
  [{}, { secret: CODE }],
  [WITH_KEY, { secret: CODE }],
  [WITH_KEY, { secret: 'another' }],
  [WITH_KEY, { pin: CODE }],
])('the message that comes with the cards of a top-up is withheld (%#)', async (key, card) => {
  const { url } = await cannedServer({ status: 'charged', cards: [card], message: `card ${CODE}` });
  const world = await World.start({ ...key, logLevel: 'debug', suppliers: { own: { baseUrl: url } } });
  await world.place({ outOrderId: 'A', product: 'vip', account: '13800000000' });
  const order = JSON.stringify(await world.until('A', { parkedReasonCode: { code: 'cards-given' } }));
  expect(order + world.logLines.join()).not.toContain(CODE);
});
