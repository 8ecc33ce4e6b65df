import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { loadConfig } from '#src/app/config/load.js';
import { TABLE_NAMES } from '#src/adapters/store/maintenance/whole-tables.js';
import { dayBefore, dayOf } from '#src/lib/time/zoned-time.js';
import { api, OPERATORS } from '../support/admin.ts';
import { describeInBrowser } from '../support/browser.ts';
import { cannedServer } from '../support/canned-server.ts';
import { CARD_SETTINGS, cardKeyOf, codeOf, orderCards, secretsOf, stock } from '../support/card-stock.ts';
import { afterTest } from '../support/cleanup.ts';
import { offlineConfig } from '../support/configs.ts';
import { follow, openConsole, press, shows } from '../support/console.ts';
import { describeEachDatabase, describeMysql, newMysqlDatabase } from '../support/databases.ts';
import { snapshot } from '../support/snapshots.ts';
import { lockSqlite } from '../support/sqlite-lock.ts';
import { TcpRelay } from '../support/tcp-relay.js';
import { eventually, times } from '../support/waiting.ts';
import { ADMIN_TOKEN, merged, World } from '../support/world.ts';

const SUCCEEDED = { status: 'CHARGED_NOTIFIED' };
const MISSING = { status: 'CHARGING', parkedReasonCode: { code: 'cards-missing' } };

async function start(settings = {}) {
  const world = await World.create(merged(CARD_SETTINGS, OPERATORS));
  return world.configure(settings).serve();
}

/** The product `bought` comes from a supplier that hands out these, one list an answer. The last is repeated. */
async function supplierOf(...answers: number[][]) {
  const { url } = await cannedServer(() => {
    const serials = answers.length > 1 ? answers.shift() : answers[0];
    return { status: 'charged', cards: serials.map((serial) => ({ secret: codeOf(serial) })) };
  });
  return { suppliers: { own: { baseUrl: url } }, retry: { check: { maxRetries: 2 } } };
}

const stockOf = async (world) => (await api(world, 'cards/stock')).body[0];

