import { expect, test } from '@jest/globals';
import { api, OPERATORS, parkOrders, QUICK_TO_PARK } from '../support/admin.ts';
import { Apps } from '../support/apps.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { eventually } from '../support/waiting.ts';
import { merged, orderNumber, shortLease, World } from '../support/world.ts';

const SETTINGS = merged(OPERATORS, QUICK_TO_PARK);
const BY_HAND = 'topping up by hand';

/** What a page that was loaded now would send with an action. */
async function look(world, outOrderId: string) {
  const { orderId, version } = await world.order(outOrderId);
  return { orderId: [orderId], versions: { [orderId]: version }, note: 'from an old page' };
}

async function lookAtMessage(apps, id: string) {
  const [{ deliveryId, version }] = await apps.messages({ ids: [id] });
  return { deliveryId: [deliveryId], versions: { [deliveryId]: version } };
}

async function refusalOf(world, path: string, body) {
  const { orders, refusals } = (await api(world, path, body)).body;
  return (orders ?? refusals)[0]?.refusal;
}

const asLead = (world, path: string, body) => api(world, path, { note: BY_HAND, ...body }, 'lead-token');

async function withWaitingOrders(serials: number[], settings = {}) {
  const world = await World.start(merged(SETTINGS, settings));
  await api(world, 'pause', { supplier: 'own' });
  for (const serial of serials) await world.place(orderNumber(serial));
  return world;
}

describeEachDatabase('two operators', (newDatabase) => {
  test('a stale action loses to a hold, and is told who parked the order and why', async () => {
    const world = await withWaitingOrders([1], { database: await newDatabase() });
    const seen = await look(world, 'N1');
    await asLead(world, 'orders/park', { outOrderId: 'N1' });
    for (const [action, more] of [['cancel'], ['park'], ['repush'], ['resolve', { as: 'failed' }]])
      expect(await refusalOf(world, `orders/${action}`, { ...seen, ...more })).toBe(
        `it changed in the meantime: parked by lead (${BY_HAND}); look at it again`,
      );
    expect(await world.order('N1')).toMatchObject({ status: 'RECEIVED', parked: true });
    expect(await refusalOf(world, 'orders/cancel', await look(world, 'N1'))).toBeUndefined();
  });

  test('a cancel that has seen no version loses to a colleague’s hold, but not to its own', async () => {
    const world = await withWaitingOrders([1], { database: await newDatabase() });
    await asLead(world, 'orders/park', { outOrderId: 'N1' });

    const { code, stdout } = await world.cli('orders', 'cancel', 'N1', '--note', 'stuck');

    expect([code, stdout]).toEqual([1, expect.stringContaining(`parked by lead (${BY_HAND})`)]);
    expect((await asLead(world, 'orders/cancel', { outOrderId: 'N1' })).body.done).toBe(1);
  });

  test('a stale action loses to a re-push, and to an action that finished the order', async () => {
    const world = await withWaitingOrders([1], { database: await newDatabase() });
    await asLead(world, 'orders/park', { outOrderId: 'N1' });
    const seen = await look(world, 'N1');
    await asLead(world, 'orders/repush', { outOrderId: 'N1', note: 'the buyer will wait' });
    for (const action of ['cancel', 'park', 'repush'])
      expect(await refusalOf(world, `orders/${action}`, seen)).toContain(
        're-pushed by lead (the buyer will wait)',
      );

    await asLead(world, 'orders/cancel', { outOrderId: 'N1' });
    await world.until('N1', { status: 'FAILED_NOTIFIED' });
    expect(await refusalOf(world, 'orders/park', seen)).toContain('cancelled by lead');
  });

  test('a stale action on a message loses, whether the message is waiting or finished', async () => {
    const apps = await Apps.start({ database: await newDatabase(), ...OPERATORS });
    const { world } = apps;
    await apps.park('m1');
    const parked = await lookAtMessage(apps, 'm1');
    await asLead(world, 'messages/resend', { id: 'm1', note: 'crm is back' });
    expect(await refusalOf(world, 'messages/discard', parked)).toContain('resent by lead (crm is back)');

    await asLead(world, 'messages/discard', { id: 'm1' });
    const state = ['parked', 'discarded'];
    expect(await refusalOf(world, 'messages/resend', parked)).toContain('discarded by lead');
    expect(await refusalOf(world, 'messages/resend', { ...parked, state })).toContain('discarded by lead');

    const discarded = await lookAtMessage(apps, 'm1');
    await asLead(world, 'messages/resend', { ...discarded, state });
    await asLead(world, 'messages/discard', { id: 'm1', note: 'no, after all' });
    expect(await refusalOf(world, 'messages/resend', { ...discarded, state })).toContain('(no, after all)');
    await apps.until('m1', { state: 'discarded' });
  });
});

