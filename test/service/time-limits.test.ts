import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { api } from '../support/admin.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { eventually, latch, times } from '../support/waiting.ts';
import { orderNumber, WITH_DOUYIN, World } from '../support/world.ts';

const discrepanciesOf = async (world) =>
  (await world.store()).discrepancies.list({ includeClosed: true, limit: 10 });

describeEachDatabase("a platform's time limit", (newDatabase) => {
  test('fails the orders that wait behind a pause or are parked, though their deadline is far off', async () => {
    const world = await World.start({ ...WITH_DOUYIN, database: await newDatabase(), whenExhausted: 'park' });
    const { dy } = world.platforms;
    dy.timeLimitSeconds = 4;
    await api(world, 'pause', { supplier: 'own' });
    await world.place(orderNumber(1), dy);
    await world.place({ ...orderNumber(2), priceFen: 1 }, dy);
    expect(await world.order('N2')).toMatchObject({ parked: true });
    await world.expectCleanLedger({ failed: 2 });
    expect(await discrepanciesOf(world)).toEqual([]);
  });

  test('does not fail an order that is with its supplier, and a late success is one discrepancy', async () => {
    const world = await World.start({ ...WITH_DOUYIN, database: await newDatabase() });
    const { dy } = world.platforms;
    const answer = latch();
    dy.timeLimitSeconds = 3;
    world.suppliers.own.script = () => answer.opened;
    dy.script = ({ nth }) => (nth < 3 ? 'refuse' : undefined);
    await world.place(orderNumber(1), dy);
    const { receivedAt } = await world.until('N1', { status: 'CHARGING' });
    await eventually(() => expect(Date.now()).toBeGreaterThan(receivedAt + 3000));
    await dy.endTimeLimit(world.url, 'N1');
    answer.open();

    await world.expectCleanLedger({ succeeded: 1, failed: 0 });
    expect(world.ledger.chargedAndRefunded()).toEqual(['N1']);
    expect(await discrepanciesOf(world)).toMatchObject([{ kind: 'late-success', outOrderId: 'N1' }]);
    expect((await api(world, 'discrepancies')).status).toBe(200);
  });
});

test('an imported order, whose time limit is unknown, is not sent even after a re-push', async () => {
  const world = await World.start(WITH_DOUYIN);
  const rows = [
    'outOrderId,platform,status,product,account',
    'N1,dy,RECEIVED,vip,a1',
    'N2,shop,RECEIVED,vip,a2',
  ];
  await world.cliJson('orders', 'import', join(world.folder, world.write('old.csv', rows.join('\n'))));
  await world.until('N2', { status: 'CHARGED_NOTIFIED' });
  await world.runJob({ includeParked: true });
  expect(await world.order('N1')).toMatchObject({ parkedReasonCode: { code: 'time-limit-unknown' } });
  expect(await world.platforms.dy.ask(world.url, 'cancel', 'N1')).toBe('CANCEL');
  expect(world.ledger.charges).toMatchObject([{ account: 'a2' }]);
});

describeEachDatabase("a platform's cancel", (newDatabase) => {
  test('fails a waiting order, bars an unknown number, and is told as its doing', async () => {
    const world = await World.start({ ...WITH_DOUYIN, database: await newDatabase() });
    const { dy } = world.platforms;
    await api(world, 'pause', { supplier: 'own' });
    await world.place(orderNumber(1), dy);
    for (const number of ['N1', 'N2', 'N1', 'N2'])
      expect(await dy.ask(world.url, 'cancel', number)).toBe('CANCEL');
    await api(world, 'resume', { supplier: 'own' });
    expect(await dy.place(world.url, orderNumber(2))).toBe('refused');

    await world.expectCleanLedger({ failed: 2 });
    for (const number of ['N1', 'N2']) {
      const { failure, story } = await world.order(number);
      expect(failure).toBe('the platform cancelled the order');
      expect(story.filter((event) => !event.startsWith('callback'))).toEqual(['platform-cancel']);
    }
  });

  test('that races its order is granted only if the order is never charged', async () => {
    const world = await World.start({
      ...WITH_DOUYIN,
      database: await newDatabase(),
      suppliers: { own: { concurrency: 1 } },
    });
    const { dy } = world.platforms;
    await Promise.all(
      times(40, async (index) => {
        const placing = dy.place(world.url, orderNumber(index));
        if (index % 2) await placing;
        await Promise.all([placing, dy.ask(world.url, 'cancel', `N${index}`)]);
      }),
    );
    await world.expectCleanLedger({ acknowledged: 40 });
    expect(world.ledger.audit().failed).toBeGreaterThan(0);
  });
});
