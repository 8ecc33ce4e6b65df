import { setImmediate as tick } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { appHealthOf } from '#src/domain/messages/lifecycle.js';
import { healthOf } from '#src/domain/orders/health.js';
import { Dispatcher } from '#src/engine/destinations/dispatcher.js';
import { Gate, NEW_WORK, UNUSED, WORK_UNDER_WAY } from '#src/engine/destinations/gate.js';
import { ManualClock } from '../support/manual-clock.ts';

function setUp(limits = {}) {
  const clock = new ManualClock();
  const gate = new Gate({ concurrency: 4, breaker: { failures: 3, pauseMs: 1000 }, ...limits }, clock);
  const call = async (health, traits = WORK_UNDER_WAY) => {
    gate.reserve(traits).release(health);
    await tick();
  };
  return { clock, gate, call, dispatcher: new Dispatcher(gate, clock) };
}

/** A feed of `count` records, whose calls end at once. */
function feedOf(gate, count, started, name, traits = {}) {
  return {
    isNewWork: name === 'new',
    outlastsOutage: true,
    ...traits,
    async claim(freeSlots) {
      for (let claimed = 0; claimed < freeSlots && count > 0; claimed++, count--) {
        started.push(name);
        gate.reserve(WORK_UNDER_WAY).release();
      }
      return count > 0;
    },
  };
}

describe('a gate', () => {
  test('gives out no more slots than its concurrency, and takes them back', async () => {
    const { gate } = setUp({ concurrency: 2 });
    const slots = [gate.reserve(WORK_UNDER_WAY), gate.reserve(WORK_UNDER_WAY)];
    expect(gate.reserve(WORK_UNDER_WAY)).toBeUndefined();
    expect(gate.isAvailable(WORK_UNDER_WAY)).toBe(true);
    slots[0].release();
    await tick();
    expect(gate.freeSlots(WORK_UNDER_WAY)).toBe(1);
  });

  test('opens its breaker on a run of failures, but not on scattered ones', async () => {
    const { gate, call } = setUp();
    for (const verdict of ['failing', 'failing', 'up', 'failing', 'failing']) await call({ verdict });
    expect(gate.isAvailable(WORK_UNDER_WAY)).toBe(true);
    await call({ verdict: 'failing' });
    expect([gate.isAvailable(WORK_UNDER_WAY), gate.freeSlots(WORK_UNDER_WAY)]).toEqual([false, 0]);
  });

  test('lets one probe through after the pause, and only a good one closes the breaker', async () => {
    const { gate, call, clock } = setUp();
    await call({ verdict: 'down' });
    await clock.advance(1000);
    const probe = gate.reserve(WORK_UNDER_WAY);
    expect(gate.reserve(WORK_UNDER_WAY)).toBeUndefined();
    probe.release({ verdict: 'failing' });
    await clock.advance(999);
    expect(gate.freeSlots(WORK_UNDER_WAY)).toBe(0);
    await clock.advance(1);
    await call({ verdict: 'up' });
    expect(gate.freeSlots(WORK_UNDER_WAY)).toBe(4);
  });

  test('is not closed by a call that began before it opened', async () => {
    const { gate, call } = setUp();
    const earlier = gate.reserve(WORK_UNDER_WAY);
    await call({ verdict: 'down' });
    earlier.release({ verdict: 'up' });
    expect(gate.isAvailable(WORK_UNDER_WAY)).toBe(false);
  });

  test('offers the probe again if its claim came to nothing', async () => {
    const { gate, call, clock } = setUp();
    await call({ verdict: 'down' });
    await clock.advance(1000);
    await call(undefined);
    expect(gate.freeSlots(WORK_UNDER_WAY)).toBe(1);
  });

  test('counts no call against the rate that was never made', () => {
    const { gate } = setUp({ ratePerSecond: 1 });
    gate.reserve(WORK_UNDER_WAY).release(UNUSED);
    expect(gate.freeSlots(WORK_UNDER_WAY)).toBe(1);
  });

  test('rests for as long as it is asked to, and is routed around only for a long rest', async () => {
    const { gate, call, clock } = setUp();
    await call({ holdMs: 15_000 });
    expect([gate.isAvailable(WORK_UNDER_WAY), gate.freeSlots(WORK_UNDER_WAY)]).toEqual([false, 0]);
    await clock.advance(14_000);
    expect([gate.isAvailable(WORK_UNDER_WAY), gate.freeSlots(WORK_UNDER_WAY)]).toEqual([true, 0]);
    await clock.advance(1000);
    expect(gate.freeSlots(WORK_UNDER_WAY)).toBe(4);
  });
});

