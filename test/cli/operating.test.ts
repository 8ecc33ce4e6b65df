import { describe, expect, test } from '@jest/globals';
import { describeEachDatabase } from '../support/databases.ts';
import { eventually, latch, times } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

const NOTE = ['--note', 'a bad night'];

describeEachDatabase('an operator', (newDatabase) => {
  test('pauses a supplier on all nodes, even one that starts later, and its orders go elsewhere or wait', async () => {
    const world = await World.create({ database: await newDatabase() });
    await world.serveInProcessOfItsOwn();
    await world.cli('pause', '--supplier', 'juhe', ...NOTE);
    await world.place(orderNumber(1, 'phone'));
    await world.serve();
    await world.place(orderNumber(2, 'phone'));
    await world.place(orderNumber(3, 'either'));
    await world.until('N3', { status: 'CHARGED_NOTIFIED', supplier: 'jisu' });
    expect(await world.cliJson('job', 'run', 'retry-failed-orders')).toMatchObject({
      selected: 0,
      skipped: 2,
    });
    expect(world.suppliers.juhe.calls).toEqual([]);

    expect(await world.cliJson('resume', '--supplier', 'juhe')).toEqual({ resumed: ['supplier:juhe'] });
    await world.expectCleanLedger({ succeeded: 3 });
  });

  test('sees each destination’s state, backlog, oldest order and balance, and what is parked by reason', async () => {
    const world = await World.start({
      database: await newDatabase(),
      circuitBreaker: { pause: '1h' },
      suppliers: { juhe: { lowBalanceYuan: 100 } },
      retry: { callback: { maxRetries: 0 } },
    });
    world.suppliers.juhe.balanceFen = 1234;
    world.platforms.shop.script = () => 'refuse';
    for (const index of [1, 2]) await world.place(orderNumber(index));
    await world.untilAll(2, { parked: true });
    for (const index of [3, 4, 5]) await world.place(orderNumber(index, 'phone'));
    await world.cli('orders', 'park', 'N3', ...NOTE);
    await world.cli('pause', '--platform', 'pdd', ...NOTE);
    await world.cli('job', 'run', 'check-balances');

    const { destinations, parked } = await world.cliJson('status');
    expect(Object.fromEntries(destinations.map((status) => [status.destination, status]))).toMatchObject({
      'supplier:juhe': {
        breaker: 'open',
        pause: null,
        backlog: 2,
        oldest: { outOrderId: 'N4' },
        balance: { balanceFen: 1234, low: true },
      },
      'supplier:own': { breaker: 'closed', backlog: 0, oldest: null, balance: null },
      'platform:pdd': { pause: { actor: expect.stringContaining('@'), note: 'a bad night' } },
    });
    expect(parked).toEqual([
      {
        count: 2,
        reason: expect.stringContaining('took no callback'),
        reasonCode: { code: 'callbacks-spent', platform: 'shop' },
      },
      {
        count: 1,
        reason: 'by an operator: a bad night',
        reasonCode: { code: 'operator-hold', note: 'a bad night' },
      },
    ]);
    expect((await world.cli('status')).stdout).toMatch(
      /^supplier:juhe +2 +N4, .* ago +¥12\.34 LOW, .* breaker open on .*; tripped .* by: 208517/m,
    );
  });

  test('resolves 300 parked orders by filter, after a dry run that changes nothing, sparing those that were charged', async () => {
    const world = await World.start({
      database: await newDatabase(),
      quietPeriod: '0s',
      retry: { check: { maxRetries: 0 } },
    });
    world.suppliers.own.script = ({ kind, subject }) =>
      kind === 'query' ? undefined : subject.endsWith('00') ? 'drop-answer' : 'drop-request';
    await Promise.all(times(300, (index) => world.place(orderNumber(index))));
    await world.place(orderNumber(999, 'phone'));
    await world.untilAll(301, { parked: true });

    const resolve = async (...more) => {
      const { code, stdout } = await world.cli(
        'orders',
        'resolve',
        '--supplier',
        'own',
        '--as',
        'failed',
        ...NOTE,
        '--json',
        ...more,
      );
      return { code, ...JSON.parse(stdout) };
    };
    expect(await resolve('--dry-run')).toMatchObject({ code: 1, dryRun: true, done: 297, refused: 3 });
    expect(await world.order('N1')).toMatchObject({ parked: true, story: ['send unknown', 'parked'] });
    expect(await resolve()).toMatchObject({ code: 1, done: 297, refused: 3 });
    await world.cliJson('orders', 'resolve', 'N0', 'N100', 'N200', 'N999', '--as', 'charged', ...NOTE);
    await world.expectCleanLedger({ failed: 297, succeeded: 4 });
  });
});

test('with everything paused, orders are taken but nothing is called and no deadline strikes', async () => {
  const world = await World.start({ orderDeadline: '1ms' });
  await world.cli('pause', '--all');
  await world.place(orderNumber(1));
  expect(await world.cli('resume', '--supplier', 'own')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('resume --all'),
  });
  await world.runJob();
  expect(await world.order('N1')).toMatchObject({ status: 'RECEIVED', history: [] });
  await world.cli('resume', '--all');
  await world.expectCleanLedger({ failed: 1 });
});