describeEachDatabase('cards', (newDatabase) => {
  test('an order gets all or none, the first to expire first, and never an expired card', async () => {
    const timezone = 'Pacific/Kiritimati';
    const world = await start({
      database: await newDatabase(),
      timezone,
      retry: { recharge: { maxRetries: 0 } },
    });
    const today = dayOf(Date.now(), timezone);
    await stock(
      world,
      ['NEVER,', 'LATE,2099-01-01', `GONE,${dayBefore(today)}`, `TODAY,${today}`],
      'secret,expiresAt',
    );

    await orderCards(world, 'A', 2);
    await world.until('A', { ...SUCCEEDED, costFen: 1900 });
    await orderCards(world, 'B', 2);
    await world.until('B', { status: 'FAILED_NOTIFIED' });

    expect([await secretsOf(world, 'A'), await secretsOf(world, 'B')]).toEqual([
      ['TODAY', 'LATE'],
      undefined,
    ]);
    expect(await stockOf(world)).toMatchObject({ available: 1, expired: 1, low: false });
  });

  test('two nodes that sell the last cards at once sell each once, and fail no order that could be filled', async () => {
    const settings = { database: await newDatabase(), retry: { recharge: { maxRetries: 0 } } };
    const nodes = [await start(settings), await start(settings)];
    const [world] = nodes;
    await stock(world, times(90, codeOf));

    await Promise.all(times(36, (index) => orderCards(nodes[index % 2], `N${index}`, 3)));
    await world.untilAll(36, { status: expect.stringMatching(/_NOTIFIED$/) });

    const sold = await Promise.all(times(36, (index) => secretsOf(world, `N${index}`)));
    expect(sold.filter(Boolean).flat().sort()).toEqual(times(90, codeOf));
  });

  test('after a restore no old card is sold until a person has removed the sold ones and released the rest', async () => {
    const database = await newDatabase();
    const world = await start({ database, retry: { recharge: { maxRetries: 0 } } });
    await stock(world, ['SOLD,2098-01-01', 'KEPT,2099-01-01'], 'secret,expiresAt');
    const restore = await snapshot(database);
    await orderCards(world, 'A');
    await world.until('A', SUCCEEDED);
    await world.stop();
    await restore();
    await world.serve();
    await api(world, 'db/recover', { note: 'restored' });

    await orderCards(world, 'B');
    await eventually(async () =>
      expect((await world.order('B')).story.slice(0, 3)).toEqual(times(3, () => 'send not-sent')),
    );
    expect(await stockOf(world)).toMatchObject({ available: 0, inDoubt: 2 });
    const { body: removal } = await api(world, 'cards/remove?note=sold', 'secret\nSOLD\nOTHER');
    expect(removal).toMatchObject({ removed: 1, unknownLines: [3] });
    expect((await api(world, 'cards/release', { note: 'checked' })).body).toMatchObject({ released: 1 });

    await world.until('B', SUCCEEDED);
    expect(await secretsOf(world, 'B')).toEqual(['KEPT']);
  });

  test("a supplier's cards add up over its answers, and one that is held already goes to no second buyer", async () => {
    const world = await start({ database: await newDatabase(), ...(await supplierOf([1], [2, 1], [2, 3])) });
    await orderCards(world, 'A', 2, 'bought');
    expect((await world.until('A', SUCCEEDED)).history[0].message).toBe('it has given 1 of 2 cards');
    await orderCards(world, 'B', 2, 'bought');
    const { orderId, history } = await world.until('B', MISSING);
    expect(history[0].message).toMatch(/1 of its cards are held already/);

    const give = (...serials) =>
      api(world, `cards/give?orderId=${orderId}&note=n`, ['secret', ...serials.map(codeOf)].join('\n'));
    expect((await give(4)).body.detail).toMatch(/must hold all of its cards/);
    expect((await give(4, 1)).body.detail).toMatch(/already in stock, sold or removed: line 3;/);
    expect((await give(4, 5)).body).toMatchObject({ succeeded: true });
    await world.until('B', SUCCEEDED);
    expect((await give(6, 7)).body.detail).toMatch(/finished/);

    expect(await secretsOf(world, 'A')).toEqual([1, 2].map(codeOf));
    expect(await secretsOf(world, 'B')).toEqual([4, 5].map(codeOf));
    const { cards } = (await api(world, 'cards/show', { orderId, note: 'n' })).body;
    expect(cards.map(({ delivered }) => delivered)).toEqual([true, true, false]);
  });

  test.each([
    [1, 2],
    [2, 1],
  ])('a node with key %d stores no card after a rekey to key %d, until it is reloaded', async (old, next) => {
    let serials = [1];
    const { url } = await cannedServer(() => ({
      status: 'charged',
      cards: serials.map((serial) => ({ secret: codeOf(serial) })),
    }));
    const world = await start({
      ...{ database: await newDatabase(), cardKey: cardKeyOf(old) },
      ...{ suppliers: { own: { baseUrl: url } }, retry: { check: { maxRetries: 1000 } } },
    });
    await orderCards(world, 'A', 2, 'bought');
    const store = await world.store();
    await eventually(async () => expect(await store.tables.count('budan_stored_cards')).toBe(1));

    world.configure({ cardKey: [cardKeyOf(next), cardKeyOf(old)] });
    expect(await world.cliJson('cards', 'rekey')).toMatchObject({ rekeyed: 1 });
    await eventually(() => expect(world.logLines.join()).toContain('under a key that cardKey lacks here'));
    const { body } = await api(world, 'cards/import?product=gift', `secret\n${codeOf(1)}`);
    expect(body.detail).toContain('under a key that cardKey lacks here');

    await world.service.reload(() => loadConfig(world.configFile));
    serials = [1, 2];
    await world.until('A', SUCCEEDED);
    expect(await secretsOf(world, 'A')).toEqual([1, 2].map(codeOf));
  });

  test('a key can be replaced, and a node without the key of some stored card does not start', async () => {
    const world = await start({ database: await newDatabase() });
    await stock(world, times(2, codeOf));
    await orderCards(world, 'A');
    await world.until('A', SUCCEEDED);
    const sold = await secretsOf(world, 'A');

    await expect(world.restart({ cardKey: cardKeyOf(2) })).rejects.toThrow(
      'cardKey does not open 2 of the stored cards',
    );
    await world.configure({ cardKey: [cardKeyOf(2), cardKeyOf(1)] }).serve();
    const importAgain = async () =>
      (await api(world, 'cards/import?product=gift', `secret\n${codeOf(0)}`)).status;
    expect(await importAgain()).toBe(400);
    expect((await api(world, 'cards/rekey', {})).body).toEqual({ rekeyed: 2, unreadable: 0 });
    await world.restart({ cardKey: cardKeyOf(2) });

    expect([await secretsOf(world, 'A'), await importAgain()]).toEqual([sold, 400]);
  });
});

describeMysql('cards while the database is away', () => {
  test('those that a supplier gives only once are held until they can be stored', async () => {
    const relay = await TcpRelay.to(await newMysqlDatabase());
    afterTest(() => relay.close());
    const { url, requests } = await cannedServer(({ method }) => {
      if (method !== 'POST') return { status: 'charged' };
      relay.setSilent(true);
      return { status: 'charged', cards: [{ secret: codeOf(1) }] };
    });
    const world = await start({ database: relay.url, suppliers: { own: { baseUrl: url } } });
    await orderCards(world, 'A', 1, 'bought');
    await eventually(() =>
      expect([requests.length, world.service.app.services.store.guard.trouble?.kind]).toEqual([
        1,
        'unwritable',
      ]),
    );
    relay.setSilent(false);

    await world.until('A', SUCCEEDED);
    expect(await secretsOf(world, 'A')).toEqual([codeOf(1)]);
  });
});