describe('a breaker', () => {
  const FAILED_BEFORE = { isNewWork: false, hasFailedBefore: true };

  test('that an empty account opened holds back no query, and no query closes it', async () => {
    const { gate, call, clock } = setUp();
    await call({ verdict: 'down' }, NEW_WORK);
    expect(gate.freeSlots(WORK_UNDER_WAY)).toBe(4);
    await clock.advance(1000);
    await call({ verdict: 'up' });
    expect([gate.areBreakersClosed, gate.freeSlots(NEW_WORK)]).toEqual([false, 1]);
  });

  test('is not opened by work that keeps failing', async () => {
    const { gate, call } = setUp();
    for (let calls = 0; calls < 10; calls++) await call({ verdict: 'failing' }, FAILED_BEFORE);
    expect(gate.areBreakersClosed).toBe(true);
  });

  test('offers its probe to fresh work first, and at once after a probe by work that keeps failing', async () => {
    const { gate, call, clock } = setUp();
    const slots = () => [WORK_UNDER_WAY, FAILED_BEFORE].map((traits) => gate.freeSlots(traits));
    await call({ verdict: 'down' });
    await clock.advance(1000);
    expect(slots()).toEqual([1, 0]);
    await clock.advance(100);
    await call({ verdict: 'failing' }, FAILED_BEFORE);
    expect(slots()).toEqual([1, 0]);
  });
});

describe('new work', () => {
  test('goes out only as answers come back, and soon fills every slot if they do', async () => {
    const { gate } = setUp({ concurrency: 64, breaker: { failures: 10, pauseMs: 1000 } });
    const waves = [];
    for (let wave = 0; wave < 3; wave++) {
      const slots = Array.from({ length: gate.freeSlots(NEW_WORK) }, () => gate.reserve(NEW_WORK));
      waves.push(slots.length);
      for (const slot of slots) slot.release({ verdict: 'up' });
      await tick();
    }
    expect(waves).toEqual([10, 30, 64]);
  });

  test('gets no slot that a time-out has freed', async () => {
    const { gate } = setUp({ concurrency: 64 });
    const slots = Array.from({ length: 3 }, () => gate.reserve(NEW_WORK));
    slots[0].release({ verdict: 'failing' });
    await tick();
    expect(gate.freeSlots(NEW_WORK)).toBe(0);
  });
});

describe('a dispatcher', () => {
  test('keeps to the rate', async () => {
    const { gate, clock, dispatcher } = setUp({ ratePerSecond: 10 });
    const started = [];
    void dispatcher.drain(feedOf(gate, 100, started, 'new'));
    for (let step = 0; step < 200; step++) await clock.advance(10);
    expect(started).toHaveLength(21);
  });

  test('puts started work before new work, three to one, so that neither starves', async () => {
    const { gate, dispatcher } = setUp({ concurrency: 1 });
    const started = [];
    await Promise.all(['new', 'retry'].map((name) => dispatcher.drain(feedOf(gate, 100, started, name))));
    expect(started.slice(4, 44).filter((name) => name === 'new')).toHaveLength(10);
  });

  test('lets no arriving work overtake work that waits for a slot', async () => {
    const { gate, dispatcher } = setUp({ concurrency: 1 });
    const busy = dispatcher.reserveInPassing(WORK_UNDER_WAY);
    let overtaker;
    const drained = dispatcher.drain({
      claim: async () => Boolean((overtaker = dispatcher.reserveInPassing(WORK_UNDER_WAY))),
    });
    busy.release();
    await drained;
    await tick();
    expect([overtaker, gate.freeSlots(WORK_UNDER_WAY)]).toEqual([undefined, 1]);
    expect(dispatcher.reserveInPassing(WORK_UNDER_WAY)).toBeDefined();
  });

  test('ends an operator’s run at an open breaker, while the service waits for the probe', async () => {
    const { gate, call, clock, dispatcher } = setUp();
    await call({ verdict: 'down' });
    const started = [];
    void dispatcher.drain(feedOf(gate, 1, started, 'service'));
    expect(await dispatcher.drain(feedOf(gate, 1, started, 'run', { outlastsOutage: false }))).toBe(false);
    await clock.advance(1000);
    expect(started).toEqual(['service']);
  });

  test('lets an operator’s run wait for a probe that is already out', async () => {
    const { gate, call, clock, dispatcher } = setUp();
    await call({ verdict: 'down' });
    await clock.advance(1000);
    const probe = gate.reserve(WORK_UNDER_WAY);
    const drained = dispatcher.drain(feedOf(gate, 3, [], 'run', { outlastsOutage: false }));
    probe.release({ verdict: 'up' });
    expect(await drained).toBe(true);
  });
});

test.each([
  ['an unknown answer to an order', healthOf({ status: 'unknown' }, { step: 'query' }), true],
  ['a failed connection for an order', healthOf({ status: 'not-sent' }, { step: 'query' }), false],
  ["an app's error", appHealthOf({ status: 'failed', isAppDown: true }), true],
  [
    'a failed connection to an app',
    appHealthOf({ status: 'failed', isAppDown: true, isUnreachable: true }),
    false,
  ],
])('work that has failed before gets %s each time', async (_, health, staysClosed) => {
  const { gate, call } = setUp();
  for (let calls = 0; calls < 3; calls++) await call(health, { isNewWork: false, hasFailedBefore: true });
  expect(gate.areBreakersClosed).toBe(staysClosed);
});
