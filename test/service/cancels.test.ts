import { expect, test } from '@jest/globals';
import { eventually, latch } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

async function cancel(world, outOrderId, token = world.settings.platforms.shop.token) {
  const url = `${world.url}/platforms/shop/orders/${encodeURIComponent(outOrderId)}/cancel`;
  const response = await fetch(url, { method: 'POST', headers: { authorization: `Bearer ${token}` } });
  return [response.status, (await response.json()).state];
}

/** An order whose send is in flight at the first of two suppliers, which will answer with this fault. */
async function inFlight(fault) {
  const world = await World.start({ products: { phone: { suppliers: ['own', 'juhe'] } } });
  const answering = latch();
  world.suppliers.own.script = () => answering.opened.then(() => fault);
  await world.place(orderNumber(1, 'phone'));
  await eventually(() => expect(world.suppliers.own.calls).toHaveLength(1));
  return { world, answer: answering.open };
}

test('a waiting order fails at once, and a number that has not arrived can never be charged', async () => {
  const world = await World.start();
  await world.cliJson('pause', '--supplier', 'own');
  await world.place({ ...orderNumber(1), outOrderId: 'a/cancel' });
  expect(await cancel(world, 'a/cancel', 'wrong')).toEqual([401, undefined]);
  expect([
    await cancel(world, 'a/cancel'),
    await cancel(world, 'a/cancel'),
    await cancel(world, 'N2'),
  ]).toEqual(Array(3).fill([200, 'failed']));
  await world.cliJson('resume', '--supplier', 'own');
  expect(await world.platforms.shop.place(world.url, orderNumber(2))).toBe('refused');
  await world.expectCleanLedger({ failed: 2 });
  expect(world.suppliers.own.calls).toEqual([]);
});

test('an order whose request then fails is failed, and goes to no other supplier', async () => {
  const { world, answer } = await inFlight('decline');
  expect(await cancel(world, 'N1')).toEqual([202, 'processing']);
  answer();
  await world.until('N1', { status: 'FAILED_NOTIFIED', failureCode: { code: 'platform-cancelled' } });
  expect(world.suppliers.juhe.calls).toEqual([]);
});

test('an order whose request is then charged succeeds, and a later cancel is turned down', async () => {
  const { world, answer } = await inFlight('drop-answer');
  expect(await cancel(world, 'N1')).toEqual([202, 'processing']);
  world.suppliers.own.script = () => undefined;
  answer();
  await world.expectCleanLedger({ succeeded: 1, failed: 0 });
  expect(await cancel(world, 'N1')).toEqual([409, 'succeeded']);
});

test('an operator’s cancel marks such an order too, and says so', async () => {
  const { world, answer } = await inFlight('decline');
  const { code, stdout } = await world.cli('orders', 'cancel', 'N1', '--note', 'the buyer asked');
  expect([code, stdout]).toEqual([
    0,
    expect.stringContaining('cancelled, unless its open request is charged'),
  ]);
  expect(await world.order('N1')).toMatchObject({ status: 'CHARGING', cancelRequested: true });
  answer();
  await world.until('N1', { status: 'FAILED_NOTIFIED', failureCode: { code: 'cancelled' } });
  expect(world.suppliers.juhe.calls).toEqual([]);
});