test('a code is in no file, table, log, export, metric or alert, and a look at it is recorded', async () => {
  const webhook = await cannedServer({});
  const world = await start({
    ...(await supplierOf([2], [3])),
    ...{ logLevel: 'debug', alerts: { webhookUrl: webhook.url }, jobs: { 'send-alerts': { every: '30ms' } } },
  });
  await world.cliJson(
    'cards',
    'import',
    '--product',
    'gift',
    join(world.folder, world.write('in.csv', `卡密\n${codeOf(1)}`)),
  );
  await orderCards(world, 'A');
  await orderCards(world, 'B', 1, 'bought');
  await world.untilAll(2, SUCCEEDED);
  await world.place({ outOrderId: 'C', product: 'vip', account: '13800000000' });
  const { orderId } = await world.until('C', { parkedReasonCode: { code: 'cards-given' } });

  expect((await world.cli('cards', 'show', 'A', '--note', 'the buyer asked')).stdout).toContain(codeOf(1));
  expect((await world.order('A')).history.at(-1)).toMatchObject({
    actionCode: { code: 'cards-shown' },
    note: 'the buyer asked',
  });
  expect((await api(world, 'cards/show', { orderId, note: 'n' }, 'support-token')).status).toBe(403);
  expect((await api(world, 'cards/show', { orderId, note: 'n' })).body.cards).toMatchObject([
    { secret: codeOf(3), delivered: false },
  ]);
  await eventually(() => expect(JSON.stringify(webhook.requests)).toContain('The stock of gift is low'));
  expect((await world.cli('status')).stdout).toMatch(/gift +0 LOW/);

  const texts = [world.logLines.join(), JSON.stringify(webhook.requests)];
  for (const path of ['metrics', 'api/orders/export', `api/orders/${orderId}`, 'api/cards/history']) {
    const response = await fetch(`${world.service.adminUrl}/${path}`, {
      headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
    });
    expect(response.status).toBe(200);
    texts.push(await response.text());
  }
  const store = await world.store();
  for (const table of TABLE_NAMES)
    for await (const rows of store.tables.pages(table)) texts.push(JSON.stringify(rows));
  expect(await store.tables.count('budan_stored_cards')).toBe(3);
  for (const name of readdirSync(world.folder).filter((file) => file.startsWith('budan.db')))
    texts.push(readFileSync(join(world.folder, name), 'latin1'));
  expect(texts.filter((text) => text.includes('-QX7K') || text.includes(cardKeyOf(1)))).toEqual([]);
});

test('a damaged card is not sold, and an order whose cards cannot be read is not reported', async () => {
  const world = await start({ retry: { callback: { maxRetries: 1 } } });
  await stock(world, ['BAD,2098-01-01', 'GOOD,2099-01-01'], 'secret,expiresAt');
  const damage = async (day) => {
    const connection = await lockSqlite(world);
    connection
      .prepare("update budan_stored_cards set sealed = 'AAAA' || sealed where expires_on = ?")
      .run(day);
    connection.exec('commit').close();
  };
  await damage('2098-01-01');
  await api(world, 'pause', { platform: 'shop' });
  await orderCards(world, 'A');
  await world.until('A', { status: 'CHARGED' });
  expect([await secretsOf(world, 'A'), (await stockOf(world)).damaged]).toEqual([['GOOD'], 1]);

  await damage('2099-01-01');
  await api(world, 'resume', { platform: 'shop' });
  const { history } = await world.until('A', { status: 'CHARGED', parked: true });
  expect(history).toContainEqual(
    expect.objectContaining({ message: "cardKey does not open the order's cards" }),
  );
  expect(world.platforms.shop.calls).toEqual([]);

  await world.stop();
  world.configure({ cardKey: cardKeyOf(2) });
  expect(await world.cliJson('cards', 'rekey', '--key-is-lost')).toEqual({ rekeyed: 0, unreadable: 2 });
  await world.serve();
});

test.each([
  [{ cardKey: 'c2hvcnQ=' }, 'must be 32 bytes in base64'],
  [{ products: { vip: { delivers: 'cards' } } }, 'cardKey is required, since products.vip delivers cards'],
  [
    { suppliers: { shelf: { type: 'stock' } }, products: { vip: { suppliers: ['shelf'] } } },
    'delivers: cards',
  ],
])('the settings %j are refused', (settings, cause) => {
  expect(() => offlineConfig(settings)).toThrow(cause);
});

describeInBrowser('the Cards page', () => {
  test('imports a file, and shows the stock and who imported it', async () => {
    const page = await openConsole(await start());
    await follow(page, 'Cards');
    const form = page.getByRole('region', { name: 'Import cards' });
    await form
      .getByLabel('File with')
      .setInputFiles({ name: 'cards.csv', mimeType: 'text/csv', buffer: Buffer.from('secret\nA1\nA2') });
    await form.getByRole('combobox').selectOption('gift');
    await press(form, 'Import');
    await shows(page.getByRole('region', { name: 'Stock' }), /gift\s+2/);
    await shows(page.getByRole('region', { name: 'History' }), /lead\s+imported cards for gift: 2/);
  });
});