test('routine retries do not keep an order from being parked', async () => {
  const world = await World.start({ retry: { check: { maxRetries: 100_000 } } });
  world.suppliers.own.script = () => 'server-error';
  await world.place(orderNumber(1));
  await eventually(async () => expect((await world.order('N1')).story).toContain('query unknown'));
  const busy = await look(world, 'N1');
  await eventually(async () => expect((await look(world, 'N1')).versions).not.toEqual(busy.versions));
  expect(await refusalOf(world, 'orders/park', busy)).toBeUndefined();
});

test('an order that every supplier keeps declining can be cancelled from a page that is some rounds old', async () => {
  const world = await World.start({ retry: { recharge: { maxRetries: 100_000 } } });
  world.suppliers.own.script = () => 'decline';
  await world.place(orderNumber(1));
  const seen = await look(world, 'N1');
  await eventually(async () => expect((await world.order('N1')).retryCount).toBeGreaterThan(2));
  await api(world, 'pause', { supplier: 'own' });
  await world.until('N1', { status: 'RECEIVED' });
  expect(await refusalOf(world, 'orders/cancel', seen)).toBeUndefined();
});

test('routine failures do not keep a message from being discarded', async () => {
  const apps = await Apps.start();
  await apps.send('m1');
  const seen = await lookAtMessage(apps, 'm1');
  await apps.post('crm', '/fail', { receipt: (await apps.take()).receipt, error: 'no' });
  expect(await refusalOf(apps.world, 'messages/discard', seen)).toBeUndefined();
});

test.each([
  [
    'been sent',
    { charge: 'server-error', query: 'server-error' },
    'CHARGING',
    'budan sent it to supplier own',
  ],
  ['been charged', { callback: 'refuse' }, 'CHARGED', "budan's send (own) ended as charged"],
])('whoever parks a waiting order to top it up learns that it has %s', async (_, faults, status, refusal) => {
  const endless = { maxRetries: 100_000 };
  const world = await withWaitingOrders([1], { retry: { check: endless, callback: endless } });
  const seen = await look(world, 'N1');
  world.suppliers.own.script = world.platforms.shop.script = ({ kind }) => faults[kind];
  await api(world, 'resume', { supplier: 'own' });
  await world.until('N1', { status });
  expect(await refusalOf(world, 'orders/park', seen)).toContain(refusal);
  expect(await refusalOf(world, 'orders/park', await look(world, 'N1'))).toBeUndefined();
});

test('an action that names versions takes no order that is not among them', async () => {
  const world = await withWaitingOrders([1, 2]);
  const { versions } = await look(world, 'N1');
  const { body } = await api(world, 'orders/cancel', { platform: 'shop', versions, note: 'n' });
  expect(body.orders).toEqual([
    {
      platform: 'shop',
      outOrderId: 'N2',
      refusal: expect.stringContaining('not among the versions'),
      refusalCode: { code: 'not-seen' },
    },
    { platform: 'shop', outOrderId: 'N1' },
  ]);
});

test('a command loses to what a colleague does between its selection and its commit', async () => {
  const world = await World.start(SETTINGS);
  await parkOrders(world, [1], 'supplier');
  world.suppliers.own.script = async () => void (await asLead(world, 'orders/park', { outOrderId: 'N1' }));
  expect(await world.cli('orders', 'resolve', 'N1', '--as', 'failed', '--note', 'n')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`parked by lead (${BY_HAND})`),
  });
});

