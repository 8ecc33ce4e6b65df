import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { ROOT } from '../support/processes.ts';
import { eventually, times } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

const HOUR_MS = 3_600_000;
const SLOWER = { delay: '100ms', maxRetries: 'unlimited' };
const RETRY = { recharge: SLOWER, check: SLOWER, callback: SLOWER };
/** Far longer than any wait in these settings, and far shorter than a step. */
const STALL_MS = 15_000;

/** budan in a process whose wall clock the test sets. SQLite's time is that process's too. */
async function startWithClock(settings = {}) {
  const world = await World.create({ retry: RETRY, ...settings });
  const file = join(world.folder, 'clock-step');
  const setClock = (hours) => {
    writeFileSync(`${file}.new`, String(hours * HOUR_MS));
    renameSync(`${file}.new`, file);
  };
  const preload = JSON.stringify(join(ROOT, 'test/support/stepped-clock.cjs'));
  const serve = () =>
    world.serveInProcessOfItsOwn({ env: { NODE_OPTIONS: `--require ${preload}`, CLOCK_STEP_FILE: file } });
  setClock(0);
  return { world, setClock, serve, node: await serve() };
}

/** Until budan has made some more calls to a party, or has told the platform of a failure. */
function untilMoreCalls(world, party, count) {
  const enough = party.calls.length + count;
  return eventually(() => expect(party.calls.length >= enough || world.ledger.audit().failed > 0).toBe(true));
}

async function expectNoStall(world, count) {
  await eventually(() => expect(world.ledger.audit().succeeded).toBe(count), STALL_MS);
  await world.expectCleanLedger();
}

/** One order each waits to be sent again, to be queried and to be told. Resolves to what ends their troubles. */
async function placeWaitingOrders(world) {
  const { own, juhe } = world.suppliers;
  const { shop } = world.platforms;
  own.script = ({ subject }) => (subject === orderNumber(1).account ? 'decline' : undefined);
  juhe.script = ({ kind }) => (kind === 'query' ? 'server-error' : undefined);
  shop.script = ({ subject }) => (subject === 'N3' ? 'refuse' : undefined);
  for (const order of [orderNumber(1), orderNumber(2, 'phone'), orderNumber(3)]) await world.place(order);
  for (const [index, event] of ['send declined', 'query unknown', 'callback rejected'].entries())
    await world.until(`N${index + 1}`, { story: expect.arrayContaining([event]) });
  return () => (own.script = juhe.script = shop.script = () => undefined);
}

test('a step of the clock forward, past the deadline, fails and parks no order', async () => {
  const { world, setClock } = await startWithClock({ orderDeadline: '2h' });
  const endTroubles = await placeWaitingOrders(world);
  setClock(3);
  await untilMoreCalls(world, world.suppliers.own, 3);
  endTroubles();

  expect(world.ledger.audit().failed).toBe(0);
  await expectNoStall(world, 3);
  // The worker thread, which signs the callbacks, saw the step too.
  const signedAt = world.platforms.shop.calls.at(-1).headers['webhook-timestamp'] * 1000;
  expect((signedAt - Date.now()) / HOUR_MS).toBeCloseTo(3, 1);
});

test('a step of the clock forward does not cut short the quiet period of a request that may still arrive', async () => {
  const { world, setClock } = await startWithClock();
  const { own } = world.suppliers;
  own.script = ({ kind }) => (kind === 'charge' ? 'drop-request' : undefined);
  await world.place(orderNumber(1));
  await untilMoreCalls(world, own, 2);
  setClock(3);
  const enough = own.calls.length + 4;
  await eventually(async () =>
    expect(own.calls.length >= enough || (await world.order('N1')).parked).toBe(true),
  );

  expect(await world.order('N1')).toMatchObject({ status: 'CHARGING', parked: false });
});

test('a step of the clock back stalls no retry, query or callback', async () => {
  const { world, setClock } = await startWithClock();
  const endTroubles = await placeWaitingOrders(world);
  setClock(-3);
  endTroubles();
  await expectNoStall(world, 3);
});

test('a step of the clock back does not hold a breaker open, nor a rate limit shut', async () => {
  const { world, setClock, node } = await startWithClock({
    circuitBreaker: { pause: '1s' },
    suppliers: { juhe: { ratePerSecond: 5 } },
  });
  const { own } = world.suppliers;
  own.script = () => 'no-balance';
  await world.place(orderNumber(0));
  await eventually(() => expect(node.output.stdout).toContain('circuit breaker opened'));
  await Promise.all(times(4, (index) => world.place(orderNumber(1 + index, 'phone'))));
  setClock(-3);
  own.script = () => undefined;
  await expectNoStall(world, 5);
});

test('a clock that was set back while budan was down stalls no order', async () => {
  const { world, setClock, serve, node } = await startWithClock();
  const endTroubles = await placeWaitingOrders(world);
  node.child.kill('SIGTERM');
  await node.ended;
  setClock(-3);
  endTroubles();
  await serve();
  await expectNoStall(world, 3);
});
