import { describe, expect, test } from '@jest/globals';
import { Dispatcher } from '#src/engine/destinations/dispatcher.js';
import { Gate, NEW_WORK, WORK_UNDER_WAY } from '#src/engine/destinations/gate.js';
import { Timeline } from '../simulation/timeline.ts';
import { ManualClock } from '../support/manual-clock.ts';
import { times } from '../support/waiting.ts';

const STEP_MS = 20;
const TIMEOUT_MS = 10_000;
const HANGS = { afterMs: Infinity };

/** Offers orders to a supplier through a gate. `supplier` says when and how a call is answered, given the time and how many it has. */
async function offer({ perSecond, seconds, supplier, concurrency = undefined, work = NEW_WORK }) {
  const clock = new ManualClock();
  const breaker = { failures: 10, pauseMs: 30_000 };
  const gate = new Gate({ concurrency, timeoutMs: TIMEOUT_MS, breaker }, clock);
  const calls = [];
  let [inFlight, peak] = [0, 0];
  while (clock.time < seconds * 1000) {
    while (calls.length < (perSecond * clock.time) / 1000 && gate.freeSlots(work) > 0) {
      const slot = gate.reserve(work);
      const { afterMs, health = { verdict: 'up' } } = supplier(clock.time, ++inFlight);
      const durationMs = Math.min(afterMs, TIMEOUT_MS);
      const ending = afterMs > TIMEOUT_MS ? { verdict: 'failing' } : health;
      calls.push({ at: clock.time, durationMs, isAnswered: ending.verdict === 'up' });
      peak = Math.max(peak, inFlight);
      clock.after(durationMs, () => (inFlight--, slot.release({ ...ending, durationMs })));
    }
    await clock.advance(STEP_MS);
  }
  const answered = calls.filter(({ isAnswered }) => isAnswered);
  return {
    gate,
    peak,
    inDoubt: calls.length - answered.length,
    slowestMs: Math.max(0, ...new Set(answered.map(({ durationMs }) => durationMs))),
    perSecondAfter: (second) => answered.filter(({ at }) => at >= second * 1000).length / (seconds - second),
  };
}

/** Takes every call, and has the rest wait for one of its workers. */
function withWorkers(count, eachMs) {
  const freeAt = Array(count).fill(0);
  return (now) => {
    const worker = freeAt.indexOf(Math.min(...freeAt));
    freeAt[worker] = Math.max(now, freeAt[worker]) + eachMs;
    return { afterMs: freeAt[worker] - now };
  };
}

