import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { statementOf } from '#src/sandbox/statement.js';
import { api, OPERATORS } from '../support/admin.ts';
import { describeInBrowser } from '../support/browser.ts';
import { confirm, follow, openConsole, press, shows } from '../support/console.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { eventually, times } from '../support/waiting.ts';
import { merged, orderNumber, WITH_DOUYIN, World } from '../support/world.ts';

const TOLD = { platforms: { shop: { reversals: true } } };
const NO_CALLBACK_RETRY = { retry: { callback: { delay: '1h' } } };

/** An order that juhe has charged. */
async function charged(settings = {}, callbackFault = undefined) {
  const world = await World.start(merged(OPERATORS, settings));
  const { juhe } = world.suppliers;
  world.platforms.shop.script = () => callbackFault;
  await world.place(orderNumber(1, 'phone'));
  await eventually(async () => expect((await world.order('N1')).story.at(-1)).toMatch(/^callback/));
  world.platforms.shop.script = () => undefined;
  const [booking] = juhe.bookings.values();
  const notify = () => juhe.post(world.url, juhe.notification({ ...booking, outcome: 'failed' }));
  const takeBack = () => ((booking.outcome = 'failed'), notify());
  const act = async (name, more = {}) =>
    (await api(world, `orders/${name}`, { outOrderId: 'N1', note: 'x', ...more })).body;
  const heard = () =>
    world.platforms.shop.calls.filter(({ fault }) => !fault).map(({ body }) => JSON.parse(body).type);
  return { world, booking, notify, takeBack, act, heard };
}

const refusalIn = ({ orders: [{ refusalCode }] }) => refusalCode?.code;
const findings = async (world) =>
  (await world.cliJson('discrepancies', 'list')).map(({ messageCode }) => messageCode.code);

async function askedByShop(world) {
  const headers = { authorization: `Bearer ${world.settings.platforms.shop.token}` };
  const { state, reversed } = await (
    await fetch(`${world.url}/platforms/shop/orders/N1`, { headers })
  ).json();
  return { state, reversed };
}

test('a notification that the query does not bear out reverses nothing', async () => {
  const { world, notify, act } = await charged();
  await notify();
  expect(await world.order('N1')).toMatchObject({ reversal: null });
  expect(refusalIn(await act('reverse'))).toBe('supplier-says');
  expect([refusalIn(await act('charge-again')), refusalIn(await act('refund'))]).toEqual([
    'not-reversed',
    'not-reversed',
  ]);
});

