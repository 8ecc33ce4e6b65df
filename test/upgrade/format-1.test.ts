import { expect, test } from '@jest/globals';
import { statementOf } from '#src/sandbox/statement.js';
import { Apps } from '../support/apps.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { snapshot } from '../support/snapshots.ts';
import { eventually } from '../support/waiting.ts';
import { loadFormat1, sql } from './fixture.ts';

/** Each order's status in the fixture, and whether the supplier had charged it. */
const ORDERS = {
  succeeded: ['CHARGED_NOTIFIED', true],
  'billed-more': ['CHARGED_NOTIFIED', true],
  'billed-as-failed': ['CHARGED_NOTIFIED', true],
  declined: ['FAILED_NOTIFIED'],
  refused: ['FAILED_NOTIFIED'],
  imported: ['CHARGED_NOTIFIED'],
  waiting: ['RECEIVED'],
  overdue: ['RECEIVED'],
  paused: ['RECEIVED'],
  pending: ['CHARGING', true],
  'claimed-charged': ['CHARGING', true],
  'claimed-unsent': ['CHARGING'],
  'charged-untold': ['CHARGED', true],
  'failed-untold': ['FAILED'],
  'parked-held': ['RECEIVED'],
  'parked-exhausted': ['RECEIVED'],
  'parked-unknown': ['CHARGING'],
  'parked-imported': ['CHARGING'],
  'parked-untold': ['CHARGED', true],
};
const MESSAGES = {
  confirmed: 'confirmed',
  discarded: 'discarded',
  parked: 'parked',
  'pull-claimed': 'waiting',
  'pull-waiting': 'waiting',
  delayed: 'waiting',
  'push-waiting': 'waiting',
  'call-succeeded': 'confirmed',
  'call-failed': 'parked',
};

const byKey = (items, key, value) => Object.fromEntries(items.map((item) => [item[key], value(item)]));

async function rowOf(database: string, outOrderId: string) {
  return (await sql(database, `select * from budan_orders where out_order_id = '${outOrderId}'`))[0];
}

