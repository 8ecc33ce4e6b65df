import { expect, test } from '@jest/globals';
import { eventually, latch, times } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

const UNLIMITED = { maxRetries: 'unlimited' };

const callsOf = (party, kind) => party.calls.filter((call) => call.kind === kind);
const linesOf = (world, message) => world.logs.filter(({ msg }) => msg === message);

function placeAll(world, count, { first = 0, product = 'vip' } = {}) {
  return Promise.all(times(count, (index) => world.place(orderNumber(first + index, product))));
}

function untilBreakerOpens(world) {
  return eventually(() => expect(linesOf(world, 'circuit breaker opened')).not.toEqual([]));
}

/** N1 is pending at a supplier whose account then runs dry, which N2 finds out. */
async function worldWithEmptyAccount(pause) {
  const world = await World.start({ circuitBreaker: { pause }, retry: { check: UNLIMITED } });
  const { own } = world.suppliers;
  own.pendingMs = Infinity;
  own.balanceFen = 4950;
  await world.place(orderNumber(1));
  await eventually(() => expect(own.bookings.size).toBe(1));
  await world.place(orderNumber(2));
  await untilBreakerOpens(world);
  return world;
}

function endPending(supplier) {
  supplier.pendingMs = 0;
  for (const booking of supplier.bookings.values()) booking.knownAt = 0;
}

test('30 orders whose callbacks always fail do not hold back 100 healthy callbacks', async () => {
  const world = await World.start({
    circuitBreaker: { failures: 10, pause: '1s' },
    retry: { callback: UNLIMITED },
  });
  const { shop } = world.platforms;
  shop.script = ({ subject }) => (Number(subject.slice(1)) < 30 ? 'drop-request' : undefined);
  await placeAll(world, 30);
  await untilBreakerOpens(world);
  await placeAll(world, 100, { first: 30 });

  // One probe for each of the 30 would take twice as long.
  await eventually(() => expect(world.ledger.audit().succeeded).toBe(100), 15_000);
  shop.script = () => undefined;
  await world.expectCleanLedger({ succeeded: 130 });
});

test('callbacks that keep failing by themselves do not open the breaker of a platform that works', async () => {
  const world = await World.start({
    circuitBreaker: { failures: 10, pause: '1h' },
    retry: { callback: UNLIMITED },
  });
  const { shop } = world.platforms;
  shop.script = ({ subject }) => (subject === 'N3' ? undefined : 'drop-request');
  await placeAll(world, 3);
  await eventually(() =>
    expect(shop.calls.length > 30 || linesOf(world, 'circuit breaker opened').length > 0).toBe(true),
  );

  expect(linesOf(world, 'circuit breaker opened')).toEqual([]);
  await world.place(orderNumber(3));
  await world.until('N3', { status: 'CHARGED_NOTIFIED' });
});

test('an answered query does not close the breaker of a supplier whose account is empty', async () => {
  const world = await worldWithEmptyAccount('200ms');
  const { own } = world.suppliers;
  const [charges, queries] = [callsOf(own, 'charge').length, callsOf(own, 'query').length];
  await eventually(() => {
    expect(callsOf(own, 'charge').length).toBeGreaterThan(charges + 2);
    expect(callsOf(own, 'query').length).toBeGreaterThan(queries + 2);
  });
  expect(linesOf(world, 'circuit breaker closed')).toEqual([]);

  own.balanceFen = 4950;
  endPending(own);
  await world.expectCleanLedger({ succeeded: 2 });
  expect(linesOf(world, 'circuit breaker closed')).toHaveLength(1);
});

test('an empty account does not hold back the queries for what it has paid for', async () => {
  const world = await worldWithEmptyAccount('1h');
  const { own } = world.suppliers;
  const { length: callsSoFar } = own.calls;
  // One query may have been on its way as the breaker opened.
  await eventually(() => expect(own.calls.length).toBeGreaterThan(callsSoFar + 1), 10_000);
  endPending(own);

  await world.until('N1', { status: 'CHARGED_NOTIFIED' });
  expect(await world.order('N2')).toMatchObject({ status: 'RECEIVED', parked: false });
  expect(callsOf(own, 'charge')).toHaveLength(2);
});

test('a supplier that hangs traps no more orders than it takes to open its breaker', async () => {
  const world = await World.start({
    circuitBreaker: { failures: 10, pause: '1h' },
    suppliers: { juhe: { timeout: '2s' } },
  });
  const { juhe, jisu } = world.suppliers;
  juhe.script = () => latch().opened;
  await placeAll(world, 100, { product: 'either' });
  await untilBreakerOpens(world);

  expect(callsOf(juhe, 'charge')).toHaveLength(10);
  await eventually(() => expect(world.ledger.audit().succeeded).toBe(90));
  const trapped = new Set(callsOf(juhe, 'charge').map(({ subject }) => subject));
  expect(trapped.size).toBe(10);
  expect(jisu.calls.filter(({ subject }) => trapped.has(subject))).toEqual([]);
});