describe('with no concurrency set,', () => {
  test('a supplier that takes 2 s soon keeps up with 1,000 orders a second', async () => {
    const { perSecondAfter } = await offer({
      perSecond: 1000,
      seconds: 30,
      supplier: () => ({ afterMs: 2000 }),
    });
    expect(perSecondAfter(20)).toBeGreaterThan(1000);
  });

  test.each([1, 2, 3])(
    'so does one whose times vary, and that fails one call in twenty (seed %i)',
    async (seed) => {
      const timeline = new Timeline(seed);
      const supplier = () => ({
        afterMs: 300 + 3400 * timeline.random() ** 2,
        health: { verdict: timeline.chance(0.05) ? 'failing' : 'up' },
      });
      const { perSecondAfter } = await offer({ perSecond: 500, seconds: 120, supplier });
      expect(perSecondAfter(60)).toBeGreaterThan(450);
    },
  );

  test.each([
    ['fails a tenth of its calls at once', 0.1, { verdict: 'failing' }],
    ['asks one call in a hundred to wait', 0.01, { holdMs: 1000 }],
  ])('a supplier that %s, whatever its load, is not throttled', async (_, share, health) => {
    const timeline = new Timeline(1);
    const supplier = () =>
      timeline.chance(share) ? { afterMs: STEP_MS, health } : { afterMs: timeline.between(1700, 2300) };
    expect((await offer({ perSecond: 20, seconds: 300, supplier })).perSecondAfter(100)).toBeGreaterThan(17);
  });

  test('nor is one that always takes most of its time-out', async () => {
    const run = await offer({ perSecond: 6, seconds: 400, supplier: () => ({ afterMs: 8500 }) });
    expect(run.perSecondAfter(200)).toBeGreaterThan(5.8);
  });

  test('after an outage, the backlog is soon worked at full speed', async () => {
    const supplier = (now) =>
      now > 10_000 && now < 20_000
        ? { afterMs: STEP_MS, health: { verdict: 'unreachable' } }
        : { afterMs: 200 };
    expect((await offer({ perSecond: 500, seconds: 50, supplier })).perSecondAfter(40)).toBeGreaterThan(1900);
  });

  test('a large supplier that begins to ask for less is soon given what it can take', async () => {
    const supplier = (now, calls) =>
      now > 15_000 && calls > 30 ? { afterMs: STEP_MS, health: { holdMs: 1000 } } : { afterMs: 1000 };
    expect((await offer({ perSecond: 300, seconds: 40, supplier })).perSecondAfter(25)).toBeGreaterThan(12);
  });

  test('a backlog of retries does not raise the limit at a destination that refuses them', async () => {
    const supplier = (_, calls) =>
      calls > 50 ? { afterMs: 500, health: { verdict: 'failing' } } : { afterMs: 2000 };
    const work = { isNewWork: false, hasFailedBefore: true };
    expect((await offer({ perSecond: 1000, seconds: 60, supplier, work })).peak).toBeLessThanOrEqual(128);
  });

  test.each([5000, 7000, 9000])(
    'a hang at %i ms, while the limit rises, opens the breaker within a time-out',
    async (hangsAt) => {
      const supplier = (now) => (now < hangsAt ? { afterMs: 1000 } : HANGS);
      const { gate } = await offer({ perSecond: 1000, seconds: hangsAt / 1000 + 12, supplier });
      expect(gate.areBreakersClosed).toBe(false);
    },
  );

  test('one second of errors does not throttle a supplier for long', async () => {
    const timeline = new Timeline(1);
    const supplier = (now) =>
      now > 30_000 && now < 31_000
        ? { afterMs: STEP_MS, health: { verdict: 'failing' } }
        : { afterMs: timeline.between(1700, 2300) };
    expect((await offer({ perSecond: 25, seconds: 55, supplier })).perSecondAfter(31)).toBeGreaterThan(24);
  });

  test('calls that hang among quick ones do not raise the limit past 64', async () => {
    const timeline = new Timeline(1);
    const supplier = (now) => (now > 10_000 && timeline.chance(0.2) ? HANGS : { afterMs: 100 });
    expect((await offer({ perSecond: 200, seconds: 90, supplier })).peak).toBeLessThanOrEqual(64);
  });

  test('a supplier that becomes slower whatever its load is not throttled for good', async () => {
    const supplier = (now) => ({ afterMs: now < 20_000 ? 500 : 3000 });
    expect((await offer({ perSecond: 200, seconds: 90, supplier })).perSecondAfter(60)).toBeGreaterThan(195);
  });

  test.each([
    [4, 1000],
    [8, 200],
    [50, 2000],
  ])('a supplier with %i workers of %i ms is kept busy, and no call times out', async (workers, eachMs) => {
    const run = await offer({ perSecond: 1000, seconds: 300, supplier: withWorkers(workers, eachMs) });
    expect(run.inDoubt).toBe(0);
    expect(run.perSecondAfter(60)).toBeGreaterThan((0.9 * workers * 1000) / eachMs);
    expect(run.peak).toBeLessThanOrEqual(Math.max(32, 4 * workers));
  });

  test('a fixed 64 would overwhelm the smallest of those', async () => {
    const run = await offer({
      perSecond: 1000,
      seconds: 60,
      supplier: withWorkers(4, 1000),
      concurrency: 64,
    });
    expect(run.inDoubt).toBeGreaterThan(10);
  });

  test.each([
    ['fails', { verdict: 'failing' }],
    ['asks for less', { holdMs: 1000 }],
  ])('a supplier that %s beyond 12 calls at once has few calls refused', async (_, health) => {
    const supplier = (_, calls) => (calls > 12 ? { afterMs: STEP_MS, health } : { afterMs: 500 });
    const run = await offer({ perSecond: 1000, seconds: 300, supplier });
    // It could do 24 a second, but each request to wait stops all calls for a second.
    expect(run.perSecondAfter(60)).toBeGreaterThan(health.holdMs ? 10 : 16);
    expect(run.inDoubt).toBeLessThan(0.05 * 300 * run.perSecondAfter(0));
  });

  test.each([
    [1000, 0, 0],
    [20, 2000, 30_000],
    [100, 200, 30_000],
    [1000, 20, 30_000],
  ])(
    'at %i orders a second, a supplier of %i ms that hangs after %i ms traps no more than with a fixed 64',
    async (perSecond, afterMs, hangsAt) => {
      const load = {
        perSecond,
        seconds: 55,
        supplier: (now) => (now <= STEP_MS + hangsAt && hangsAt > 0 ? { afterMs } : HANGS),
      };
      const [adaptive, fixed] = [await offer(load), await offer({ ...load, concurrency: 64 })];
      expect(adaptive.inDoubt).toBeGreaterThan(0);
      expect(adaptive.inDoubt).toBeLessThanOrEqual(fixed.inDoubt);
    },
  );

  test('a backlog raises the limit even if its claims are too slow to fill every slot at once', async () => {
    const gate = new Gate({ breaker: { failures: 10, pauseMs: 0 } }, new ManualClock());
    let claims = 0;
    const claim = async (freeSlots) => {
      const slots = times(0.75 * freeSlots, () => gate.reserve(WORK_UNDER_WAY));
      for (const slot of slots) slot.release({ verdict: 'up', durationMs: 1 });
      return ++claims < 10;
    };
    await new Dispatcher(gate, new ManualClock()).drain({ ...WORK_UNDER_WAY, claim });
    expect(gate.slots).toBeGreaterThan(32);
  });

  test('the limit falls back when a rush is over', async () => {
    const supplier = (now) => ({ afterMs: now < 20_000 ? 1000 : 20 });
    const { gate, peak } = await offer({ perSecond: 300, seconds: 40, supplier });
    expect([peak > 256, gate.slots <= 32]).toEqual([true, true]);
  });
});

test('a concurrency that is set is never passed', async () => {
  const run = await offer({
    perSecond: 1000,
    seconds: 20,
    supplier: () => ({ afterMs: 500 }),
    concurrency: 40,
  });
  expect(run.peak).toBe(40);
});
