import { describe, expect, test } from '@jest/globals';
import { describeEachDatabase } from '../support/databases.ts';
import { launchBudan } from '../support/processes.ts';
import { eventually, latch, times } from '../support/waiting.ts';
import { JOB_OFF, orderNumber, World } from '../support/world.ts';

const AT_ONCE = { delay: '0s' };
const NOTHING = { selected: 0, finished: 0, rescheduled: 0, parked: 0, skipped: 0 };
const report = (counts) => ({ ...NOTHING, ...counts });

/** Orders that were charged, and whose first callback was refused. */
async function refusedCallbacks(count, settings = {}) {
  const world = await World.start({ ...JOB_OFF, retry: { callback: AT_ONCE }, ...settings });
  world.platforms.shop.script = () => 'refuse';
  for (let first = 0; first < count; first += 50) {
    await Promise.all(times(Math.min(50, count - first), (index) => world.place(orderNumber(first + index))));
  }
  await eventually(async () =>
    expect(await world.orders({ statuses: ['CALLBACK_FAILED'] })).toHaveLength(count),
  );
  return world;
}

describeEachDatabase('retry-failed-orders', (newDatabase) => {
  test('works 1,000 due records in pages of 100 once each, although each is due again at once', async () => {
    const world = await refusedCallbacks(1000, { database: await newDatabase() });
    expect(await world.runJob({ pageSize: 100 })).toEqual(report({ selected: 1000, rescheduled: 1000 }));
    expect(await world.orders()).toMatchObject(Array(1000).fill({ retryCount: 1 }));
    expect(world.platforms.shop.calls).toHaveLength(2000);
  });

  test('narrows by each parameter', async () => {
    const world = await World.start({
      database: await newDatabase(),
      ...JOB_OFF,
      retry: { check: AT_ONCE, callback: AT_ONCE },
    });
    const { shop, pdd } = world.platforms;
    shop.script = pdd.script = () => 'refuse';
    world.suppliers.own.script = ({ subject }) => (subject.endsWith('3') ? 'bad-account' : undefined);
    const big = (outOrderId, index) => ({ ...orderNumber(index), outOrderId });
    for (const [order, platform, status] of [
      [orderNumber(1, 'phone'), pdd, 'CHARGING'],
      [big('9007199254740992', 2), shop, 'CHARGED'],
      [big('9007199254740993', 3), shop, 'FAILED'],
    ]) {
      await world.place(order, platform);
      await world.until(order.outOrderId, { status, inFlight: false });
    }
    await world.runJob({ status: 'FAILED' });
    const { receivedAt } = await world.order('9007199254740992');

    for (const [parameters, selected] of [
      ['', 3],
      ['"outOrderId": "N1",', 1],
      ['"outOrderId": 9007199254740993, "status": "FAILED",', 1],
      ['"outOrderId": [9007199254740992, 9007199254740993],', 2],
      ['"platform": "pdd",', 1],
      ['"supplier": "own",', 2],
      ['"account": "+86 138 0000 0001",', 1],
      ['"status": ["CHARGED", "PDD1"],', 2],
      ['"status": 1,', 1],
      ['"status": "PDD2",', 1],
      ['"status": "PDD3",', 1],
      ['"status": "PDD4",', 2],
      ['"status": ["PDD5", "PDD6", 0, 2],', 0],
      [`"startTime": ${receivedAt},`, 2],
      [`"endTime": "${new Date(receivedAt).toISOString()}",`, 2],
      ['"endTime": "2020-01-01",', 0],
      ['"retryTimesLimit": 1,', 2],
      ['"limit": 2, "pageSize": 1,', 2],
    ]) {
      const answer = await (await world.postJob(`{${parameters} "dryRun": true}`)).json();
      expect([parameters, answer]).toEqual([parameters, report({ selected })]);
    }
    expect([shop.calls.length, world.suppliers.juhe.calls.length]).toEqual([3, 1]);
  });
});

test('nothing is worked before its due time, unless that is asked for', async () => {
  const world = await refusedCallbacks(3, { retry: { callback: { delay: '1h' } } });
  world.platforms.shop.script = () => undefined;
  expect(await world.runJob()).toEqual(NOTHING);
  expect(await world.runJob({ outOrderId: ['N0', 'N1'] })).toEqual(report({ skipped: 2 }));
  expect(await world.runJob({ outOrderId: 'n0' })).toEqual(report({ notFound: ['n0'] }));
  expect(await world.runJob({ ignoreDueTime: true, limit: 2 })).toEqual(report({ selected: 2, finished: 2 }));
});

test('a record whose call is in flight is skipped, even with ignoreDueTime', async () => {
  const world = await World.start(JOB_OFF);
  world.suppliers.own.script = () => latch().opened;
  await world.place(orderNumber(1));
  expect(await world.runJob({ outOrderId: 'N1', ignoreDueTime: true, includeParked: true })).toEqual(
    report({ skipped: 1 }),
  );
});

test('a parked record that is re-pushed and fails once has a fresh budget, and its history stays', async () => {
  const world = await refusedCallbacks(1, { retry: { callback: { ...AT_ONCE, maxRetries: 1 } } });
  expect(await world.runJob()).toEqual(report({ selected: 1, parked: 1 }));
  expect(await world.runJob({ outOrderId: 'N0', ignoreDueTime: true })).toEqual(report({ skipped: 1 }));
  expect(await world.runJob({ includeParked: true })).toEqual(report({ selected: 1, rescheduled: 1 }));
  expect(await world.order('N0')).toMatchObject({
    parked: false,
    retryCount: 2,
    story: [
      'send charged',
      'callback rejected',
      'callback rejected',
      'parked',
      'operator re-pushed',
      'callback rejected',
    ],
  });
});

