import { expect, test } from '@jest/globals';
import { describeEachDatabase } from '../support/databases.ts';
import { eventually, latch, times } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

async function placeMany(world, count, product, first = 0) {
  let next = 0;
  await Promise.all(
    times(32, async () => {
      while (next < count) await world.place(orderNumber(first + next++, product));
    }),
  );
}

describeEachDatabase('with several suppliers', (newDatabase) => {
  test('5,000 orders for a supplier that hangs delay no other supplier’s orders', async () => {
    const world = await World.start({
      database: await newDatabase(),
      lease: '10m',
      suppliers: { own: { timeout: '5m' } },
    });
    const { own } = world.suppliers;
    own.script = () => latch().opened;
    await placeMany(world, 5000, 'vip');
    await placeMany(world, 200, 'phone', 5000);

    await eventually(() => expect(world.ledger.audit().succeeded).toBe(200));
    expect(own.calls).toHaveLength(16);
    expect(await world.orders({ supplier: 'own', statuses: ['RECEIVED'], retriesBelow: 1 })).toHaveLength(
      5000 - 16,
    );
  }, 120_000);

  test('a supplier that runs dry is asked no more, and its orders move to the next', async () => {
    const world = await World.start({
      database: await newDatabase(),
      circuitBreaker: { pause: '1h' },
      products: { either: { suppliers: ['own', 'jisu'] } },
      suppliers: { own: { concurrency: 1 } },
    });
    const { own, jisu } = world.suppliers;
    const allPlaced = latch();
    own.script = () => allPlaced.opened;
    own.balanceFen = 10 * 4950;
    await placeMany(world, 300, 'either');
    allPlaced.open();

    await world.expectCleanLedger({ succeeded: 300 });
    expect([own.calls.length, jisu.bookings.size]).toEqual([11, 290]);
  });
});

test('an order whose charge is in doubt never moves, however long its supplier is down', async () => {
  const world = await World.start({
    orderDeadline: '2s',
    circuitBreaker: { failures: 2 },
    retry: { check: { maxRetries: 'unlimited' } },
  });
  const { juhe, jisu } = world.suppliers;
  juhe.script = ({ kind }) => (kind === 'charge' ? 'drop-answer' : 'server-error');
  await world.place(orderNumber(1, 'either'));
  const { receivedAt } = await world.order('N1');
  await eventually(() => expect(juhe.calls.at(-1).at).toBeGreaterThan(receivedAt + 2500));
  juhe.script = () => undefined;
  await world.expectCleanLedger({ succeeded: 1 });
  expect(jisu.calls).toEqual([]);
});

test('suppliers are tried in rounds, each time under a new request id, until the retries are spent', async () => {
  const world = await World.start({ retry: { recharge: { maxRetries: 1 } } });
  world.suppliers.juhe.script = world.suppliers.jisu.script = () => 'decline';
  await world.place(orderNumber(1, 'either'));
  const { history } = await world.until('N1', { status: 'FAILED_NOTIFIED' });
  const sends = history.filter(({ event }) => event === 'send');
  expect(sends.map(({ supplier }) => supplier)).toEqual(['juhe', 'jisu', 'juhe', 'jisu']);
  expect(new Set(sends.map(({ requestId }) => requestId)).size).toBe(4);
});

test('requests that a working supplier cannot find do not keep its breaker open', async () => {
  const world = await World.start({
    circuitBreaker: { failures: 2 },
    suppliers: { jisu: { errorCodes: undefined } },
    products: { either: { suppliers: ['jisu', 'juhe'] } },
    retry: { check: { maxRetries: 'unlimited' } },
  });
  const { jisu } = world.suppliers;
  const allSent = latch();
  jisu.script = () => allSent.opened.then(() => 'drop-request');
  await placeMany(world, 5, 'either');
  allSent.open();
  await eventually(() =>
    expect(world.logs).toContainEqual(expect.objectContaining({ msg: 'circuit breaker opened' })),
  );
  jisu.script = () => undefined;
  let next = 5;
  await eventually(async () => {
    await world.place(orderNumber(next++, 'either'));
    expect(jisu.bookings.size).toBeGreaterThan(0);
  });
});

test('a quantity above 1 goes to the supplier that can fill it', async () => {
  const world = await World.start({ products: { either: { suppliers: ['juhe', 'own'] } } });
  await world.place({ ...orderNumber(1, 'either'), quantity: 3 });
  await world.until('N1', { status: 'CHARGED_NOTIFIED', supplier: 'own' });
});

test('Retry-After rests the whole destination, and spends no retry', async () => {
  const world = await World.start({ retry: { callback: { maxRetries: 0 } } });
  const { shop } = world.platforms;
  shop.script = () => (shop.calls.length === 1 ? 'slow-down' : undefined);
  await world.place(orderNumber(1));
  await world.until('N1', { story: expect.arrayContaining(['callback rejected']) });
  await world.place(orderNumber(2));
  await world.expectCleanLedger({ succeeded: 2 });
  expect(shop.calls[1].at - shop.calls[0].at).toBeGreaterThanOrEqual(1000);
});

test('a rate limit spaces the calls, and spends no retry', async () => {
  const world = await World.start({ suppliers: { own: { ratePerSecond: 10 } } });
  const startedAt = Date.now();
  await placeMany(world, 12, 'vip');
  await world.untilAll(12, { status: 'CHARGED_NOTIFIED', retryCount: 0 });
  expect(world.suppliers.own.calls.at(-1).at - startedAt).toBeGreaterThanOrEqual(1000);
});
