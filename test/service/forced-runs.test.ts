import { expect, test } from '@jest/globals';
import { api } from '../support/admin.ts';
import { eventually } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

const AT_REST = { status: 'RECEIVED', inFlight: false, story: expect.arrayContaining(['send declined']) };

/** N1 has been declined once, and has one retry left, which is an hour away. */
async function worldWithDeclinedOrder() {
  const world = await World.start({ retry: { recharge: { delay: '1h', maxRetries: 1 } } });
  world.suppliers.own.script = () => 'decline';
  await world.place(orderNumber(1));
  await world.until('N1', AT_REST);
  return world;
}

test.each([
  ['job runs', (world) => world.runJob({ ignoreDueTime: true })],
  ['re-pushes', (world) => api(world, 'orders/repush', { outOrderId: 'N1', note: 'try now' })],
])('%s that cut a wait short spend no recharge retry, and do not fail the order', async (_, force) => {
  const world = await worldWithDeclinedOrder();
  const { own } = world.suppliers;
  for (let sends = 2; sends <= 5; sends++) {
    await force(world);
    await eventually(async () => {
      const { story } = await world.order('N1');
      expect(story.filter((event) => event === 'send declined')).toHaveLength(sends);
    });
    expect(await world.order('N1')).toMatchObject({ status: 'RECEIVED' });
  }

  own.script = () => undefined;
  await force(world);
  await world.expectCleanLedger({ succeeded: 1, failed: 0 });
});

test('a job with includeParked does not charge an order that an operator holds, unless it names the order', async () => {
  const world = await worldWithDeclinedOrder();
  await api(world, 'orders/park', { outOrderId: 'N1', note: 'topping it up by hand' });
  world.suppliers.own.script = () => undefined;

  for (const filter of [{}, { platform: 'shop', status: 'RECEIVED', ignoreDueTime: true }])
    await world.runJob({ includeParked: true, ...filter });
  expect(world.ledger.charges).toEqual([]);
  expect(await world.order('N1')).toMatchObject({ parkedReason: expect.stringContaining('by hand') });

  expect(await world.runJob({ includeParked: true, outOrderId: 'N1' })).toMatchObject({ finished: 1 });
  await world.expectCleanLedger({ succeeded: 1 });
});
