import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { DAY_MS } from '#src/lib/duration.js';
import { ROOT } from '../support/processes.ts';
import { eventually, times } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

const COUNT = 6;

test('after a day all callbacks that wait on credentials are parked, and none that waits on an outage', async () => {
  const world = await World.create({
    circuitBreaker: { failures: 1, pause: '1h' },
    platforms: { pdd: { concurrency: 1 } },
  });
  const { pdd, shop } = world.platforms;
  const clock = join(world.folder, 'clock-step');
  const preload = JSON.stringify(join(ROOT, 'test/support/stepped-clock.cjs'));
  const serveAt = (stepMs: number) => {
    writeFileSync(clock, String(stepMs));
    return world.serveInProcessOfItsOwn({
      env: { NODE_OPTIONS: `--require ${preload}`, CLOCK_STEP_FILE: clock },
    });
  };
  // The stand-in for Pinduoduo would turn down a time stamp that is a day ahead, so a plain 401 takes its place.
  pdd.receive = () => ({ status: 401, headers: {}, body: '' });
  await shop.stop();

  const node = await serveAt(0);
  await Promise.all(times(COUNT, (index) => world.place(orderNumber(index), pdd)));
  await world.place(orderNumber(COUNT));
  await eventually(async () => {
    const waiting = await (await world.store()).orderSearch.list({ platform: 'pdd' }, 100);
    expect(waiting.filter(({ order }) => order.progress.lockedOutAt)).toHaveLength(COUNT);
  });
  expect(await world.orders({ isParked: true })).toEqual([]);
  node.child.kill();
  await node.ended;

  await serveAt(DAY_MS);
  const parked = { platform: 'pdd', parkedReason: 'platform pdd has turned the credentials down for a day' };
  await eventually(async () =>
    expect(await world.orders({ isParked: true })).toMatchObject(Array(COUNT).fill(parked)),
  );
  const stories = await Promise.all(times(COUNT, async (index) => (await world.order(`N${index}`)).story));
  expect(stories.filter((story) => story.includes('callback unavailable')).length).toBeLessThanOrEqual(2);
});