test("a filter cancels or resolves no order on another's hold, and one's own only if a filter parked it", async () => {
  const world = await withWaitingOrders([1, 2, 3]);
  await asLead(world, 'orders/park', { outOrderId: 'N1' });
  await world.cliJson('orders', 'park', 'N2', '--note', 'this one too');
  await world.cliJson('orders', 'park', '--platform', 'shop', '--note', 'the rest');
  for (const action of ['cancel', 'resolve&as=failed'])
    expect((await api(world, `orders/selection?platform=shop&action=${action}`)).body.versions).toEqual({});
  expect((await asLead(world, 'orders/resolve', { parked: true, as: 'not-charged' })).body.done).toBe(0);

  const { code, stdout } = await world.cli('orders', 'cancel', '--platform', 'shop', '--note', 'n');
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /N3 +cancelled\n.*N2 +refused.*\n.*N1 +refused: it was parked by lead \(topping up by hand\)/,
  );

  const reason = ['--reason', 'by an operator: this one too'];
  expect(await world.cliJson('orders', 'cancel', ...reason, '--note', 'n')).toMatchObject({ done: 1 });
  expect(await world.cliJson('orders', 'resolve', 'N1', '--as', 'failed', '--note', 'n')).toMatchObject({
    done: 1,
  });
});

test('an order that no supplier took is resolved as charged only by one who says that they mean it', async () => {
  const world = await World.start(SETTINGS);
  await parkOrders(world, [9], 'supplier');
  await api(world, 'pause', { supplier: 'own' });
  for (const serial of [1, 2, 3, 4]) await world.place(orderNumber(serial));
  await world.cliJson('orders', 'park', '--status', 'RECEIVED', '--note', 'n');
  const resolve = (...args) => world.cli('orders', 'resolve', ...args, '--as', 'charged', '--note', 'n');

  const ticked = { ...(await look(world, 'N1')), as: 'charged' };
  expect(await refusalOf(world, 'orders/resolve', ticked)).toContain('no supplier took it');
  expect((await resolve('N1', 'N9')).stdout).toMatch(/N1 +refused: no supplier took it.*\n.*N9 +resolved/);

  expect(await refusalOf(world, 'orders/resolve', { ...ticked, chargedElsewhere: true })).toBeUndefined();
  expect((await resolve('N2')).code).toBe(0);
  expect((await resolve('N3', 'N9', '--charged-elsewhere')).stdout).toMatch(/N3 +resolved/);
  expect((await resolve('--status', 'RECEIVED')).stdout).toMatch(/N4 +resolved/);
});

test('choosing the list of calls, or of messages, is no filter', async () => {
  const { world } = await Apps.start();
  for (const calls of [true, false])
    expect((await api(world, `messages/selection?action=resend&calls=${calls}`)).status).toBe(400);
  expect((await api(world, 'messages/discard', { calls: false })).status).toBe(400);
  expect((await api(world, 'messages/selection?action=resend&calls=true&app=crm')).status).toBe(200);
  expect((await world.cli('messages', 'resend', '--calls')).code).toBe(0);
});

test('resume --all says whose pauses it ended, and with --keep-others ends only that of everything', async () => {
  const world = await World.start(SETTINGS);
  await asLead(world, 'pause', { supplier: 'juhe', note: 'charges twice' });
  await api(world, 'pause', { all: true });
  expect((await world.cliJson('resume', '--all', '--keep-others')).resumed).toHaveLength(1);
  expect((await world.cli('resume', '--all')).stdout).toMatch(/supplier juhe +paused by lead +charges twice/);
});

describeEachDatabase('an action', (newDatabase) => {
  test('takes a message whose lease ran out while the job was off', async () => {
    const apps = await Apps.start({
      ...shortLease(1000),
      database: await newDatabase(),
      jobs: { 'retry-messages': 'off' },
    });
    await apps.send('m1');
    await apps.take();
    await apps.until('m1', { state: 'waiting' });
    expect((await api(apps.world, 'messages/discard', { id: 'm1' })).body).toMatchObject({ done: 1 });
    await apps.until('m1', { state: 'discarded', story: ['delivery lost', 'operator discarded'] });
  });
});
