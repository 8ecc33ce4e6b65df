import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { statementOf } from '#src/sandbox/statement.js';
import { dayOf } from '#src/lib/time/zoned-time.js';
import { api } from '../support/admin.ts';
import { cannedServer } from '../support/canned-server.ts';
import { temporaryFolder } from '../support/cleanup.ts';
import { describeEachDatabase, describeMysql, newMysqlDatabase } from '../support/databases.ts';
import { putFileBack, snapshot } from '../support/snapshots.ts';
import { eventually, times } from '../support/waiting.ts';
import { merged, orderNumber, World } from '../support/world.ts';

const QUICK = { quietPeriod: '1ms', timezone: 'UTC', products: { vip: { priceYuan: 50 } } };
const IN_DOUBT = { status: 'RECEIVED', parked: true, parkedReason: expect.stringMatching(/^in doubt/) };

/** Three orders wait behind a pause, are copied by `copy`, and are then charged. */
async function chargeAfterCopy(world, copy) {
  await api(world, 'pause', { supplier: 'own' });
  await Promise.all(times(3, (index) => world.place(orderNumber(index))));
  const copied = await copy();
  await api(world, 'resume', { supplier: 'own' });
  await eventually(() => expect(world.ledger.audit().succeeded).toBe(3));
  return copied;
}

async function restore(world) {
  const putBack = await chargeAfterCopy(world, () => snapshot(world.settings.database));
  await world.stop();
  await putBack();
}

/** The copy holds the pause, and whoever restores it would end that. */
async function serveAndResume(world) {
  await world.serve();
  await world.cliJson('resume', '--all');
  await world.runJob({ ignoreDueTime: true, includeParked: true });
}

async function expectStop(world, kind) {
  const verdict = await world.platforms.shop.sendOnce(world.url, orderNumber(9));
  expect([verdict, world.ledger.audit().chargedTwice]).toEqual(['send-again', []]);
  const ready = await fetch(`${world.url}/readyz`);
  expect([ready.status, await ready.text()]).toEqual([503, expect.stringContaining('budan db recover')]);
  expect((await world.cliJson('status')).databaseTrouble).toMatchObject({ kind });
}

function reconcile(world, bookings) {
  const query = `supplier=own&date=${dayOf(Date.now() - 86_400_000, 'UTC')}&until=${dayOf(Date.now(), 'UTC')}`;
  return api(world, `statements?${query}&apply=true`, statementOf(bookings));
}

