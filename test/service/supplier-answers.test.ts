import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { statementOf } from '#src/sandbox/statement.js';
import { dayOf } from '#src/lib/time/zoned-time.js';
import { api } from '../support/admin.ts';
import { cannedServer } from '../support/canned-server.ts';
import { eventually } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

const PATIENT = { check: { maxRetries: 'unlimited' } };

const callsOf = (party, kind) => party.calls.filter((call) => call.kind === kind);

/** The first send goes astray, and the second is reported as failed. */
const failSecondSend = ({ kind, nth }) =>
  kind === 'charge' ? ['drop-request', 'fail-later'][nth - 1] : undefined;

test('`unavailable` to a query does not close the request, so the next supplier does not charge too', async () => {
  const world = await World.create({ retry: PATIENT, products: { either: { suppliers: ['own', 'jisu'] } } });
  const { jisu } = world.suppliers;
  let answerToQuery = { status: 'declined', reason: 'unavailable', message: 'the key has expired' };
  const own = await cannedServer(({ method, body }) => {
    if (method === 'GET') return answerToQuery;
    world.ledger.recordCharge({ supplier: 'own', ...JSON.parse(body) });
    return { status: 'pending' };
  });
  await world.configure({ suppliers: { own: { baseUrl: own.url } } }).serve();
  await world.place(orderNumber(1, 'either'));
  await eventually(() => expect(own.requests.length > 3 || jisu.bookings.size > 0).toBe(true));

  answerToQuery = { status: 'charged' };
  await world.expectCleanLedger({ succeeded: 1 });
  expect(jisu.calls).toEqual([]);
});

test.each([
  ['charged by the next supplier too', 'either'],
  ['refunded', 'phone'],
])('an order is not %s while a late copy of its request may still run', async (_, product) => {
  const world = await World.start({ retry: { ...PATIENT, recharge: { maxRetries: 0 } } });
  const { juhe } = world.suppliers;
  juhe.script = failSecondSend;
  await world.place(orderNumber(1, product));
  await eventually(() =>
    expect(callsOf(juhe, 'query').length > 3 || world.platforms.shop.calls.length > 0).toBe(true),
  );

  // The first copy arrives after all, at a supplier that runs a failed id again.
  const [{ requestId, body, headers }] = juhe.calls;
  juhe.script = ({ kind }) => {
    if (kind === 'charge') juhe.bookings.delete(requestId);
  };
  await fetch(`${juhe.url}/onlineorder`, {
    method: 'POST',
    headers: { 'content-type': headers['content-type'] },
    body,
  });
  await world.expectCleanLedger({ succeeded: 1 });
});

test('a request that was sent twice is not closed by a query from within quietPeriod, however late its answer', async () => {
  const quietMs = 1000;
  const world = await World.start({ quietPeriod: `${quietMs}ms`, retry: PATIENT });
  const { juhe, jisu } = world.suppliers;
  juhe.script = (call) =>
    call.kind === 'query' && call.nth === 2 ? sleep(quietMs + 300) : failSecondSend(call);
  await world.place(orderNumber(1, 'either'));
  await world.expectCleanLedger({ succeeded: 1 });

  const [, repeat] = callsOf(juhe, 'charge');
  expect(callsOf(juhe, 'query').at(-1).at - repeat.at).toBeGreaterThanOrEqual(quietMs);
  expect(jisu.bookings.size).toBe(1);
});

test('a statement does not fail a request that was sent twice, since a late copy may have run after it was made', async () => {
  const world = await World.start({ timezone: 'UTC', retry: { check: { maxRetries: 3 } } });
  const { juhe } = world.suppliers;
  juhe.script = failSecondSend;
  await world.place(orderNumber(1, 'phone'));
  await world.until('N1', { status: 'CHARGING', parked: true });
  const path = `statements?supplier=juhe&date=${dayOf(Date.now(), 'UTC')}&apply=true`;
  await world.restart({ quietPeriod: '1ms' });

  const { body } = await api(world, path, statementOf([...juhe.bookings.values()]));

  expect(body).toMatchObject({ applied: 0, differences: [{ kind: 'status-mismatch' }] });
});
