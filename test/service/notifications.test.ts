import { describe, expect, test } from '@jest/globals';
import { describeEachDatabase } from '../support/databases.ts';
import { eventually, latch } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

const HOUR_MS = 3_600_000;

/** No query is made unless a notification prompts it. */
async function start(names, settings = {}) {
  const world = await World.start({
    retry: { check: { delay: '1h' } },
    products: { phone: { suppliers: names, supplierCodes: { kss: 12 } } },
    ...settings,
  });
  const supplier = world.suppliers[names[0]];
  const booking = () => [...supplier.bookings.values()][0];
  const notify = (change = {}) =>
    supplier.post(world.url, supplier.notification({ ...booking(), ...change }));
  return { world, supplier, booking, notify };
}

describe.each([
  ['own', '{"status":"ok"}'],
  ['juhe', 'success'],
  ['jisu', 'success'],
  ['fulu', 'success'],
  ['kss', 'ok'],
])('a notification from %s', (name, acknowledgement) => {
  const TAKEN = { httpStatus: 200, text: acknowledgement };

  test('prompts a query, and only the query’s answer counts', async () => {
    const { world, supplier, booking, notify } = await start([name]);
    supplier.pendingMs = HOUR_MS;
    await world.place(orderNumber(1, 'phone'));
    await world.until('N1', { story: ['send pending'] });

    expect(await notify({ outcome: 'failed' })).toEqual(TAKEN);
    await world.until('N1', { status: 'CHARGING', story: ['send pending', 'notification', 'query pending'] });
    booking().knownAt = 0;
    await notify();
    await world.expectCleanLedger({ succeeded: 1 });
    expect(await notify()).toEqual(TAKEN);
    expect(await world.cliJson('discrepancies', 'list')).toEqual([]);
  });

  test('is refused unless it is authentic, and is taken without effect if the request is not ours', async () => {
    const { world, supplier, booking, notify } = await start([name]);
    supplier.pendingMs = HOUR_MS;
    await world.place(orderNumber(1, 'phone'));
    await world.until('N1', { story: ['send pending'] });

    const { path, body } = supplier.notification(booking());
    expect(
      await supplier.post(world.url, { path, headers: {}, body: body.replace(/(sign=|"sign":")./, '$1x') }),
    ).toMatchObject({ httpStatus: 401 });
    expect(await notify({ requestId: 'FROMTHEOLDSYSTEM' })).toEqual(TAKEN);
    expect(await world.order('N1')).toMatchObject({ story: ['send pending'] });
  });

  test('that reverses a charge changes nothing, and raises one discrepancy however often it comes', async () => {
    const { world, booking, notify } = await start([name], { retry: { check: { delay: '20ms' } } });
    await world.place(orderNumber(1, 'phone'));
    await world.expectCleanLedger();
    booking().outcome = 'failed';
    expect([await notify(), await notify()]).toEqual([TAKEN, TAKEN]);

    expect(await world.cliJson('discrepancies', 'list')).toMatchObject([
      {
        kind: 'status-mismatch',
        outOrderId: 'N1',
        supplier: name,
        requestId: booking().requestId,
        message: expect.stringContaining('closed as charged'),
      },
    ]);
    expect(await world.order('N1')).toMatchObject({
      status: 'CHARGED_NOTIFIED',
      story: expect.arrayContaining(['discrepancy']),
    });
  });
});

test('a notification that comes before the answer to the send has the query run as soon as the send settles', async () => {
  const { world, supplier } = await start(['juhe']);
  const notified = latch();
  supplier.script = ({ kind }) => (kind === 'charge' ? notified.opened : undefined);
  await world.place(orderNumber(1, 'phone'));
  await eventually(() => expect(supplier.calls).toHaveLength(1));
  await supplier.post(
    world.url,
    supplier.notification({
      requestId: supplier.calls[0].requestId,
      supplierOrderId: 'J',
      outcome: 'charged',
    }),
  );
  notified.open();
  await world.until('N1', { story: ['notification', 'send pending', 'query charged', 'callback delivered'] });
});

test('a notification that overtakes the answer which it contradicts raises a discrepancy', async () => {
  const { world, supplier, notify } = await start(['juhe'], { retry: { check: { delay: '20ms' } } });
  supplier.script = async ({ kind }) => void (kind === 'query' && (await notify({ outcome: 'failed' })));
  await world.place(orderNumber(1, 'phone'));
  await world.until('N1', { status: 'CHARGED_NOTIFIED', story: expect.arrayContaining(['discrepancy']) });
});

test('a notification has a parked order queried', async () => {
  const { world, notify } = await start(['juhe'], { retry: { check: { maxRetries: 0 } } });
  await world.place(orderNumber(1, 'phone'));
  await world.until('N1', { parked: true });
  await notify();
  await world.expectCleanLedger({ succeeded: 1 });
});

test('an http supplier is asked to notify again if its closed request cannot be checked', async () => {
  const { world, supplier, notify } = await start(['own']);
  await world.place(orderNumber(1, 'phone'));
  await world.expectCleanLedger();
  supplier.script = () => 'server-error';
  expect(await notify()).toMatchObject({ httpStatus: 503 });
});

describeEachDatabase('a discrepancy', (newDatabase) => {
  test('is raised for a charge of a request that failover had left behind, and can be closed once', async () => {
    const { world, supplier, notify } = await start(['juhe', 'own'], {
      database: await newDatabase(),
      retry: { check: { delay: '20ms' } },
    });
    supplier.script = ({ kind }) => (kind === 'charge' ? 'fail-later' : undefined);
    await world.place(orderNumber(1, 'phone'));
    await world.until('N1', { status: 'CHARGED_NOTIFIED', supplier: 'own' });
    await notify();
    expect(await world.cliJson('status')).toMatchObject({ openDiscrepancies: 0 });

    await Promise.all([notify({ outcome: 'charged' }), notify({ outcome: 'charged' })]);
    const [{ id, message }, ...others] = await world.cliJson('discrepancies', 'list');
    expect([message, others]).toEqual([expect.stringContaining('CHARGED TWICE, since own'), []]);
    const close = () => world.cli('discrepancies', 'close', id, '--note', 'juhe paid it back');
    expect([(await close()).code, (await close()).code]).toEqual([0, 1]);
    expect(await world.cliJson('status')).toMatchObject({ openDiscrepancies: 0 });
    expect(await world.cliJson('discrepancies', 'list', '--all')).toMatchObject([
      { id, closed: { note: 'juhe paid it back' } },
    ]);
  });
});