test('by command, with no service, it follows each order to its end although the platform takes one call at a time', async () => {
  const world = await World.start({
    ...JOB_OFF,
    retry: { check: { delay: '1h' } },
    platforms: { shop: { concurrency: 1 } },
  });
  await Promise.all(times(30, (index) => world.place(orderNumber(index, 'phone'))));
  await world.untilAll(30, { status: 'CHARGING', inFlight: false });
  await world.stop();
  const answer = await world.cliJson(
    'job',
    'run',
    'retry-failed-orders',
    '{"ignoreDueTime": true, "pageSize": 7}',
  );
  expect(answer).toEqual(report({ selected: 30, finished: 30 }));
  await world.expectCleanLedger({ succeeded: 30 });
});

test('a command and the service write one SQLite file at once, with no busy error and no order worked twice', async () => {
  const world = await refusedCallbacks(300);
  world.platforms.shop.script = () => undefined;
  let isRunning = true;
  const runs = Promise.all(
    times(2, () => world.cliJson('job', 'run', 'retry-failed-orders', '{"pageSize": 10}')),
  ).finally(() => (isRunning = false));
  let placed = 300;
  while (isRunning && placed < 5000) await Promise.all(times(5, () => world.place(orderNumber(placed++))));

  const [first, second] = await runs;
  expect(first.finished + second.finished).toBeGreaterThanOrEqual(300);
  await world.expectCleanLedger({ succeeded: placed });
  expect(world.platforms.shop.calls).toHaveLength(300 + placed);
});

test('a run says how much it left at an unavailable destination, and still revives what is parked there', async () => {
  const world = await refusedCallbacks(5);
  await world.cli('orders', 'park', 'N0', '--note', 'x');
  await world.cli('pause', '--platform', 'shop');
  const parameters = { includeParked: true, outOrderId: times(5, (index) => `N${index}`) };
  expect(await world.runJob({ ...parameters, dryRun: true })).toEqual(report({ selected: 1, skipped: 4 }));
  expect(await world.runJob(parameters)).toEqual(report({ selected: 1, rescheduled: 1, skipped: 4 }));
  expect(await world.order('N0')).toMatchObject({ parked: false });
});

test('the command stops on SIGTERM, records the call in flight, and says that it was interrupted', async () => {
  const world = await refusedCallbacks(3, { platforms: { shop: { concurrency: 1 } } });
  await world.stop();
  const answering = latch();
  world.platforms.shop.script = () => answering.opened;
  const run = launchBudan(['job', 'run', 'retry-failed-orders', '--json', '--config', world.configFile]);
  await eventually(() => expect(world.platforms.shop.calls).toHaveLength(4));
  run.child.kill('SIGTERM');
  answering.open();
  const { code, stdout, stderr } = await run.ended;
  expect([code, stderr]).toEqual([1, expect.stringContaining('interrupted')]);
  expect(JSON.parse(stdout).finished).toBe(world.ledger.audit().succeeded);
});

test('it runs on a cron schedule', async () => {
  const world = await refusedCallbacks(1);
  world.platforms.shop.script = () => undefined;
  await world
    .configure({ jobs: undefined })
    .restart({ jobs: { 'retry-failed-orders': { cron: '* * * * * *' } } });
  await world.expectCleanLedger({ succeeded: 1 });
});

describe('bad requests to run it', () => {
  test('are 400 by HTTP, name the cause and work nothing', async () => {
    const world = await refusedCallbacks(1);
    for (const [body, detail] of [
      ['{"outOrderID": "N0"}', 'outOrderID is not a known name'],
      ['{"status": "PDD7"}', 'not PDD7'],
      ['{"outOrderId": []}', 'outOrderId must not be an empty list'],
      ['{"outOrderId": null}', 'outOrderId must be text or a whole number'],
      ['{"dryRun": "true"}', 'dryRun must be true or false'],
      ['{"pageSize": 0}', 'pageSize must be a whole number from 1 to 1000'],
      ['{"startTime": "2026-02-30"}', 'startTime must be ISO 8601'],
      ['{"startTime": "2026-02-02", "endTime": "2026-02-01"}', 'ends before it starts'],
      ['{"platform": "shpo"}', 'platform shpo is not configured'],
      ['null', 'the parameters must be an object'],
    ]) {
      expect(await (await world.postJob(body)).json()).toMatchObject({
        status: 400,
        detail: expect.stringContaining(detail),
      });
    }
    expect((await world.postJob('', { path: 'retry-failed-orders/run?dryRun=true' })).status).toBe(400);
    expect((await world.postJob('', { path: 'other/run' })).status).toBe(404);
    expect((await world.postJob('', { token: 'wrong' })).status).toBe(401);
    expect(world.platforms.shop.calls).toHaveLength(1);
  });

  test.each([
    [['retry-failed-orders', '{"limt": 1}'], 'limt is not a known name'],
    [['retry-failed-orders', '{limit: 1}'], 'not valid JSON'],
    [['retry'], 'retry is not a job; the jobs are retry-failed-orders'],
  ])('by command, %j is exit 2', async (args, message) => {
    const world = await World.create();
    expect(await world.cli('job', 'run', ...args)).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });
});

test('it runs by a Quartz pattern', async () => {
  const world = await World.start({
    jobs: { 'retry-failed-orders': { cron: '0/1 * * ? * 1-7', every: undefined } },
  });
  world.platforms.shop.script = ({ nth }) => (nth === 1 ? 'server-error' : undefined);
  await world.place(orderNumber(1));
  await world.until('N1', { status: 'CHARGED_NOTIFIED' });
});
