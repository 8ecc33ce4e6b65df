import { expect, test } from '@jest/globals';
import { watchedAccounts } from '#src/adapters/suppliers/accounts.js';
import { acme } from '../support/acme.ts';
import { api } from '../support/admin.ts';
import { offlineConfig } from '../support/configs.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { snapshot } from '../support/snapshots.ts';
import { eventually, times } from '../support/waiting.ts';
import { merged, orderNumber, World } from '../support/world.ts';

const BY_HAND = { jobs: { 'check-balances': 'off' } };

async function check(world, parameters = {}) {
  const response = await world.postJob(JSON.stringify({ supplier: 'juhe', ...parameters }), {
    path: 'check-balances/run',
  });
  const [{ shortfallFen, notComparedCode }] = (await response.json()).comparisons;
  return shortfallFen ?? notComparedCode.code;
}

async function sell(world, first: number, count: number, product = 'phone') {
  await Promise.all(times(count, (index) => world.place(orderNumber(first + index, product))));
  await world.expectCleanLedger();
}

async function found(world) {
  return (await world.store()).discrepancies.list({ includeClosed: true, limit: 100 });
}

describeEachDatabase("a supplier's balance", (newDatabase) => {
  const start = async (settings = {}) =>
    World.start(merged(BY_HAND, { database: await newDatabase(), ...settings }));

  test('shows money that left with no order once, also after a top-up and among orders', async () => {
    const world = await start();
    const { juhe } = world.suppliers;
    await sell(world, 0, 3);
    expect(await check(world)).toBe('balance-first-reading');
    await sell(world, 10, 3);
    juhe.balanceFen += 100_000;
    expect(await check(world)).toBe(0);

    await sell(world, 20, 3);
    await sell(world, 30, 3, 'vip');
    juhe.balanceFen -= 1234;
    const results = [await check(world, { dryRun: true }), await check(world), await check(world)];

    expect(results).toEqual([1234, 1234, 0]);
    expect(await found(world)).toMatchObject([
      { kind: 'balance-shortfall', supplier: 'juhe', amountFen: -1234, occurredAt: expect.any(Number) },
    ]);
  });

  test('allows for open requests, and for failed ones that are not paid back yet', async () => {
    const world = await start({ retry: { recharge: { maxRetries: 0 } } });
    const { juhe } = world.suppliers;
    await check(world);
    juhe.script = ({ kind }) => (kind === 'charge' ? 'fail-later' : undefined);
    await sell(world, 0, 2);
    juhe.balanceFen -= 2 * 4950;
    juhe.script = () => undefined;
    juhe.pendingMs = 600_000;
    await world.place(orderNumber(5, 'phone'));
    await eventually(() => expect(juhe.bookings.size).toBe(3));

    expect(await check(world)).toBe(0);
    juhe.balanceFen -= 100_000;
    expect(await check(world)).toBe(100_000 + 3 * 4950 - 3 * 5250);
  });

  test('is checked by two nodes amid orders, and a loss is reported once', async () => {
    const world = await start({ jobs: { 'check-balances': { every: '100ms' } } });
    await world.serveInProcessOfItsOwn();
    const readings = () => world.suppliers.juhe.calls.filter(({ kind }) => kind === 'balance').length;
    const untilReadAgain = (least = readings() + 5) =>
      eventually(() => expect(readings()).toBeGreaterThan(least));
    await untilReadAgain();
    await sell(world, 0, 40);
    await untilReadAgain();
    expect(await found(world)).toEqual([]);

    world.suppliers.juhe.balanceFen -= 5000;
    await eventually(async () => expect(await found(world)).not.toEqual([]));
    await untilReadAgain();
    expect(await found(world)).toMatchObject([{ amountFen: -5000 }]);
  });

  test('starts afresh in a restored database, which has forgotten orders', async () => {
    const world = await start();
    await check(world);
    const putBack = await snapshot(world.settings.database);
    await sell(world, 0, 3);
    await world.stop();
    await putBack();
    await world.serve();

    expect(await check(world)).toBe('balance-untrusted');
    await world.cliJson('db', 'recover', '--note', 'restored');
    await eventually(async () => expect(await check(world)).toBe('balance-first-reading'));
    expect([await check(world), await found(world)]).toEqual([0, []]);
  });
});

test('two suppliers on one account are held against it together', async () => {
  const world = await World.create(BY_HAND);
  const products = { slow: { faceValueYuan: 50, suppliers: ['slow'] } };
  await world.configure({ suppliers: { slow: world.settings.suppliers.juhe }, products }).serve();
  await check(world);
  await sell(world, 0, 2, 'slow');
  world.suppliers.juhe.balanceFen -= 700;
  await api(world, 'jobs/check-balances/run', {});
  expect(await check(world, { supplier: 'slow' })).toBe(0);
  expect(await found(world)).toMatchObject([{ amountFen: -700 }]);
});

test('a repointed supplier starts afresh, and so does one whose watch was off', async () => {
  const [world, other] = [await World.start(BY_HAND), await World.create()];
  await check(world);
  const { juhe } = other.suppliers;
  juhe.balanceFen = 90_000;
  await world.restart({ suppliers: { juhe: juhe.settings } });
  expect(await check(world)).toBe('balance-first-reading');

  await world.restart({ suppliers: { juhe: { watchBalance: false } } });
  juhe.balanceFen = 50_000;
  expect(await check(world)).toBe('balance-unwatched');
  await world.restart({ suppliers: { juhe: { watchBalance: true } } });
  expect([await check(world), await found(world)]).toEqual(['balance-first-reading', []]);
});

test('descriptions share an account if they ask for its balance alike, or name it', () => {
  const balance = { path: '/balance', encoding: 'form', balanceYuan: 'money' };
  const described = (change) => acme({ baseUrl: 'http://127.0.0.1:1', token: undefined, balance, ...change });
  const { suppliers } = offlineConfig({
    suppliers: {
      a: described({}),
      otherKey: described({ secret: 'another-secret' }),
      otherChannel: described({ charge: { path: '/data' }, balanceAccount: 'main' }),
      named: described({ balance: undefined, balanceAccount: 'main' }),
    },
  });
  const groups = watchedAccounts(suppliers).map((account) => account.suppliers);
  expect(groups).toEqual(expect.arrayContaining([['a', 'otherChannel', 'named'], ['otherKey']]));
});
