import { expect, test } from '@jest/globals';
import { describeEachDatabase } from '../support/databases.ts';
import { runBudan } from '../support/processes.ts';
import { orderNumber, World } from '../support/world.ts';

describeEachDatabase('orders list', (newDatabase) => {
  test('filters by each option, with no service running', async () => {
    const world = await World.start({
      database: await newDatabase(),
      retry: { callback: { maxRetries: 0 } },
    });
    world.platforms.pdd.script = () => 'refuse';
    await world.place(orderNumber(1));
    await world.until('N1', { status: 'CHARGED_NOTIFIED' });
    await world.place(orderNumber(2, 'phone'), world.platforms.pdd);
    const { receivedAt } = await world.until('N2', { parked: true });
    await world.stop();

    for (const [options, expected] of [
      [[], ['N2', 'N1']],
      [['--platform', 'shop', '--status', 'PDD6,FAILED'], ['N1']],
      [['--supplier', 'juhe', '--account', '138 0000 0002'], ['N2']],
      [['--parked'], ['N2']],
      [['--since', String(receivedAt)], ['N2']],
      [['--until', String(receivedAt - 1)], ['N1']],
    ]) {
      expect((await world.cliJson('orders', 'list', ...options)).map(({ outOrderId }) => outOrderId)).toEqual(
        expected,
      );
    }
    expect(await world.cli('orders', 'list', '--limit', '1')).toMatchObject({
      stdout: expect.stringMatching(
        /^RECEIVED.*\n.* pdd +N2 +phone +13800000002 +CHARGED +juhe +1 +platform pdd took no callback.*\n$/,
      ),
      stderr: expect.stringContaining('newest 1'),
    });
  });
});

test('orders show tells the story, with the supplier’s order number', async () => {
  const world = await World.start();
  world.suppliers.juhe.script = ({ kind }) => (kind === 'charge' ? 'drop-answer' : undefined);
  await world.place(orderNumber(1, 'phone'));
  await world.expectCleanLedger();

  const { stdout } = await world.cli('orders', 'show', 'N1');
  expect(stdout).toMatch(/^Supplier's order +JUHE-100001$/m);
  expect(stdout).toMatch(
    /received from shop\n.*sent request \w{32} to juhe → unknown.*\n.*asked juhe → charged.*\n.*told shop "succeeded" → delivered/,
  );
  expect(await world.cliJson('orders', 'show', 'N1')).toMatchObject({
    status: 'CHARGED_NOTIFIED',
    parked: false,
    retryCount: 1,
    history: [{ event: 'send' }, { event: 'query' }, { event: 'callback' }],
  });
  expect(await world.cli('orders', 'show', 'n1')).toMatchObject({
    code: 1,
    stderr: 'budan: there is no order n1\n',
  });
});

test('a number that two platforms have needs --platform', async () => {
  const world = await World.start();
  await world.place(orderNumber(1));
  await world.place(orderNumber(1), world.platforms.pdd);
  for (const command of [
    ['show', 'N1'],
    ['resolve', 'N1', '--as', 'failed', '--note', 'x'],
  ]) {
    expect(await world.cli('orders', ...command)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--platform'),
    });
  }
  expect(await world.cliJson('orders', 'show', 'N1', '--platform', 'pdd')).toMatchObject({ platform: 'pdd' });
});

test('a process in New York reads and shows times in the configured zone, even in the hour that New York skips', async () => {
  const world = await World.create();
  const clock = world.write(
    'clock.cjs',
    `Date.now = ((real, start) => () => real() - start + Date.parse('2026-03-08T02:30:00+08:00'))(Date.now, Math.floor(Date.now() / 1000) * 1000);`,
  );
  const env = { TZ: 'America/New_York' };
  await world.serveInProcessOfItsOwn({
    cwd: world.folder,
    env: { ...env, NODE_OPTIONS: `--require ${clock}` },
  });
  await world.place(orderNumber(1));

  const list = (...range) => runBudan(['orders', 'list', ...range, '--config', world.configFile], { env });
  expect((await list('--since', '2026-03-08 02:30:00', '--until', '2026-03-08 02:31:00')).stdout).toContain(
    '2026-03-08 02:30:',
  );
  expect((await list('--until', '2026-03-07')).stdout).toBe('No orders match.\n');
});

async function parkedInDoubt(fault, settings = {}) {
  const world = await World.start({ quietPeriod: '0s', retry: { check: { maxRetries: 0 } }, ...settings });
  world.suppliers.own.script = ({ kind, nth }) => (kind === 'charge' && nth === 1 ? fault : undefined);
  await world.place(orderNumber(1));
  await world.until('N1', { parked: true });
  return {
    world,
    resolve: (as) => world.cli('orders', 'resolve', 'N1', '--as', as, '--note', 'phoned them'),
  };
}

test('orders resolve will not refund or send again what the supplier says it charged', async () => {
  const { world, resolve } = await parkedInDoubt('drop-answer');
  for (const as of ['failed', 'not-charged']) {
    expect(await resolve(as)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('supplier own says that it is charged'),
    });
  }
  world.suppliers.own.script = () => 'server-error';
  expect(await resolve('not-charged')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('said earlier that it is charged'),
  });
  expect(await resolve('charged')).toMatchObject({ code: 0 });
  await world.expectCleanLedger({ succeeded: 1 });
  expect((await world.order('N1')).history).toContainEqual(
    expect.objectContaining({
      action: 'resolved as charged',
      actor: expect.stringContaining('@'),
      note: 'phoned them',
    }),
  );
});

test.each([
  ['not-charged', { succeeded: 1 }],
  ['failed', { failed: 1 }],
])('orders resolve --as %s settles an order that the supplier never saw', async (as, ledger) => {
  const { world, resolve } = await parkedInDoubt('drop-request');
  expect(await resolve(as)).toMatchObject({ code: 0 });
  await world.expectCleanLedger(ledger);
  expect(await resolve(as)).toMatchObject({ code: 1, stdout: expect.stringContaining('it is finished') });
});

test('orders resolve waits out the quiet period', async () => {
  const { world, resolve } = await parkedInDoubt('drop-request', { quietPeriod: '10m' });
  expect(await resolve('failed')).toMatchObject({ code: 1, stdout: expect.stringContaining('quietPeriod') });
  expect(await world.order('N1')).toMatchObject({ status: 'CHARGING', parked: true });
});

test('orders resolve loses to a re-push that came while it was asking the supplier', async () => {
  const { world, resolve } = await parkedInDoubt('drop-request');
  world.suppliers.own.script = async ({ nth }) =>
    void (nth === 1 && (await world.runJob({ includeParked: true })));
  expect(await resolve('failed')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('changed in the meantime'),
  });
});
