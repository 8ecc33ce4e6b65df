// The fixtures are what release 0.1.0 left behind when it was killed. write-format-1.js tells how each row came about.
import { copyFileSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import Database from 'better-sqlite3';
import { describeReason } from '#src/lib/reasons/reason.js';
import { HttpSupplier } from '#src/sandbox/http-supplier.js';
import { statementOf } from '#src/sandbox/statement.js';
import { Apps } from '../support/apps.ts';
import { cannedServer } from '../support/canned-server.ts';
import { afterTest } from '../support/cleanup.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { query } from '../support/mysql-server.js';
import { pathOf, snapshot } from '../support/snapshots.ts';
import { eventually } from '../support/waiting.ts';
import { SENTENCES } from './format-1-sentences.ts';
import { World } from '../support/world.ts';
import { format1Settings } from './format-1-settings.js';

const FIXTURES = {
  sqlite: new URL('format-1.db', import.meta.url),
  mysql: new URL('format-1.sql', import.meta.url),
};
const TABLES = [...readFileSync(FIXTURES.mysql, 'utf8').matchAll(/^CREATE TABLE `(\w+)`/gm)].map(
  ([, name]) => name,
);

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

/** A row with its JSON parsed, and each reason as the text that format 1 had in its place. */
function inEnglish(row) {
  return JSON.parse(row, function revive(key, value) {
    if (typeof value === 'string' && value.startsWith('{') && key !== 'payload')
      value = JSON.parse(value, revive);
    if (['parked_reason', 'hold', 'action'].includes(key) && value?.code) return describeReason(value);
    if (!value?.cause) return value;
    const { cause, ...rest } = value;
    return { ...rest, ['key' in value ? 'text' : 'message']: describeReason(cause) };
  });
}

const byKey = (items, key, value) => Object.fromEntries(items.map((item) => [item[key], value(item)]));

/** Past the store, which would migrate the database. */
async function sql(database: string, text: string) {
  if (database.startsWith('mysql:')) return query(`${database}?multipleStatements=true`, text);
  const connection = new Database(pathOf(database));
  try {
    const statement = connection.prepare(text);
    return statement.reader ? statement.all() : statement.run();
  } finally {
    connection.close();
  }
}

async function rowsOf(database: string, table: string, columns = ['*']) {
  const rows = await sql(database, `select ${columns.join()} from ${table}`);
  return rows.map((row) => JSON.stringify(row)).sort();
}

async function rowOf(database: string, outOrderId: string) {
  return (await sql(database, `select * from budan_orders where out_order_id = '${outOrderId}'`))[0];
}

describeEachDatabase('a database of format 1', (newDatabase) => {
  async function load() {
    const database = await newDatabase();
    if (database.startsWith('sqlite:')) copyFileSync(FIXTURES.sqlite, pathOf(database));
    else await sql(database, readFileSync(FIXTURES.mysql, 'utf8'));

    const world = await World.create();
    const spare = await Object.assign(new HttpSupplier('spare', world.ledger), {
      deduplicates: true,
    }).start();
    afterTest(() => spare.stop());
    const erp = await cannedServer('ok');
    const parties = { shop: world.platforms.shop, own: world.suppliers.own, spare, webhookUrl: erp.url };
    world.settings = { ...world.settings, ...format1Settings(world.folder, parties) };
    world.configure({ database, jobs: { 'retry-messages': { every: '20ms' } } });
    return { world, database, spare, erp };
  }

  test('keeps every row and value when it is opened, with each reason as a code that reads as before', async () => {
    const { world, database } = await load();
    const before = await Promise.all(TABLES.map((table) => rowsOf(database, table)));

    await world.store();

    expect(TABLES).toHaveLength(17);
    for (const [place, table] of TABLES.entries()) {
      const [first] = before[place];
      if (first === undefined) continue;
      const after = await rowsOf(database, table, Object.keys(JSON.parse(first)));
      if (table !== 'budan_alerts') expect(after.join()).not.toContain('verbatim');
      expect({ [table]: after.map(inEnglish) }).toEqual({
        [table]: expect.arrayContaining(before[place].map(inEnglish)),
      });
    }
  });

  test('has its reasons in both languages', async () => {
    const { world } = await load();
    const shown = async () => {
      const commands = [['status'], ['discrepancies', 'list', '--all'], ['orders', 'show', 'parked-held']];
      return (await Promise.all(commands.map((command) => world.cli(...command))))
        .map(({ stdout }) => stdout)
        .join();
    };
    const english = await shown();
    world.configure({ language: 'zh' });
    const chinese = await shown();

    for (const [before, after] of [
      ['by an operator: the buyer is checking the number', '人工挂起：the buyer is checking the number'],
      ['supplier own does not know the request', '供应商 own 查无此单'],
      ['it was imported, and the previous system may have charged it', '导入的订单，原系统可能已充值'],
      ['app crm did not confirm it', '应用 crm 未确认'],
      [
        'own lists the request as failed, and it is booked as charged here',
        'own 的账单显示失败，我方记为已充值',
      ],
      ['stopped by', '已挂起: the buyer'],
    ]) {
      expect(english).toContain(before);
      expect(chinese).toContain(after);
      expect(chinese).not.toContain(before);
    }
  });

  test('keeps its holds from a filter, and its closed discrepancies closed', async () => {
    const { world } = await load();
    const { orders } = await world.cliJson(
      'orders',
      'repush',
      '--parked',
      '--dry-run',
      '--note',
      'all of them',
    );
    expect(orders.map(({ outOrderId }) => outOrderId).sort()).toEqual([
      'parked-exhausted',
      'parked-imported',
      'parked-unknown',
      'parked-untold',
    ]);

    const before = await world.cliJson('discrepancies', 'list', '--all');
    const { requestId, id } = before.find(({ closed }) => closed);
    const failed = { requestId, supplierOrderId: 'OWN-1', account: '', costFen: 4950, outcome: 'failed' };
    const file = `${world.folder}/${world.write('next.csv', statementOf([failed]))}`;
    const { stdout } = await world.cli(
      'reconcile',
      '--supplier',
      'own',
      '--date',
      '2025-03-09',
      file,
      '--json',
    );
    expect(JSON.parse(stdout).differences).toMatchObject([{ id, requestId }]);
    const ofRequest = (all) => all.filter((discrepancy) => discrepancy.requestId === requestId);
    expect(ofRequest(await world.cliJson('discrepancies', 'list', '--all'))).toEqual(ofRequest(before));
  });

  test('has every sentence that 0.1.0 could store turned into its code, also by an upgrade that was interrupted', async () => {
    const { world, database } = await load();
    for (const [event, field, sentence] of SENTENCES) {
      const details = JSON.stringify({ [field]: sentence }).replaceAll("'", "''");
      await sql(
        database,
        `insert into budan_history (subject_id, at, event, details) values ('S', 1, '${event}', '${details}')`,
      );
    }
    await world.store();
    // As an upgrade leaves it that was interrupted: one row is converted, and one is not.
    await sql(database, 'insert into budan_schema values (-2)');
    await sql(
      database,
      `update budan_history set details = '{"action":"stopped"}' where details like '%"code":"park"%' and subject_id = 'S'`,
    );
    await world.cliJson('status');

    expect(await sql(database, 'select version from budan_schema order by 1')).toEqual([
      { version: 1 },
      { version: 2 },
    ]);
    const reasons = (await (await world.store()).history.of('S')).map(({ cause, action }) => cause ?? action);
    expect(reasons.map((reason) => [reason.code, describeReason(reason)])).toEqual(
      SENTENCES.map(([, , sentence, code]) => [code, sentence]),
    );
  });

  test('is stopped if it is put back after the upgrade, and charges nothing while it is being loaded', async () => {
    const { world, database } = await load();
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
    const { world, database } = await load();
    await sql(database, `update budan_pauses set note = '${note}'`);

    expect((await world.cliJson('status')).databaseTrouble).toMatchObject({ kind });
  });

  test('has its orders parked that pay far too little, until their price is accepted', async () => {
    const { world, database } = await load();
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
    const { world } = await load();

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
    expect(byKey(await store.statements.current('own'), 'firstDay', ({ lineCount }) => lineCount)).toEqual({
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
    const { world } = await load();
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
    const { world, database, spare, erp } = await load();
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
async function chargeAt({ settings: { baseUrl, token } }, { request_id: requestId, account }) {
  const headers = { authorization: `Bearer ${token}` };
  await fetch(`${baseUrl}/charges`, {
    method: 'POST',
    headers,
    body: JSON.stringify({ requestId, account }),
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
