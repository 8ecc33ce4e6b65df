import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { describeEachDatabase } from '../support/databases.ts';
import { eventually, latch, times } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

async function reload(node, expected) {
  const seen = node.output.stdout.length;
  node.child.kill('SIGHUP');
  await eventually(() => expect(node.output.stdout.slice(seen)).toContain(expected));
}

test('an expired Pinduoduo token opens the breaker and spends no retries; a new one and SIGHUP drain the backlog', async () => {
  const world = await World.create({
    circuitBreaker: { pause: '1h' },
    retry: { callback: { maxRetries: 0 } },
  });
  const { pdd } = world.platforms;
  const node = await world.serveInProcessOfItsOwn();
  pdd.accessToken = 'the-new-token';
  await world.place(orderNumber(0), pdd);
  await eventually(() => expect(node.output.stdout).toContain('circuit breaker opened'));
  await Promise.all(times(19, (index) => world.place(orderNumber(index + 1), pdd)));
  await world.untilAll(20, { status: 'CHARGED', parked: false });
  expect(pdd.calls).toHaveLength(1);
  await eventually(async () =>
    expect((await world.cliJson('status')).destinations).toContainEqual(
      expect.objectContaining({ destination: 'platform:pdd', breaker: 'open', backlog: 20 }),
    ),
  );

  world.configure({ platforms: { pdd: { accessToken: pdd.accessToken } } });
  await reload(node, 'reloaded the configuration');
  await world.expectCleanLedger({ succeeded: 20 });
  await eventually(async () => expect((await world.cli('status')).stdout).not.toContain('breaker open'));
});

test('an invalid new configuration is refused whole, and the old one stays', async () => {
  const world = await World.create();
  const good = world.settings;
  const node = await world.serveInProcessOfItsOwn();
  for (const [change, cause] of [
    [{ leese: '1m' }, 'leese is not a known name'],
    [{ strategies: { CHARGED: './missing.mjs' } }, 'could not be loaded'],
    [{ database: 'sqlite:other.db' }, 'changing database needs a restart'],
  ]) {
    world.settings = good;
    world.configure({ ...change, products: { vip: undefined } });
    await reload(node, cause);
  }
  world.settings = good;
  await world.place(orderNumber(1));
  await world.expectCleanLedger({ succeeded: 1 });
});

test('a reload takes new products and tokens, and lets the calls in flight end', async () => {
  const world = await World.create();
  const answering = latch();
  world.suppliers.own.script = () => answering.opened;
  const node = await world.serveInProcessOfItsOwn();
  await world.place(orderNumber(1));
  await eventually(() => expect(world.suppliers.own.calls).toHaveLength(1));

  world.configure({ products: { new: { suppliers: ['own'] } }, platforms: { shop: { token: 'rotated' } } });
  await reload(node, 'reloaded the configuration');
  answering.open();
  await world.until('N1', { story: ['send charged', 'callback delivered'] });
  await world.place(orderNumber(2, 'new'), world.platforms.pdd);
  expect(
    await world.platforms.shop.post(world.url, world.platforms.shop.submission(orderNumber(3))),
  ).toMatchObject({ httpStatus: 401 });
  node.child.kill('SIGTERM');
  expect(await node.ended).toMatchObject({ code: 0 });
});

describeEachDatabase('open requests at a supplier', (newDatabase) => {
  async function withOpenRequests() {
    const world = await World.create({ database: await newDatabase(), retry: { check: { delay: '1h' } } });
    const node = await world.serveInProcessOfItsOwn();
    for (const index of [1, 2]) await world.place(orderNumber(index, 'either'));
    await world.untilAll(2, { status: 'CHARGING', inFlight: false });
    return { world, node };
  }

  test('that a reload drops are reported and parked, and go on when it is back', async () => {
    const { world, node } = await withOpenRequests();
    const before = world.settings;
    world.configure({
      suppliers: { juhe: undefined },
      products: { phone: undefined, either: { suppliers: ['jisu'] } },
    });
    await reload(
      node,
      '"supplier":"juhe","openRequests":2,"msg":"requests are open at a supplier that the configuration dropped',
    );
    await world.untilAll(2, { status: 'CHARGING', parkedReason: 'supplier juhe is no longer configured' });

    world.configure(before);
    await reload(node, 'reloaded the configuration');
    await world.expectCleanLedger({ succeeded: 2 });
  });

  test('that is repointed are reported at start-up and parked, and the new address hears nothing of them', async () => {
    const { world, node } = await withOpenRequests();
    node.child.kill('SIGTERM');
    await node.ended;
    await world.configure({ suppliers: { juhe: { openId: 'another-account' } } }).serve();
    await world.untilAll(2, { status: 'CHARGING', parkedReason: expect.stringContaining('repointed') });
    expect(world.logs).toContainEqual(
      expect.objectContaining({ openRequests: 2, msg: expect.stringContaining('repointed') }),
    );
    expect(world.suppliers.juhe.calls).toHaveLength(2);
  });
});

test('a new key for the same account parks nothing', async () => {
  const world = await World.start({ retry: { check: { delay: '1h' } } });
  await world.place(orderNumber(1, 'phone'));
  await world.until('N1', { story: ['send pending'] });
  await world.restart({ suppliers: { juhe: { key: 'rotated' } } });
  await world.runJob({ ignoreDueTime: true });
  expect(await world.order('N1')).toMatchObject({ parked: false, story: ['send pending', 'query unknown'] });
});

test('an unstarted order whose only supplier is dropped is parked, not failed', async () => {
  const world = await World.create({ orderDeadline: '1ms' });
  await world.cli('pause', '--all');
  await world.serve();
  await world.place(orderNumber(1));
  await world.restart({ suppliers: { own: undefined }, products: { vip: undefined } });
  await world.cli('resume', '--all');
  await world.until('N1', { status: 'RECEIVED', parkedReason: 'none of its suppliers is configured' });
  await world.cliJson('orders', 'park', 'N1', '--note', 'topping up by hand');
  expect(await world.order('N1')).toMatchObject({ parkedReason: 'by an operator: topping up by hand' });
});

test('a burst of SIGHUPs is a few reloads, and the last file wins', async () => {
  const world = await World.create();
  // A reload waits here until the test lets it go on.
  const path = world.write(
    'slow.mjs',
    `import { existsSync } from 'node:fs';
    console.log('loading');
    while (existsSync(new URL('hold', import.meta.url))) await new Promise((resolve) => setTimeout(resolve, 10));
    export default ({ builtIn }) => builtIn;`,
  );
  const node = await world.configure({ strategies: { CHARGED: path } }).serveInProcessOfItsOwn();
  const hold = join(world.folder, world.write('hold', ''));
  node.child.kill('SIGHUP');
  await eventually(() => expect(node.output.stderr.match(/loading/g)).toHaveLength(2));
  for (let version = 1; version <= 10; version++) {
    world.configure({ products: { [`v${version}`]: { suppliers: ['own'] } } });
    node.child.kill('SIGHUP');
    await fetch(`${node.url}/healthz`);
  }
  rmSync(hold);

  await eventually(() => expect(node.output.stdout.match(/reloaded/g).length).toBeGreaterThan(1));
  await world.place(orderNumber(1, 'v10'));
  await world.expectCleanLedger({ succeeded: 1 });
  // Reloads take turns, so this one comes after any that is left.
  world.configure({ leese: '1m' });
  await reload(node, 'leese is not a known name');
  node.child.kill('SIGTERM');
  expect((await node.ended).stdout.match(/reloaded|refused the new/g)).toHaveLength(3);
});