describeEachDatabase('a reversed order', (newDatabase) => {
  test('keeps its status, shows as reversed, and leaves the revenue', async () => {
    const { world, takeBack, heard } = await charged({ database: await newDatabase() });
    await world.place(orderNumber(2, 'phone'));
    await Promise.all([takeBack(), takeBack()]);
    await world.until('N2', { status: 'CHARGED_NOTIFIED' });

    expect(await world.cliJson('orders', 'list', '--reversed')).toMatchObject([
      {
        outOrderId: 'N1',
        status: 'CHARGED_NOTIFIED',
        parked: false,
        retryCount: 1,
        reversal: { remedy: null },
      },
    ]);
    expect((await world.cli('orders', 'show', 'N1')).stdout).toMatch(
      /Reversed .*the buyer has nothing[^]*taken back by juhe/,
    );
    expect(await world.cliJson('summary')).toMatchObject([
      { orders: 2, succeeded: 1, reversed: 1, revenueFen: 4980, costFen: 4950 },
    ]);
    expect(await askedByShop(world)).toEqual({ state: 'succeeded', reversed: true });
    expect(heard()).toEqual(['order.succeeded', 'order.succeeded']);
  });

  test('is charged again once, with no callback, however many ask at once', async () => {
    const { world, takeBack, act, heard } = await charged({ database: await newDatabase() });
    await takeBack();
    await Promise.all(times(6, () => act('charge-again')));
    await world.untilAll(2, { status: 'CHARGED_NOTIFIED' });
    expect([refusalIn(await act('charge-again')), refusalIn(await act('refund'))]).toEqual(
      Array(2).fill('already-charged-again'),
    );
    expect([world.ledger.charges.length, heard()]).toEqual([2, ['order.succeeded']]);
    expect(await world.cliJson('summary')).toMatchObject([{ succeeded: 1, reversed: 1, revenueFen: 4980 }]);
    expect(await askedByShop(world)).toEqual({ state: 'succeeded', reversed: undefined });
  });

  test('matches a statement only if that does not bill for it', async () => {
    const { world, booking, takeBack } = await charged({ database: await newDatabase() });
    await takeBack();
    const day = new Date(Date.now() + 8 * 3_600_000).toISOString().slice(0, 10);
    const differences = async (outcome) => {
      const file = join(world.folder, world.write('bill.csv', statementOf([{ ...booking, outcome }])));
      const { stdout } = await world.cli('reconcile', '--supplier', 'juhe', '--date', day, file, '--dry-run');
      return stdout.match(/lists the request as .*/g);
    };
    expect(await differences('failed')).toBeNull();
    expect(await differences('charged')).toEqual([
      expect.stringMatching(/charged, and it is booked as taken back/),
    ]);
  });

  test('whose new order is cancelled raises a discrepancy, since no platform will refund it', async () => {
    const { world, takeBack, act } = await charged({ database: await newDatabase() });
    await takeBack();
    await api(world, 'pause', { supplier: 'juhe' });
    await act('charge-again');
    expect((await api(world, 'orders/cancel', { supplier: 'juhe', note: 'outage' })).body.done).toBe(1);
    expect(await findings(world)).toContain('not-made-good');
  });

  test('gets either a refund or a new charge, never both', async () => {
    const { takeBack, act } = await charged({ database: await newDatabase() });
    await takeBack();
    const reports = await Promise.all([act('refund'), act('charge-again')]);
    expect(reports.map(({ done }) => done).sort()).toEqual([0, 1]);
  });

  test('whose notice the platform does not take is parked, and can be found so', async () => {
    const { world, takeBack } = await charged({
      database: await newDatabase(),
      ...TOLD,
      retry: { callback: { maxRetries: 0 } },
    });
    world.platforms.shop.script = () => 'refuse';
    await takeBack();
    await world.until('N1', { status: 'CHARGED_NOTIFIED', parkedReasonCode: { code: 'callbacks-spent' } });
    expect(await world.cliJson('orders', 'list', '--parked', '--supplier', 'juhe')).toHaveLength(1);
    await world.cliJson('orders', 'resolve', 'N1', '--as', 'notified', '--note', 'by phone');
    expect(await world.order('N1')).toMatchObject({ status: 'CHARGED_NOTIFIED', parked: false });
  });
});

test('a platform that asks for it is told once, under an id of its own, and may have refunded the buyer', async () => {
  const { world, takeBack, notify, act, heard } = await charged(TOLD);
  await takeBack();
  await notify();
  await eventually(async () =>
    expect(await world.order('N1')).toMatchObject({
      version: 0,
      story: expect.arrayContaining(['reversal']),
    }),
  );
  expect(heard()).toEqual(['order.succeeded', 'order.reversed']);
  expect(new Set(world.platforms.shop.calls.map(({ headers }) => headers['webhook-id'])).size).toBe(2);
  expect(refusalIn(await act('charge-again'))).toBe('confirm-reversal-not-refunded');
  expect(await act('charge-again', { notRefunded: true })).toMatchObject({ done: 1 });
});

test('a platform that has not heard yet hears "succeeded" only once the order is made good', async () => {
  const { world, takeBack, act, heard } = await charged(merged(TOLD, NO_CALLBACK_RETRY), 'refuse');
  await takeBack();
  await world.until('N1', { status: 'CHARGED', parkedReasonCode: { code: 'reversed' } });
  expect([refusalIn(await act('repush')), refusalIn(await act('resolve', { as: 'notified' }))]).toEqual(
    Array(2).fill('remedy-instead'),
  );
  await world.runJob({ includeParked: true });
  expect(await askedByShop(world)).toMatchObject({ state: 'processing' });

  await world.cliJson('pause', '--supplier', 'juhe');
  await world.cliJson('orders', 'charge-again', 'N1', '--not-refunded', '--note', 'x');
  await world.until('N1', { parkedReasonCode: { code: 'being-made-good' } });
  expect(heard()).toEqual([]);
  await world.cliJson('resume', '--supplier', 'juhe');
  await world.untilAll(2, { status: 'CHARGED_NOTIFIED', version: 0 });
  expect([heard(), (await askedByShop(world)).state]).toEqual([['order.succeeded'], 'succeeded']);
});

