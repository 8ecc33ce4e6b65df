import { expect, test } from '@jest/globals';
import { seededFaults } from '#src/sandbox/faults.js';
import { describeEachDatabase } from '../support/databases.ts';
import { eventually, latch, times } from '../support/waiting.ts';
import { jdOrder, JOB_OFF, orderNumber, World } from '../support/world.ts';

const once = (kind, fault) => (call) => (call.kind === kind && call.nth === 1 ? fault : undefined);

describeEachDatabase('the service', (newDatabase) => {
  test('keeps its promises for 200 orders while every party misbehaves', async () => {
    const world = await World.create({
      database: await newDatabase(),
      retry: { recharge: { maxRetries: 1 } },
      quietPeriod: '100ms',
    });
    const { suppliers, platforms } = world;
    suppliers.own.deduplicates = true;
    const lossy = { 'drop-request': 0.1, 'drop-answer': 0.1, 'server-error': 0.05 };
    const declining = { decline: 0.1, 'bad-account': 0.05, 'fail-later': 0.1, 'no-balance': 0.01 };
    for (const party of world.sandbox.parties) {
      party.script = seededFaults(7, {
        charge: { ...lossy, ...declining },
        query: lossy,
        callback: { ...lossy, refuse: 0.1 },
      });
    }
    await world.configure(world.sandbox.settings).serve();

    await Promise.all(
      times(200, (index) =>
        world.place(jdOrder(index, index % 3 ? 'vip' : 'phone'), Object.values(platforms)[index % 4]),
      ),
    );
    await world.expectCleanLedger({ acknowledged: 200 });
    expect(world.ledger.audit().failed).toBeGreaterThan(5);
    expect(world.ledger.audit().succeeded).toBeGreaterThan(150);
  });

  test('takes the same order 50 times at once on two nodes as one order, one charge and 50 matching answers', async () => {
    const world = await World.create({ database: await newDatabase() });
    const urls = [(await world.serveInProcessOfItsOwn()).url, (await world.serve()).url];
    const { pdd } = world.platforms;
    const answers = await Promise.all(
      times(50, (index) =>
        eventually(async () => {
          const { text } = await pdd.post(urls[index % 2], pdd.submission(orderNumber(1)));
          expect(JSON.parse(text).resultCode).not.toBe(-1);
          return text;
        }),
      ),
    );
    expect([...new Set(answers)]).toEqual([expect.stringContaining('ACCEPT')]);
    await world.untilAll(1, { status: 'CHARGED_NOTIFIED' });
    expect(world.suppliers.own.calls).toHaveLength(1);
  });

  test('with a supplier concurrency of 1 and 100 orders due, spends no retry on waiting', async () => {
    const world = await World.start({
      database: await newDatabase(),
      suppliers: { own: { concurrency: 1 } },
      ...JOB_OFF,
    });
    const allPlaced = latch();
    world.suppliers.own.script = () => allPlaced.opened;
    await Promise.all(times(100, (index) => world.place(orderNumber(index))));
    await eventually(() => expect(world.suppliers.own.calls).toHaveLength(1));
    allPlaced.open();
    await world.untilAll(100, { status: 'CHARGED_NOTIFIED', retryCount: 0 });
  });
});

test('a supplier that charges and then drops the connection is queried by our id, and charges once', async () => {
  const world = await World.start();
  const { own } = world.suppliers;
  own.script = once('charge', 'drop-answer');
  await world.place(orderNumber(1));
  const { requestId } = await world.until('N1', {
    story: ['send unknown', 'query charged', 'callback delivered'],
    retryCount: 1,
  });
  expect(own.calls).toMatchObject([
    { kind: 'charge', requestId },
    { kind: 'query', requestId },
  ]);
  await world.expectCleanLedger({ succeeded: 1 });
});

test('a request that juhe never saw is sent again under the same id', async () => {
  const world = await World.start();
  world.suppliers.juhe.script = once('charge', 'drop-request');
  await world.place(orderNumber(1, 'phone'));
  await world.until('N1', {
    story: ['send unknown', 'query not-found', 'repeat pending', 'query charged', 'callback delivered'],
  });
  expect(new Set(world.suppliers.juhe.calls.map(({ requestId }) => requestId)).size).toBe(1);
});

