import { expect, test } from '@jest/globals';
import Sqlite from 'better-sqlite3';
import { idFloor } from '#src/lib/ids.js';
import { MAX_ROWS_SEARCHED } from '#src/services/operations/bounded-search.js';
import { api, OPERATORS } from '../support/admin.ts';
import { describeInBrowser } from '../support/browser.ts';
import { follow, openConsole, press, shows } from '../support/console.ts';
import { eventually, times } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

async function openOrders(world) {
  const page = await openConsole(world, undefined, 'support-token');
  await follow(page, /^Orders$/);
  const lists = (numbers: string[]) =>
    eventually(async () => expect((await page.locator('tbody a').allInnerTexts()).sort()).toEqual(numbers));
  return { page, lists };
}

/** Copies of the only order, one a second before it. The oldest is for the product `phone`. */
function addOlderOrders(world, count: number) {
  const database = new Sqlite(world.settings.database.slice('sqlite:'.length));
  const row = database.prepare('select * from budan_orders').get();
  const insert = database.prepare(
    `insert into budan_orders values (${Object.keys(row).map((name) => `@${name}`)})`,
  );
  database.transaction(() => {
    for (let age = count; age > 0; age--) {
      const at = row.received_at - age * 1000;
      const own = { id: idFloor(at).padEnd(25, '1'), out_order_id: `O${age}`, received_at: at };
      insert.run({ ...row, ...own, product: age === count ? 'phone' : 'vip' });
    }
  })();
  database.close();
}

describeInBrowser('searching orders', () => {
  test('a membership is found by the plain number, however its account came, and orders by their product', async () => {
    const world = await World.start(OPERATORS);
    const accounts = ['+8613800000009', '+86 138 0000 0009', '138-0000-0009', '13800000008'];
    for (const [index, account] of accounts.entries()) await world.place({ ...orderNumber(index), account });
    await world.place(orderNumber(9, 'phone'));
    const { page, lists } = await openOrders(world);
    await page.getByLabel('Order or account').fill('13800000009');
    await press(page, 'Search');
    await lists(['N0', 'N1', 'N2', 'N9']);
    await page.getByLabel('Product').selectOption('phone');
    await press(page, 'Search');
    await lists(['N9']);
  });

  test('a pasted list of numbers is found, and those that are not are named', async () => {
    const world = await World.start(OPERATORS);
    for (const serial of [1, 2, 3, 4, 5])
      await world.place(orderNumber(serial, serial === 4 ? 'phone' : 'vip'));
    const { page, lists } = await openOrders(world);
    const box = page.getByLabel('Many order numbers');
    await box.fill(times(1000, (index) => `2026-${index}-0000`).join(' '));
    await press(page, 'Search');
    await shows(page.getByRole('alert'), /^Paste at most \d+ at a time; these are 1000/);

    await box.fill(`\ufeffN1\r\n"N2"\t'N3，N4, X8 N1\r\n="X9"\r\n`);
    await page.getByLabel('Product').selectOption('vip');
    await press(page, 'Search');
    await lists(['N1', 'N2', 'N3']);
    await shows(
      page.getByRole('status'),
      /Found 3 of 6 numbers.\s+Not found: X8 X9\s+Left out by the other filters: N4/,
    );
    expect(page.complaints).toEqual([]);
  });

  test('a rare product in a large table is searched for a stretch at a time, and never said to have no orders', async () => {
    const world = await World.start(OPERATORS);
    await world.place(orderNumber(1));
    await world.expectCleanLedger();
    await world.stop();
    addOlderOrders(world, MAX_ROWS_SEARCHED + 10);
    await world.serve();
    expect((await api(world, 'orders?product=vip')).body).toHaveLength(100);
    for (const narrow of ['status=RECEIVED,CHARGING', 'parked=true', 'reversed=true'])
      expect((await api(world, `orders?product=vip&${narrow}`)).body).toEqual([]);

    const { page, lists } = await openOrders(world);
    await page.getByLabel('Product').selectOption('phone');
    await press(page, 'Search');
    await shows(page.getByRole('alert'), 'reads at most 100000 records');
    await follow(page, 'Search from then');
    await shows(page.getByRole('main'), 'Nothing matches');
    await page.goBack();
    await follow(page, 'Search before then');
    await lists([`O${MAX_ROWS_SEARCHED + 10}`]);
  });
});