test('if the new order fails too, a refund is recorded, and a platform that has heard nothing is told nothing', async () => {
  const { world, takeBack, act, heard } = await charged(merged(TOLD, NO_CALLBACK_RETRY), 'refuse');
  await takeBack();
  world.suppliers.juhe.script = () => 'bad-account';
  expect(refusalIn(await act('charge-again'))).toBe('confirm-reversal-not-refunded');
  await act('charge-again', { notRefunded: true });
  await eventually(async () => expect(await act('refund')).toMatchObject({ done: 1 }));
  await world.until('N1', { status: 'CHARGED_NOTIFIED', version: 0, reversal: { remedy: 'refunded' } });
  expect([heard(), (await askedByShop(world)).state]).toEqual([[], 'processing']);
});

test('an operator’s word reverses an order whose supplier gives none, but no platform is told of that', async () => {
  const { world, act, heard } = await charged(TOLD);
  world.suppliers.juhe.script = () => 'server-error';
  expect(await act('reverse', { dryRun: true })).toMatchObject({ done: 1 });
  expect(await world.order('N1')).toMatchObject({ reversal: null });
  await world.cliJson('orders', 'reverse', 'N1', '--note', 'juhe phoned');
  expect(await world.order('N1')).toMatchObject({ version: 0, reversal: { remedy: null } });
  expect(heard()).toEqual(['order.succeeded']);
  expect(await world.cli('orders', 'refund', '--reversed', '--note', 'x')).toMatchObject({ code: 2 });
});

test('a mistaken reversal is not charged again, and the supplier’s word against it is a discrepancy', async () => {
  const { world, booking, act } = await charged();
  const { juhe } = world.suppliers;
  juhe.script = () => 'server-error';
  await act('reverse');
  expect(refusalIn(await act('charge-again'))).toBe('confirm-taken-back');
  juhe.script = () => undefined;
  expect([refusalIn(await act('charge-again')), refusalIn(await act('refund'))]).toEqual(
    Array(2).fill('supplier-says'),
  );
  await juhe.post(world.url, juhe.notification(booking));
  expect([await findings(world), world.ledger.charges.length]).toEqual([['now-charged'], 1]);
});

test('a reversal that was a mistake is withdrawn, and the platform then hears that the order succeeded', async () => {
  const { world, takeBack, act, heard } = await charged(NO_CALLBACK_RETRY, 'refuse');
  world.suppliers.juhe.script = () => 'server-error';
  await act('reverse');
  await world.until('N1', { parkedReasonCode: { code: 'reversed' } });
  world.suppliers.juhe.script = () => undefined;
  await world.cliJson('orders', 'unreverse', 'N1', '--note', 'the wrong number');
  await world.until('N1', { status: 'CHARGED_NOTIFIED', reversal: null });
  expect([heard(), await world.cliJson('orders', 'list', '--reversed')]).toEqual([['order.succeeded'], []]);

  await takeBack();
  expect(refusalIn(await act('unreverse'))).toBe('reversal-confirmed');
});

test('a person’s reversal is not withdrawn unasked if the shop may have refunded, nor once the supplier confirms it', async () => {
  const { world, takeBack, act } = await charged(merged(TOLD, NO_CALLBACK_RETRY), 'refuse');
  const { juhe } = world.suppliers;
  juhe.script = () => 'server-error';
  await act('reverse');
  expect(refusalIn(await act('unreverse'))).toBe('confirm-reversal-not-refunded');
  juhe.script = () => undefined;
  await takeBack();
  juhe.script = () => 'server-error';
  expect(refusalIn(await act('unreverse', { notRefunded: true }))).toBe('reversal-confirmed');
});

