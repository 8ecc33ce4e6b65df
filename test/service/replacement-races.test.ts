import { expect, test } from '@jest/globals';
import { api } from '../support/admin.ts';
import { afterTest } from '../support/cleanup.ts';
import { lockSqlite } from '../support/sqlite-lock.ts';
import { eventually, latch } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

async function act(world, action: string, outOrderId: string) {
  const { body } = await api(world, `orders/${action}`, { outOrderId: [outOrderId], note: 'reversed' });
  expect(body.orders.map(({ refusal }) => refusal)).toEqual([undefined]);
}

/** The supplier takes the order's charge back, and a person records that. */
async function takeBack(world, outOrderId: string) {
  const { history } = await world.order(outOrderId);
  world.suppliers.own.bookings.get(history.find(({ event }) => event === 'send').requestId).outcome =
    'failed';
  await act(world, 'reverse', outOrderId);
}

async function chargeAgain(world, outOrderId: string) {
  await act(world, 'charge-again', outOrderId);
  return `again-${(await world.order(outOrderId)).orderId}`;
}

/** N1 is reversed while its first callback is in flight. That fails once `answering` opens. */
async function reversedDuringCallback() {
  const world = await World.start();
  const answering = latch();
  world.platforms.shop.script = ({ nth }) => (nth === 1 ? answering.opened.then(() => 'refuse') : undefined);
  await world.place(orderNumber(1));
  await eventually(() => expect(world.platforms.shop.calls).toHaveLength(1));
  await takeBack(world, 'N1');
  return { world, answering };
}

test('an order whose replacement is charged while its own callback is in flight is not left parked', async () => {
  const { world, answering } = await reversedDuringCallback();
  await world.until(await chargeAgain(world, 'N1'), { status: 'CHARGED_NOTIFIED' });
  answering.open();
  await world.until('N1', { status: 'CHARGED_NOTIFIED' });
  expect(world.ledger.resultsOf({ platform: 'shop', outOrderId: 'N1' })).toEqual(['succeeded']);
});

/** The replacement of N1 is charged and reversed in turn, and no node has yet let N1 go on. */
async function reversedTwice() {
  const { world, answering } = await reversedDuringCallback();
  answering.open();
  await world.until('N1', { parked: true });
  // As if the node had crashed right after the commit that finished the replacement.
  const { events } = world.service.app.services.orderEngine;
  events.removeAllListeners('committed');
  const replacement = await chargeAgain(world, 'N1');
  await world.until(replacement, { status: 'CHARGED_NOTIFIED' });
  await takeBack(world, replacement);
  return { world, replacement };
}

test('an order whose replacement was reversed too can go on once that has been charged again', async () => {
  const { world, replacement } = await reversedTwice();
  await world.until(await chargeAgain(world, replacement), { status: 'CHARGED_NOTIFIED' });
  await act(world, 'repush', 'N1');
  await world.until('N1', { status: 'CHARGED_NOTIFIED' });
  expect(world.ledger.resultsOf({ platform: 'shop', outOrderId: 'N1' })).toEqual(['succeeded']);
});

test('an order whose replacement was reversed too can be closed once that has been refunded', async () => {
  const { world, replacement } = await reversedTwice();
  await act(world, 'refund', replacement);
  await act(world, 'refund', 'N1');
  await world.until('N1', { status: 'CHARGED_NOTIFIED' });
  expect(world.platforms.shop.calls).toHaveLength(1);
});

test('a charge-again that cannot store its order says so, and makes it when repeated', async () => {
  const { world, answering } = await reversedDuringCallback();
  answering.open();
  await world.until('N1', { parked: true });
  const database = await lockSqlite(world);
  afterTest(() => database.close());
  database.exec(
    "create trigger no_room before insert on budan_orders begin select raise(abort, 'no room'); end; commit",
  );
  expect(await api(world, 'orders/charge-again', { outOrderId: ['N1'], note: 'reversed' })).toMatchObject({
    body: { done: 0, orders: [{ refusalCode: { code: 'interrupted' } }] },
  });
  await eventually(() => database.exec('drop trigger no_room'));
  await world.until(await chargeAgain(world, 'N1'), { status: 'CHARGED_NOTIFIED' });
});