describeEachDatabase('a database of format 1', (newDatabase) => {
  test('is stopped if it is put back after the upgrade, and charges nothing while it is being loaded', async () => {
    const { world, database } = await loadFormat1(newDatabase);
    await bringIntoTime(database, await rowOf(database, 'waiting'));
    const putBack = await snapshot(database);
    await world.serve();
    const { account } = await world.until('waiting', { status: 'CHARGED_NOTIFIED' });

    if (database.startsWith('mysql:')) {
      await putBack(database, { upTo: 'budan_retry_records' });
      await world.runJob({ ignoreDueTime: true });
    }
    await world.stop();
    await putBack();
    await world.serve();
    await world.runJob({ ignoreDueTime: true });

    expect(world.ledger.charges.filter((charge) => charge.account === account)).toHaveLength(1);
    expect((await world.cliJson('status')).databaseTrouble).toMatchObject({ kind: 'behind' });
  });

  test.each([
    ['backup', 'this is a backup; see the runbook before you resume'],
    ['copied', 'this database was copied; resume it only if the copy was never served'],
    ['copied', 'this is an unfinished copy; do not resume it'],
  ])('is stopped as %s if its pause says "%s"', async (kind, note) => {
    const { world, database } = await loadFormat1(newDatabase);
    await sql(database, `update budan_pauses set note = '${note}'`);

    expect((await world.cliJson('status')).databaseTrouble).toMatchObject({ kind });
  });

  test('has its orders parked that pay far too little, until their price is accepted', async () => {
    const { world, database } = await loadFormat1(newDatabase);
    const numbers = ['waiting', 'parked-held'];
    for (const number of numbers) {
      const row = await rowOf(database, number);
      await bringIntoTime(database, row);
      const terms = JSON.stringify({ ...JSON.parse(row.terms), paidFen: 1 });
      await sql(database, `update budan_orders set terms = '${terms}' where id = '${row.id}'`);
    }

    await world.serve();
    await world.cliJson('orders', 'resolve', 'parked-held', '--as', 'not-charged', '--note', 'go on');

    for (const number of numbers)
      await world.until(number, { parkedReason: expect.stringContaining('price') });
    await world.cliJson('orders', 'repush', 'waiting', '--accept-price', '--note', 'a promotion');
    await world.until('waiting', { status: 'CHARGED_NOTIFIED' });
  });

  test('is shown whole', async () => {
    const { world } = await loadFormat1(newDatabase);

    const orders = await world.cliJson('orders', 'list');
    expect(byKey(orders, 'outOrderId', ({ status, parked }) => [status, parked])).toEqual(
      byKey(Object.entries(ORDERS), 0, ([number, [status]]) => [status, number.startsWith('parked-')]),
    );
    expect((await world.cli('orders', 'show', 'parked-held')).stdout).toContain(
      'the buyer is checking the number',
    );
    expect(await world.order('succeeded')).toMatchObject({ priceFen: 5000, costFen: 4950, supplier: 'own' });

    const messages = await new Apps(world).messages();
    expect(byKey(messages, 'id', ({ state }) => state)).toEqual(MESSAGES);
    expect((await world.cli('messages', 'show', 'confirmed')).stdout).toContain('话费 🙂');

    const discrepancies = await world.cliJson('discrepancies', 'list', '--all');
    expect(byKey(discrepancies, 'kind', ({ closed }) => closed?.note ?? 'open')).toEqual({
      'missing-locally': 'open',
      'amount-mismatch': 'open',
      'status-mismatch': '供应商已更正',
    });

    const { destinations } = await world.cliJson('status');
    expect(byKey(destinations, 'destination', (status) => status)).toMatchObject({
      'supplier:own': { balance: { balanceFen: 123_456 } },
      'supplier:spare': { pause: { actor: 'operator@node-1', note: 'waiting for a top-up' } },
    });

    const store = await world.store();
    expect(
      byKey(
        await store.statements.current({ side: 'supplier', name: 'own' }),
        'firstDay',
        ({ lineCount }) => lineCount,
      ),
    ).toEqual({
      '2025-02-28': 1,
      '2025-03-01': 3,
    });
    expect(byKey(await store.jobRuns.list(10, true), 'job', ({ state }) => state)).toMatchObject({
      'check-balances': 'finished',
      'send-alerts': 'finished',
    });
    expect(await store.alerts.takeTurn(1000)).toHaveProperty('told.discrepancies');
  });

  test('has its statements count beside a new one', async () => {
    const { world } = await loadFormat1(newDatabase);
    const { requestId } = await world.order('succeeded');
    const again = { requestId, supplierOrderId: 'OWN-1', account: '', costFen: 4950, outcome: 'charged' };
    const file = `${world.folder}/${world.write('next.csv', statementOf([again]))}`;

    const { stdout } = await world.cli(
      'reconcile',
      '--supplier',
      'own',
      '--date',
      '2025-03-02',
      file,
      '--json',
    );

    expect(JSON.parse(stdout).differences).toMatchObject([{ kind: 'charged-twice', requestId }]);
  });

  test('finishes with no person what was not parked, and charges no order twice', async () => {
    const { world, database, spare, erp } = await loadFormat1(newDatabase);
    const { own } = world.suppliers;
    for (const row of await sql(database, 'select * from budan_orders')) {
      const [, wasCharged] = ORDERS[row.out_order_id];
      if (wasCharged) await chargeAt(own, row);
      if (['waiting', 'paused', 'parked-held'].includes(row.out_order_id)) await bringIntoTime(database, row);
    }
    const chargedBefore = world.ledger.charges.length;

    await world.serve();

    const succeeded = ['waiting', 'pending', 'claimed-charged', 'charged-untold'];
    for (const number of succeeded) await world.until(number, { status: 'CHARGED_NOTIFIED' });
    await world.until('failed-untold', { status: 'FAILED_NOTIFIED' });
    await eventually(async () => {
      const { status, parked } = await world.order('overdue');
      expect(parked || status === 'FAILED_NOTIFIED').toBe(true);
    });

    expect(spare.calls).toEqual([]);
    await world.cliJson('resume', '--supplier', 'spare');
    succeeded.push('paused', 'claimed-unsent');
    for (const number of succeeded) await world.until(number, { status: 'CHARGED_NOTIFIED' });

    const apps = new Apps(world);
    const pulled = [];
    while (pulled.length < 3) pulled.push(await apps.take());
    expect(pulled.map(({ id }) => id).sort()).toEqual(['delayed', 'pull-claimed', 'pull-waiting']);
    for (const { receipt } of pulled) await apps.post('crm', '/confirm', { receipt });
    await apps.until('push-waiting', { state: 'confirmed' });
    expect(erp.requests.map(({ body }) => JSON.parse(body).payload)).toEqual([
      { id: 'push-waiting', text: '话费 🙂' },
    ]);
    expect(byKey(await apps.messages(), 'id', ({ state }) => state)).toEqual(
      byKey(Object.entries(MESSAGES), 0, ([, state]) => (state === 'waiting' ? 'confirmed' : state)),
    );

    // A platform's repeat of an old order is known.
    for (const outOrderId of ['succeeded', 'imported'])
      await world.place({ outOrderId, product: 'vip', account: `account-${outOrderId}` });

    const resultsOf = (outOrderId: string) => world.ledger.resultsOf({ platform: 'shop', outOrderId });
    for (const number of succeeded) expect(resultsOf(number)).toEqual(['succeeded']);
    expect(resultsOf('failed-untold')).toEqual(['failed']);
    for (const [number, [status]] of Object.entries(ORDERS).filter(([name]) => name.startsWith('parked-'))) {
      expect(await world.order(number)).toMatchObject({ status, parked: true });
      expect(resultsOf(number)).toEqual([]);
    }
    expect(
      world.ledger.charges
        .slice(chargedBefore)
        .map(({ account }) => account)
        .sort(),
    ).toEqual(['account-claimed-unsent', 'account-paused', 'account-waiting']);

    await world.cliJson('orders', 'repush', 'parked-held', 'parked-untold', '--note', 'go on');
    await world.cliJson(
      'orders',
      'resolve',
      'parked-unknown',
      '--as',
      'not-charged',
      '--note',
      'they never had it',
    );
    for (const number of ['parked-held', 'parked-untold', 'parked-unknown'])
      await world.until(number, { status: 'CHARGED_NOTIFIED' });
    expect(world.ledger.audit().chargedTwice).toEqual([]);
  });
});

/** Puts into the sandbox's books what the supplier had charged when the fixture was written. */
async function chargeAt(
  { settings: { baseUrl, token } },
  { request_id: requestId, account, product, quantity },
) {
  const headers = { authorization: `Bearer ${token}` };
  await fetch(`${baseUrl}/charges`, {
    method: 'POST',
    headers,
    body: JSON.stringify({ requestId, account, product, quantity }),
  });
}

/** A deadline is at most a year off, and the fixture is older. */
async function bringIntoTime(database: string, { id, progress }) {
  const [passed, ahead] = [JSON.parse(progress).deadlineAt, Date.now() + 3_600_000];
  await sql(
    database,
    `update budan_orders set progress = replace(progress, '${passed}', '${ahead}') where id = '${id}'`,
  );
  await sql(
    database,
    `update budan_retry_records set expires_at = ${ahead} where id = '${id}' and expires_at = ${passed}`,
  );
}