describeEachDatabase('a restored copy', (newDatabase) => {
  const start = async (settings = {}) =>
    World.start(merged(QUICK, { database: await newDatabase(), ...settings }));

  test('charges nothing again, takes no order, denies none, and says what to do', async () => {
    const robot = await cannedServer('ok');
    const world = await start({
      alerts: { webhookUrl: robot.url },
      jobs: { 'send-alerts': { every: '50ms' } },
    });
    await restore(world);

    await serveAndResume(world);

    await expectStop(world, 'behind');
    expect((await fetch(`${world.url}/platforms/shop/orders/N7`, authorised(world))).status).toBe(503);
    expect((await world.cli('orders', 'cancel', 'N0', '--note', 'stuck')).code).not.toBe(0);
    await eventually(() => expect(robot.requests.map(({ body }) => body).join()).toContain('db recover'));
    expect(world.ledger.charges).toHaveLength(3);
    expect(await world.orders()).toMatchObject(times(3, () => ({ status: 'RECEIVED' })));
  });

  test('takes new orders after `db recover`, and sends one in doubt only on a person’s full word', async () => {
    const world = await start();
    await restore(world);
    await serveAndResume(world);

    expect(await world.cliJson('db', 'recover', '--dry-run')).toMatchObject({
      inDoubt: 3,
    });
    expect(await world.cli('db', 'recover')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/note/),
    });
    await expectStop(world, 'behind');
    await world.cliJson('db', 'recover', '--note', 'restored');
    await world.place(orderNumber(9));
    await world.until('N9', { status: 'CHARGED_NOTIFIED' });

    expect((await world.cli('orders', 'repush', 'N0', '--note', 'stuck')).stdout).toContain(
      'resolve it instead',
    );
    await world.runJob({ ignoreDueTime: true, includeParked: true });
    expect((await world.cli('orders', 'cancel', 'N1', '--note', 'stuck')).code).not.toBe(0);
    const resolve = (...more) =>
      world.cli('orders', 'resolve', 'N2', '--as', 'charged', '--note', 'billed', ...more);
    expect(await resolve()).toMatchObject({ code: 1, stdout: expect.stringContaining('--not-refunded') });
    expect(await resolve('--not-refunded')).toMatchObject({ code: 0 });

    await world.until('N2', { status: 'CHARGED_NOTIFIED' });
    for (const number of ['N0', 'N1']) await world.until(number, IN_DOUBT);
    expect(world.ledger.audit()).toMatchObject({ chargedTwice: [], falselyReported: [] });
  });

  test('has its forgotten charges settled by a statement', async () => {
    const world = await start();
    await restore(world);
    await serveAndResume(world);
    await world.cliJson('db', 'recover', '--note', 'restored');
    const bookings = [...world.suppliers.own.bookings.values()];

    expect((await reconcile(world, bookings)).body).toMatchObject({ applied: 3, differences: [] });

    await world.untilAll(3, { status: 'CHARGED_NOTIFIED', supplier: 'own' });
    expect((await reconcile(world, bookings)).body).toMatchObject({ matched: 3, differences: [] });
    await world.expectCleanLedger({ succeeded: 3 });
  });

  test('holds a person and a statement to the results that the import showed', async () => {
    const world = await start();
    await restore(world);
    world.write('shop.csv', 'outOrderId,status\nN0,CHARGED_NOTIFIED\nN1,FAILED_NOTIFIED\n');
    await world.cli('orders', 'import', join(world.folder, 'shop.csv'), '--platform', 'shop');
    await world.cliJson('db', 'recover', '--note', 'restored');
    await serveAndResume(world);
    const resolve = async (outOrderId, as, force?) =>
      (await api(world, 'orders/resolve', { outOrderId, as, force, notRefunded: true, note: 'n' })).body
        .orders[0].refusal;

    for (const as of ['not-charged', 'failed'])
      expect(await resolve('N0', as)).toMatch(/lists it as succeeded/);
    for (const as of ['not-charged', 'charged'])
      expect(await resolve('N1', as)).toMatch(/lists it as failed/);
    expect((await reconcile(world, [...world.suppliers.own.bookings.values()])).body.applied).toBe(2);
    expect(await resolve('N1', 'charged', true)).toBeUndefined();

    await world.expectCleanLedger({ succeeded: 3 });
  });

  test('of the source of a `db copy` is stopped, although it was taken with no node at work', async () => {
    const world = await start();
    const source = world.settings.database;
    const putBack = await chargeAfterCopy(world, async () => {
      await world.stop();
      const [taken, database] = [await snapshot(source), await newDatabase()];
      await world.cliJson('db', 'copy', '--to', database);
      await world.configure({ database }).serve();
      return taken;
    });
    await world.stop();
    await putBack();

    await serveAndResume(world.configure({ database: source }));

    await expectStop(world, 'behind');
    await world.cliJson('db', 'recover', '--note', 'rolled back');
    await world.place(orderNumber(9));
  });

  test('that nothing vouches for is not made trusted by `db copy`, even just after a node has served it', async () => {
    const world = await start();
    await restore(world);
    await world.configure({ stateFolder: temporaryFolder() }).serve();
    await world.stop();

    const { code, stderr } = await world.cli('db', 'copy', '--to', await newDatabase());

    expect([code, stderr]).toEqual([1, expect.stringContaining('nothing shows that')]);
  });

  test('neither fails nor sends again an order whose open request failed, since a later one was charged', async () => {
    const world = await start();
    const { own } = world.suppliers;
    own.pendingMs = 3_600_000;
    own.script = ({ kind, nth }) => (kind === 'charge' && nth === 1 ? 'fail-later' : undefined);
    await world.place(orderNumber(1));
    await eventually(() => expect(own.bookings.size).toBe(1));
    const putBack = await snapshot(world.settings.database);
    const [failure] = own.bookings.values();
    own.pendingMs = failure.knownAt = 0;
    await world.until('N1', { status: 'CHARGED_NOTIFIED' });
    await world.stop();
    await putBack();

    await world.serve();
    await world.cliJson('db', 'recover', '--note', 'restored');
    await world.until('N1', { ...IN_DOUBT, status: 'CHARGING' });
    expect((await reconcile(world, [failure])).body).toMatchObject({ applied: 0 });
    expect((await reconcile(world, [...own.bookings.values()])).body).toMatchObject({ applied: 1 });

    await world.expectCleanLedger({ succeeded: 1, failed: 0 });
  });

  test('is not worked on by a command either', async () => {
    const world = await start();
    await restore(world);

    await world.cli('resume', '--all');
    await world.cli('job', 'run', 'retry-failed-orders', '{"ignoreDueTime": true}');

    expect(world.ledger.charges).toHaveLength(3);
    expect((await world.cli('status')).stdout).toContain('gone back in time');
  });

  test('is stopped at a new address too, and recovering it there does not stop the original', async () => {
    const world = await start();
    const [original, database] = [world.settings.database, await newDatabase()];
    const putBack = await chargeAfterCopy(world, () => snapshot(original));
    await world.stop();
    await putBack(database);

    await serveAndResume(world.configure({ database }));

    await expectStop(world, 'behind');
    await world.cliJson('db', 'recover', '--note', 'a drill');
    await world.restart({ database: original });
    await world.place(orderNumber(9));
    await world.expectCleanLedger({ succeeded: 4 });
  });

  test.each([
    ['is lost', () => temporaryFolder()],
    ['is restored with it', (copied) => copied],
  ])('charges nothing again if stateFolder %s, and lets new orders go on', async (_, nextFolder) => {
    const world = await start({ stateFolder: temporaryFolder() });
    const copied = temporaryFolder();
    const putBack = await chargeAfterCopy(world, async () => {
      await world.stop();
      cpSync(world.settings.stateFolder, copied, { recursive: true });
      const taken = await snapshot(world.settings.database);
      await world.serve();
      return taken;
    });
    await world.stop();
    await putBack();

    await serveAndResume(world.configure({ stateFolder: nextFolder(copied) }));
    await world.place(orderNumber(9));

    await world.until('N9', { status: 'CHARGED_NOTIFIED' });
    for (const number of ['N0', 'N1', 'N2']) await world.until(number, IN_DOUBT);
    expect(world.ledger.audit().chargedTwice).toEqual([]);
    await eventually(async () =>
      expect((await world.cliJson('status')).databaseTrouble).toMatchObject({ kind: 'unvouched' }),
    );
  });
});

