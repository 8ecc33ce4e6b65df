import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { acceptCards, requestIdForCards } from '#src/domain/cards/given-cards.js';
import { callbackTask } from '#src/domain/orders/task.js';
import { api, OPERATORS } from '../support/admin.ts';
import { describeInBrowser } from '../support/browser.ts';
import { CARD_SETTINGS, orderCards, secretsOf, stock } from '../support/card-stock.ts';
import { follow, openConsole, press } from '../support/console.ts';
import { describeEachDatabase, newSqliteDatabase } from '../support/databases.ts';
import { snapshot } from '../support/snapshots.ts';
import { merged, World } from '../support/world.ts';

const SUCCEEDED = { status: 'CHARGED_NOTIFIED' };

async function start(settings = {}) {
  const world = await World.create(merged(CARD_SETTINGS, OPERATORS));
  return world.configure(settings).serve();
}

function importOrder(world, line: string) {
  world.write('old.csv', `outOrderId,status,product,account\n${line}`);
  return world.cli('orders', 'import', join(world.folder, 'old.csv'), '--platform', 'shop');
}

/** Resolves to the report, or to the refusal. */
async function give(world, outOrderId: string, secrets: string[], notRefunded = false) {
  const { orderId } = await world.order(outOrderId);
  const path = `cards/give?orderId=${orderId}&note=found&notRefunded=${notRefunded}`;
  return JSON.stringify((await api(world, path, ['secret', ...secrets].join('\n'))).body);
}

function query({ url, settings }, outOrderId: string) {
  const headers = { authorization: `Bearer ${settings.platforms.shop.token}` };
  return fetch(`${url}/platforms/shop/orders/${outOrderId}`, { headers });
}

/** The backup has order A waiting and two cards in stock. It lacks the sale of the card SOLD to A. */
async function restoredBeforeSale(database: string) {
  const world = await start({ database });
  await stock(world, ['SOLD,2098-01-01', 'KEPT,2099-01-01'], 'secret,expiresAt');
  await world.cli('pause', '--supplier', 'shelf', '--note', 'backup');
  await world.stop();
  await world.serve();
  await orderCards(world, 'A');
  const restore = await snapshot(database);
  await world.cli('resume', '--supplier', 'shelf');
  await world.until('A', SUCCEEDED);
  await world.stop();
  await restore();
  await world.serve();
  await api(world, 'db/recover', { note: 'restored' });
  await world.cli('resume', '--all');
  await world.until('A', { status: 'RECEIVED', parkedReasonCode: { code: 'doubt-restored' } });
  return world;
}

describeEachDatabase('giving cards', (newDatabase) => {
  test('an order that is imported as charged is parked, and its platform is told only with its cards', async () => {
    const world = await start({ database: await newDatabase() });
    expect(await importOrder(world, 'A,CHARGED,gift,')).toMatchObject({ code: 0 });
    expect(await importOrder(world, 'A,CHARGED,gift,')).toMatchObject({ code: 0 });
    expect(await world.order('A')).toMatchObject({ status: 'CHARGING', parked: true });

    await stock(world, ['ON-SALE']);
    expect(await give(world, 'A', ['ON-SALE'])).toMatch(/already in stock/);
    expect(await give(world, 'A', ['OLD'])).toMatch(/"given":1/);

    await world.until('A', SUCCEEDED);
    expect(JSON.stringify(world.platforms.shop.calls[0].body)).toMatch(/cards.+OLD/);
  });

  test('an order that is imported as finished takes its cards once, and then answers queries', async () => {
    const world = await start({ database: await newDatabase() });
    await importOrder(world, 'A,CHARGED_NOTIFIED,gift,');
    expect((await query(world, 'A')).status).toBe(503);

    expect(await give(world, 'A', ['OLD', 'MORE'])).toMatch(/must hold all of its cards/);
    expect(await give(world, 'A', ['OLD'])).toMatch(/"given":1/);
    expect(await give(world, 'A', ['OTHER'])).toMatch(/has its cards already/);

    expect(await (await query(world, 'A')).text()).toMatch(/cards.+OLD/);
    expect((await world.order('A')).history.at(-1)).toMatchObject({ note: 'found' });
  });

  test.each(['in doubt', 'removed'])(
    'a restored order takes back the card that it delivered, which is %s',
    async (state) => {
      const world = await restoredBeforeSale(await newDatabase());
      if (state === 'removed') await api(world, 'cards/remove?note=sold', 'secret\nSOLD');

      expect(await give(world, 'A', ['SOLD'])).toMatch(/refunded/);
      expect(await give(world, 'A', ['SOLD'], true)).toMatch(/"given":1/);

      await world.until('A', SUCCEEDED);
      expect(await secretsOf(world, 'A')).toEqual(['SOLD']);
      expect((await api(world, 'cards/release', { note: 'checked' })).body).toMatchObject({ released: 1 });
    },
  );
});

async function soldFromStock() {
  const world = await start();
  await stock(world, ['SOLD']);
  await orderCards(world, 'A');
  await world.until('A', SUCCEEDED);
  const { store, cards } = world.service.app.services;
  return { order: await store.orders.find('shop', 'A'), cards };
}

test('the success callback of an order with no request finds no cards, and so is not made', async () => {
  const { order, cards } = await soldFromStock();
  const task = callbackTask({ ...order, progress: { ...order.progress, request: undefined } });
  expect(task.cardsOfRequest).toBeDefined();
  await expect(cards.ofRequest(task.cardsOfRequest, 1)).rejects.toThrow(/only 0/);
});

test.each(['RECEIVED', 'CHARGING'])(
  'a %s order for our own stock takes cards only if it is in doubt',
  async (status) => {
    const { order } = await soldFromStock();
    const subject = { ...order, status };
    const entry = { subject, record: { dueAt: null, parkedReason: { code: 'doubt-restored' } } };
    const given = { actor: 'lead', notRefunded: true, requestId: requestIdForCards(subject), total: 1 };
    const decide = (beforeEpoch: number) => {
      const trust = { restored: { beforeEpoch, since: 0 }, unvouched: { beforeEpoch: 0, since: 0 } };
      return acceptCards(entry, given, { now: 1, steadyNow: 1, trust });
    };

    expect(decide(0)).toEqual({ code: 'awaits-no-cards' });
    expect(decide(order.progress.epoch + 1)).toMatchObject({ subject: { status: 'CHARGED' } });
  },
);

describeInBrowser("a restored order's page", () => {
  test('takes the cards that it delivered', async () => {
    const world = await restoredBeforeSale(await newSqliteDatabase());
    const page = await openConsole(world);
    await follow(page, 'Orders');
    await page.getByRole('link', { name: 'A', exact: true }).click();
    const form = page.getByRole('region', { name: 'Cards' });
    await form
      .getByLabel('File with')
      .setInputFiles({ name: 'cards.csv', mimeType: 'text/csv', buffer: Buffer.from('secret\nSOLD') });
    await form.getByLabel('Note').fill('delivered');
    await form.getByLabel('has not refunded').check();
    await press(form, 'Deliver these cards');
    await world.until('A', SUCCEEDED);
  });
});
