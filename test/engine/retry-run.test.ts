import { EventEmitter } from 'node:events';
import { describe, expect, test } from '@jest/globals';
import { pino } from 'pino';
import { Destinations } from '#src/engine/destinations/destinations.js';
import { Engine } from '#src/engine/engine.js';
import { RetryTimer } from '#src/engine/retry-timer.js';
import { ManualClock } from '../support/manual-clock.ts';
import { eventually } from '../support/waiting.ts';

const TIME = { now: 1000, steadyNow: 1000, startedAt: 0, trust: { isHalted: false } };
const LIMITS = { concurrency: 1, breaker: { failures: 10, pauseMs: 1000 } };

/** Three retries are due at `b`. Each would rather go to `a`, which has one slot and never answers. */
async function engineWithRetries() {
  const stored = new Map(
    ['1', '2', '3'].map((id) => [
      id,
      { id, destination: 'b', queue: 'restart', dueAt: 5, token: null, parkedReason: null, version: 1 },
    ]),
  );
  const records = {
    destinations: async () => ['b'],
    expiredIds: async () => [],
    dueQueues: async () => ({ ...TIME, due: [{ destination: 'b', queue: 'restart' }], nextDueAt: Infinity }),
    page: async () => [...stored.values()],
    async revise({ ids }, revision) {
      const changes = revision(
        ids.map((id) => ({ record: stored.get(id), subject: id })),
        TIME,
      );
      for (const { record } of changes) stored.set(record.id, record);
      return changes;
    },
  };
  const kind = {
    lifecycle: {
      begin: (subject) => ({ subject, destination: 'a', task: {}, expiresAt: 9000, hasFailedBefore: false }),
    },
    leaseMs: () => 100,
    perform: () => new Promise(() => undefined),
    logChange: () => undefined,
  };
  const clock = new ManualClock();
  const destinations = new Destinations(clock).configure(new Map(['a', 'b'].map((name) => [name, LIMITS])));
  return {
    stored,
    engine: new Engine(kind, records, {
      destinations,
      clock,
      random: () => 0,
      log: pino({ level: 'silent' }),
    }),
  };
}

test("the timer's retries that find no slot stay scheduled, and do not queue ahead of fresh orders", async () => {
  const { stored, engine } = await engineWithRetries();
  await engine.runDue();
  await eventually(() => expect(stored.get('3').destination).toBe('a'));
  expect([...stored.values()].map(({ queue, token }) => (token ? 'claimed' : queue))).toEqual([
    'claimed',
    'restart',
    'restart',
  ]);
});

describe('between the beats of a punctual timer', () => {
  async function timerWithRetryDueAt(dueAt) {
    const clock = new ManualClock();
    const looks = [];
    const dueQueues = async () => {
      looks.push(clock.time);
      return { steadyNow: clock.time, due: [], nextDueAt: dueAt > clock.time ? dueAt : Infinity };
    };
    const runner = Object.assign(new EventEmitter(), { records: { dueQueues }, runtime: { clock } });
    const timer = new RetryTimer(runner);
    const punctual = timer.bePunctual(1000);
    await timer.runDue();
    const pass = async (ms) => {
      for (let passed = 0; passed < ms; passed += 10) await clock.advance(10);
    };
    const schedule = (at) => runner.emit('rested', { record: { queue: 'retry', dueAt: at } }, clock.time);
    return { looks, pass, schedule, punctual };
  }

  test('it looks when a stored retry falls due, and when one does that was scheduled since', async () => {
    const { looks, pass, schedule } = await timerWithRetryDueAt(700);
    schedule(300);
    await pass(990);
    expect(looks).toEqual([0, 300, 700]);
  });

  test('retries that fall due close together share a look', async () => {
    const { looks, pass, schedule } = await timerWithRetryDueAt(Infinity);
    for (const at of [10, 20, 30]) schedule(at);
    await pass(990);
    expect(looks).toEqual([0, 40]);
  });

  test('nothing happens once it is stopped', async () => {
    const { looks, pass, schedule, punctual } = await timerWithRetryDueAt(700);
    punctual.stop();
    schedule(300);
    await pass(990);
    expect(looks).toEqual([0]);
  });
});