test.each([
  ['garbage', /^the answer is longer than 65536 bytes: HTTP 200 <html>🙃/],
  ['endless-answer', /^timed out: HTTP 200/],
  ['hang', /^timed out/],
])('a supplier’s %s is unknown, with a short account of it in the history', async (fault, message) => {
  const world = await World.start({ suppliers: { own: { timeout: '1s' } } });
  world.suppliers.own.script = once('charge', fault);
  await world.place(orderNumber(1));
  const { history } = await world.until('N1', { status: 'CHARGED_NOTIFIED' });
  expect(history[0]).toMatchObject({ answer: 'unknown', message: expect.stringMatching(message) });
  expect(history[0].message.length).toBeLessThanOrEqual(501);
});

test('an unreachable supplier spends no retry, and serves the order when it is back', async () => {
  const world = await World.start({
    retry: { recharge: { maxRetries: 0 } },
    circuitBreaker: { failures: 2 },
  });
  await world.suppliers.own.stop();
  await world.place(orderNumber(1));
  await eventually(async () => expect((await world.order('N1')).story.length).toBeGreaterThan(2));
  await world.suppliers.own.start();
  await world.expectCleanLedger({ succeeded: 1 });
  expect(world.logs.map(({ msg }) => msg)).toEqual(
    expect.arrayContaining(['circuit breaker opened', 'circuit breaker closed']),
  );
});

test('the deadline fails an order that waits behind an open breaker, but not one that may be charged', async () => {
  const world = await World.start({ orderDeadline: '1s', circuitBreaker: { pause: '1h' } });
  const { own } = world.suppliers;
  own.pendingMs = 3_600_000;
  await world.place(orderNumber(1));
  await eventually(() => expect(own.bookings.size).toBe(1));
  own.balanceFen = 0;
  await world.place(orderNumber(2));
  await world.until('N2', {
    status: 'FAILED_NOTIFIED',
    story: ['send declined', 'failed', 'callback delivered'],
  });
  expect(await world.order('N1')).toMatchObject({ status: 'CHARGING' });
});

test('past the backlog limit new orders are asked for again, while repeats and other suppliers’ orders are taken', async () => {
  const world = await World.start({ maxBacklog: 2, suppliers: { own: { concurrency: 1 } } });
  const { shop } = world.platforms;
  const unblocked = latch();
  world.suppliers.own.script = () => unblocked.opened;
  let next = 0;
  await eventually(async () =>
    expect(await shop.sendOnce(world.url, orderNumber(++next))).toBe('send-again'),
  );
  expect(await world.orders({ outOrderIds: [`N${next}`] })).toEqual([]);
  expect(await shop.sendOnce(world.url, orderNumber(1))).toBe('accepted');
  expect(await shop.sendOnce(world.url, orderNumber(9000, 'phone'))).toBe('accepted');

  unblocked.open();
  await world.place(orderNumber(next));
  await world.expectCleanLedger({ succeeded: next + 1 });
});

test('a trace id follows an order through its calls, retries and log lines', async () => {
  const traceId = '4bf92f3577b34da6a3ce929d0e0e4736';
  const world = await World.start();
  const { shop } = world.platforms;
  world.suppliers.own.script = once('charge', 'drop-answer');
  shop.script = once('callback', 'refuse');
  const submission = shop.submission(orderNumber(1));
  await shop.post(world.url, {
    ...submission,
    headers: { ...submission.headers, traceparent: `00-${traceId}-00f067aa0ba902b7-01` },
  });
  await world.until('N1', { status: 'CHARGED_NOTIFIED', traceId });

  const sent = [...world.suppliers.own.calls, ...shop.calls].map(({ headers }) => headers.traceparent);
  expect(sent).toEqual(Array(4).fill(expect.stringMatching(new RegExp(`^00-${traceId}-[\\da-f]{16}-01$`))));
  await eventually(() =>
    expect(world.logs.filter(({ outOrderId }) => outOrderId)).toMatchObject(Array(3).fill({ traceId })),
  );
});