function authorised(world) {
  return { headers: { authorization: `Bearer ${world.settings.platforms.shop.token}` } };
}

test('a file from `db backup` charges nothing after `resume --all`, even on another machine', async () => {
  const world = await World.start(QUICK);
  const file = join(temporaryFolder(), 'backup.db');
  await chargeAfterCopy(world, () => world.cliJson('db', 'backup', file));
  await world.stop();
  putFileBack(file, world.settings.database);

  await serveAndResume(world.configure({ stateFolder: temporaryFolder() }));

  await expectStop(world, 'backup');
});

test('a SQLite file that is replaced under a running node takes no order', async () => {
  const world = await World.start(QUICK);
  const putBack = await chargeAfterCopy(world, () => snapshot(world.settings.database));

  await putBack();

  await eventually(async () =>
    expect(await (await fetch(`${world.url}/readyz`)).text()).toContain('removed or replaced'),
  );
  expect(await world.platforms.shop.sendOnce(world.url, orderNumber(9))).toBe('send-again');
});

describeMysql('a dump that is loaded into MySQL', () => {
  test('under a running node stops it, and a node that has no witness', async () => {
    const world = await World.start({ ...QUICK, database: await newMysqlDatabase() });
    const putBack = await chargeAfterCopy(world, () => snapshot(world.settings.database));

    await putBack();

    await world.cliJson('resume', '--all');
    await eventually(() => expectStop(world, 'behind'));
    await world.configure({ stateFolder: temporaryFolder() }).serveInProcessOfItsOwn();
    await expectStop(world, 'behind');
  });
});
