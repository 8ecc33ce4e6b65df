import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { api } from '../support/admin.ts';
import { cannedServer } from '../support/canned-server.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { eventually, times } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

const DEADLINE_MS = 2500;

/** Five orders wait behind a pause, and budan is stopped until their deadline has passed. */
async function worldAfterDowntime(settings) {
  const world = await World.start({ orderDeadline: `${DEADLINE_MS}ms`, ...settings });
  expect(await api(world, 'pause', { supplier: 'own' })).toMatchObject({ status: 200 });
  await Promise.all(times(5, (index) => world.place(orderNumber(index))));
  await world.stop();
  await sleep(DEADLINE_MS);
  return world;
}

async function expectAllParked(world) {
  await eventually(async () =>
    expect((await world.orders()).filter(({ status, parked }) => status === 'RECEIVED' && !parked)).toEqual(
      [],
    ),
  );
  expect(await world.orders()).toMatchObject(
    Array(5).fill({ status: 'RECEIVED', parkedReason: expect.stringContaining('deadline') }),
  );
  expect(world.platforms.shop.calls).toEqual([]);
}

describeEachDatabase('after downtime', (newDatabase) => {
  test('a deadline that passed meanwhile fails no order and is not kept quiet, but one behind a pause fails as ever', async () => {
    const hook = await cannedServer('ok');
    const world = await worldAfterDowntime({
      database: await newDatabase(),
      alerts: { webhookUrl: hook.url, groupFor: '1ms' },
      jobs: { 'send-alerts': { every: '50ms' } },
    });
    await world.serve();
    await expectAllParked(world);
    await eventually(() =>
      expect(hook.requests.flatMap(({ body }) => JSON.parse(body).data.alerts)).toContainEqual(
        expect.objectContaining({ kind: 'parked', count: 5, text: expect.stringContaining('deadline') }),
      ),
    );

    await world.place(orderNumber(5));
    await world.until('N5', { status: 'FAILED_NOTIFIED', failure: expect.stringContaining('deadline') });
    await api(world, 'resume', { supplier: 'own' });
    await world.runJob({ includeParked: true });
    await world.expectCleanLedger({ succeeded: 5, failed: 1 });
  });
});

test('a job run from the command line does not fail the orders whose deadline passed while budan was down', async () => {
  const world = await worldAfterDowntime();
  await world.cliJson('job', 'run', 'retry-failed-orders');
  await expectAllParked(world);
});