test('orders park takes an order from the call in flight, whose late answer then guards it against a refund', async () => {
  const world = await World.start({ quietPeriod: '0s' });
  const answering = latch();
  world.suppliers.own.script = ({ kind }) => (kind === 'charge' ? answering.opened : 'server-error');
  await world.place(orderNumber(1));
  await world.cliJson('orders', 'park', 'N1', ...NOTE);
  answering.open();
  await world.until('N1', {
    status: 'CHARGING',
    parked: true,
    story: ['operator stopped', 'parked', 'send charged'],
  });
  expect(await world.cli('orders', 'resolve', 'N1', '--as', 'failed', ...NOTE)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('said earlier'),
  });

  world.suppliers.own.script = () => undefined;
  expect(await world.runJob({ includeParked: true, outOrderId: 'N1' })).toMatchObject({ finished: 1 });
  await world.expectCleanLedger({ succeeded: 1 });
});

test('resolving as charged by filter passes over orders that only wait for the supplier', async () => {
  const world = await World.start({
    whenExhausted: 'park',
    retry: { recharge: { maxRetries: 0 }, check: { maxRetries: 0 } },
  });
  world.suppliers.own.script = ({ subject }) => (subject.endsWith('1') ? 'drop-answer' : 'decline');
  for (const index of [1, 2]) await world.place(orderNumber(index));
  await world.untilAll(2, { parked: true });
  expect(
    await world.cliJson('orders', 'resolve', '--supplier', 'own', '--as', 'charged', ...NOTE),
  ).toMatchObject({ orders: [{ outOrderId: 'N1' }] });
});

test('--force overrules a "pending" from a supplier that has gone silent', async () => {
  const world = await World.start({ quietPeriod: '0s', retry: { check: { maxRetries: 0 } } });
  world.suppliers.juhe.script = ({ kind }) => (kind === 'charge' ? 'fail-later' : 'server-error');
  await world.place(orderNumber(1, 'phone'));
  await world.until('N1', { parked: true });
  const resolve = async (...more) =>
    (await world.cli('orders', 'resolve', 'N1', '--as', 'failed', ...NOTE, ...more)).code;
  expect([await resolve(), await resolve('--force')]).toEqual([1, 0]);
  await world.expectCleanLedger({ failed: 1 });
});

test('orders cancel fails only the orders of which nothing can be charged', async () => {
  const world = await World.start({ lease: '10m', suppliers: { own: { concurrency: 1, timeout: '5m' } } });
  const answering = latch();
  world.suppliers.own.script = () => answering.opened;
  for (const index of [1, 2]) await world.place(orderNumber(index));

  const { code, stdout } = await world.cli('orders', 'cancel', 'N1', 'N2', 'N3', ...NOTE);
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(
      /N2 +cancelled\n.*N1 +cancelled, unless its open request is charged\n.*N3 +refused: there is no such order/,
    ),
  ]);
  answering.open();
  await world.expectCleanLedger({ succeeded: 1, failed: 1 });
  expect((await world.order('N2')).history[0]).toMatchObject({
    action: 'cancelled',
    actor: expect.stringContaining('@'),
    note: 'a bad night',
  });
});

test.each([
  [['orders', 'cancel', ...NOTE], 'give order numbers, or a filter'],
  [['orders', 'park', 'N1'], '--note'],
  [['orders', 'park', 'N1', '--note', ' '], '--note must not be blank'],
  [['pause'], 'give one of'],
  [['pause', '--supplier', 'juhee'], 'supplier juhee is not configured'],
  [['job', 'run', 'check-balances', '{"supplier": "own"}'], 'cannot tell its balance'],
])('%j is exit 2', async (args, message) => {
  expect(await (await World.create()).cli(...args)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});

describe('check-balances', () => {
  test('reports each supplier that can tell, and exits with 1 if one did not', async () => {
    const world = await World.create();
    const path = world.write('rich.mjs', 'export default { charge() {}, balance: async () => 500_00 };');
    world.configure({ suppliers: { mine: { type: 'module', path, lowBalanceYuan: 500 } } });
    world.suppliers.juhe.script = () => 'server-error';
    const { code, stdout } = await world.cli('job', 'run', 'check-balances', '--json');
    expect([code, JSON.parse(stdout).suppliers]).toEqual([
      1,
      [
        { supplier: 'juhe', balanceFen: null, low: false, error: 'HTTP 502 Bad Gateway' },
        { supplier: 'fulu', balanceFen: world.suppliers.fulu.balanceFen, low: false, error: null },
        { supplier: 'kss', balanceFen: world.suppliers.kss.balanceFen, low: false, error: null },
        { supplier: 'mine', balanceFen: 50_000, low: false, error: null },
      ],
    ]);
  });

  test('warns on its schedule when a balance is below the threshold', async () => {
    const world = await World.start({
      jobs: { 'check-balances': { every: '50ms' } },
      suppliers: { juhe: { lowBalanceYuan: 100 } },
    });
    world.suppliers.juhe.balanceFen = 9999;
    await eventually(() =>
      expect(world.logs).toContainEqual(
        expect.objectContaining({ msg: 'the balance is low', supplier: 'juhe', balanceFen: 9999 }),
      ),
    );
  });
});
