import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { statementOf } from '#src/sandbox/statement.js';
import { dayOf } from '#src/lib/time/zoned-time.js';
import { api } from '../support/admin.ts';
import { cannedServer } from '../support/canned-server.ts';
import { eventually } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

const PRODUCTS = {
  year: { priceYuan: 498, suppliers: ['own'] },
  promotion: { priceYuan: 498, minPriceYuan: 0.01, suppliers: ['own'] },
  credit: { faceValueYuan: 50, suppliers: ['juhe'] },
};
const PARKED_FOR_PRICE = { status: 'RECEIVED', parkedReason: expect.stringContaining('price') };
const PARKED_FOR_CARDS = { status: 'CHARGING', parkedReason: expect.stringContaining('card codes') };

const CODE = 'QX7K-93MD-PL20';
const WITH_CARDS = { status: 'charged', cards: [{ number: '8800123', code: CODE }] };

/** The order once it is parked or finished. */
function atRest(world, outOrderId) {
  return eventually(async () => {
    const order = await world.order(outOrderId);
    expect(order.parked || order.status.endsWith('_NOTIFIED')).toBe(true);
    return order;
  });
}

function expectCodeNowhere(world) {
  expect(world.logLines.join('')).not.toContain(CODE);
  const files = readdirSync(world.folder).filter((name) => name.startsWith('budan.db'));
  expect(files).not.toEqual([]);
  expect(files.filter((name) => readFileSync(join(world.folder, name)).includes(CODE))).toEqual([]);
}

test('an order that pays under half of the listed price is not charged, unless minPriceYuan allows it', async () => {
  const world = await World.start({ products: PRODUCTS });
  const underpaid = [
    { ...orderNumber(1, 'year'), priceFen: 1 },
    { ...orderNumber(2, 'year'), priceFen: 24_899 },
    { ...orderNumber(3, 'year'), priceFen: 49_800, quantity: 3 },
    { ...orderNumber(4, 'credit'), priceFen: 50 },
  ];
  const fair = [
    { ...orderNumber(5, 'year'), priceFen: 24_900 },
    { ...orderNumber(6, 'promotion'), priceFen: 1 },
    orderNumber(7, 'year'),
  ];
  for (const order of [...underpaid, ...fair]) await world.place(order);

  for (const { outOrderId } of underpaid)
    expect(await atRest(world, outOrderId)).toMatchObject(PARKED_FOR_PRICE);
  for (const { outOrderId } of fair) await world.until(outOrderId, { status: 'CHARGED_NOTIFIED' });
  expect(world.ledger.charges.map(({ account }) => account).sort()).toEqual(
    fair.map(({ account }) => account),
  );
  expect(world.ledger.audit()).toMatchObject({ succeeded: 3, failed: 0 });
});

test('no job, filter or plain re-push lets an underpaid order go: only naming it and accepting its price', async () => {
  const world = await World.start({ products: PRODUCTS });
  await world.place({ ...orderNumber(1, 'year'), priceFen: 1 });
  expect(await atRest(world, 'N1')).toMatchObject(PARKED_FOR_PRICE);

  const repush = (fields) => api(world, 'orders/repush', { note: 'a promotion', ...fields });
  await world.runJob({ includeParked: true, ignoreDueTime: true });
  await world.runJob({ includeParked: true, outOrderId: 'N1' });
  expect(await repush({ parked: true })).toMatchObject({ body: { done: 0, refused: 1 } });
  expect(await repush({ outOrderId: 'N1' })).toMatchObject({ body: { done: 0, refused: 1 } });
  expect(await repush({ parked: true, acceptPrice: true })).toMatchObject({ status: 400 });
  const resolved = await api(world, 'orders/resolve', { outOrderId: 'N1', as: 'not-charged', note: 'n' });
  expect(resolved.body).toMatchObject({ done: 0, refused: 1 });
  expect(await world.order('N1')).toMatchObject(PARKED_FOR_PRICE);
  expect(world.suppliers.own.calls).toEqual([]);

  await world.cliJson('orders', 'repush', 'N1', '--accept-price', '--note', 'a promotion');
  await world.expectCleanLedger({ succeeded: 1 });
  expect((await world.order('N1')).story).toContain('operator accepted the price');
});

const CARD_SUPPLIERS = {
  'a module’s charge': (world) => ({
    type: 'module',
    path: world.write('cards.mjs', `export default { charge: async () => (${JSON.stringify(WITH_CARDS)}) };`),
  }),
  'an http supplier’s charge': async () => httpSupplier(await cannedServer(WITH_CARDS)),
  'an http supplier’s query': async () =>
    httpSupplier(await cannedServer(({ method }) => (method === 'GET' ? WITH_CARDS : { status: 'pending' }))),
};

function httpSupplier({ url }) {
  return { type: 'http', baseUrl: url, token: 'card-supplier-token' };
}

function serveWith(world, cards) {
  return world
    .configure({ suppliers: { cards }, products: { vip: { suppliers: ['cards', 'own'] } } })
    .serve();
}

test.each(Object.entries(CARD_SUPPLIERS))(
  'card codes from %s are neither dropped while the order succeeds, nor written down',
  async (_, supplierIn) => {
    const world = await World.create({ logLevel: 'debug' });
    await serveWith(world, await supplierIn(world));
    await world.place(orderNumber(1));
    expect(await atRest(world, 'N1')).toMatchObject(PARKED_FOR_CARDS);

    await world.runJob({ includeParked: true });
    expect(await world.order('N1')).toMatchObject(PARKED_FOR_CARDS);
    expect([world.platforms.shop.calls, world.suppliers.own.calls]).toEqual([[], []]);
    expectCodeNowhere(world);
  },
);

test('a statement that lists the charge does not let an order succeed without its card codes', async () => {
  const world = await World.create({ timezone: 'UTC' });
  await serveWith(world, httpSupplier(await cannedServer(WITH_CARDS)));
  await world.place(orderNumber(1));
  const { requestId, account } = await atRest(world, 'N1');
  const booking = {
    requestId,
    account,
    supplierOrderId: 'C1',
    costFen: 1400,
    outcome: 'charged',
    knownAt: 0,
  };

  const query = `supplier=cards&date=${dayOf(Date.now(), 'UTC')}&apply=true`;
  expect((await api(world, `statements?${query}`, statementOf([booking]))).body).toMatchObject({
    applied: 0,
  });

  expect(await world.order('N1')).toMatchObject(PARKED_FOR_CARDS);
});

test.each([
  ['an HTTP status other than 200', WITH_CARDS, 201],
  ['a status that the protocol lacks', { ...WITH_CARDS, status: 'success' }, 200],
  ['JSON that is cut short', JSON.stringify(WITH_CARDS).slice(0, -2), 200],
])('card codes in an answer with %s are not quoted in the log or the history', async (_, body, status) => {
  const world = await World.create({ logLevel: 'debug', retry: { check: { maxRetries: 1 } } });
  await serveWith(world, httpSupplier(await cannedServer(body, status)));
  await world.place(orderNumber(1));

  expect(await atRest(world, 'N1')).toMatchObject({ status: 'CHARGING', parked: true });
  expectCodeNowhere(world);
});