test('a restored database does not charge again unasked, since it may have done so before', async () => {
  const { world, takeBack, act } = await charged();
  await takeBack();
  const backup = join(world.folder, 'backup.db');
  await world.cliJson('db', 'backup', backup);
  await act('charge-again');
  await world.untilAll(2, { status: 'CHARGED_NOTIFIED' });
  await world.stop();
  world.configure({ database: `sqlite:${backup}` });
  await world.cliJson('db', 'recover', '--note', 'restored');
  await world.serve();
  expect(refusalIn(await act('charge-again'))).toBe('confirm-no-forgotten-remedy');
});

test('past a platform’s time limit, a reversal is no late success, and an unheard order may have been refunded', async () => {
  const world = await World.start(merged(WITH_DOUYIN, NO_CALLBACK_RETRY));
  const { dy } = world.platforms;
  dy.timeLimitSeconds = 6;
  await world.place(orderNumber(1), dy);
  await world.until('N1', { status: 'CHARGED_NOTIFIED' });
  dy.script = () => 'refuse';
  await world.place(orderNumber(2), dy);
  await eventually(async () => expect((await world.order('N2')).story.at(-1)).toMatch(/^callback/));
  const act = async (name, outOrderId, more) =>
    refusalIn((await api(world, `orders/${name}`, { outOrderId, note: 'x', ...more })).body);
  for (const booking of world.suppliers.own.bookings.values()) booking.outcome = 'failed';
  await act('reverse', 'N2');

  await eventually(async () =>
    expect(await act('charge-again', 'N2', { dryRun: true })).toBe('confirm-late-not-refunded'),
  );
  // Sends end a tenth before the limit does.
  await sleep(1000);
  expect([await act('reverse', 'N1'), await findings(world)]).toEqual([undefined, []]);
});

describeInBrowser('the console', () => {
  test('says that the buyer of a reversed order has nothing, and offers the two remedies', async () => {
    const { world, takeBack } = await charged();
    await takeBack();
    const page = await openConsole(world);
    await page.getByRole('searchbox').fill('N1');
    await page.keyboard.press('Enter');
    await shows(page.getByRole('table'), /Reversed/);
    await follow(page, 'N1');
    const main = page.getByRole('main');
    await shows(main, /juhe took the charge back, so 13800000001 has nothing/);
    expect(await main.locator('.heading button').allInnerTexts()).toEqual([
      'Charge again',
      'Record a refund',
    ]);
    await press(main, 'Charge again');
    await confirm(page, /1 selected/, /1 done/);
    await shows(main, /It was charged again as again-\w+\. That succeeded/);
    expect(page.complaints).toEqual([]);
  });

  test('pauses one carrier of a supplier for a time, shows each route, and says where a number would go', async () => {
    const { world } = await charged();
    const page = await openConsole(world);
    await shows(
      page.getByRole('region', { name: 'Routes' }),
      /phone\s+China Mobile\s+juhe\s+1\s+100%.*¥0\.30/s,
    );
    const row = page.getByRole('region', { name: 'Destinations' }).getByRole('row', { name: /juhe/ });
    await press(row, 'Pause');
    const dialog = page.getByRole('dialog');
    await dialog.getByLabel('Carrier').selectOption('mobile');
    await dialog.getByLabel('Until').fill('2999-01-01T08:00');
    await press(dialog, 'Confirm');
    await shows(row, /Paused\s+China Mobile.*2999-01-01 08:00/s);

    const finder = page.getByRole('region', { name: 'Where would an order go?' });
    await finder.getByLabel('Product').selectOption('phone');
    await finder.getByLabel('Account').fill('13800000001');
    await press(finder, 'Show');
    await shows(finder, /juhe is paused/);
    await press(row, 'Resume');
    await press(dialog, 'Confirm');
    await eventually(async () =>
      expect((await api(world, 'route?product=phone&account=13800000001')).body.suppliers).toEqual(['juhe']),
    );
    expect(page.complaints).toEqual([]);
  });
});
