import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import Sqlite from 'better-sqlite3';
import { parkOrders, QUICK_TO_PARK, raiseDiscrepancy } from '../support/admin.ts';
import { Apps } from '../support/apps.ts';
import {
  describeEachDatabase,
  describeMysql,
  newMysqlDatabase,
  newSqliteDatabase,
} from '../support/databases.ts';
import { pathOf } from '../support/snapshots.ts';
import { eventually, times } from '../support/waiting.ts';
import { jdOrder, orderNumber, World } from '../support/world.ts';

const oldOrders = (world, ...rows) =>
  join(world.folder, world.write('old.csv', ['平台,订单号,状态,商品,手机号,下单时间', ...rows].join('\n')));
const row = (serial, status, time = '2026/3/1 8:05') =>
  `shop,N${serial},${status},vip,${orderNumber(serial).account},${time}`;

describeEachDatabase('importing', (newDatabase) => {
  test('an old order is never charged again, one in doubt waits for a person, and a second import changes nothing', async () => {
    const world = await World.start({ quietPeriod: '1ms', database: await newDatabase() });
    const jd = jdOrder(9);
    const file = oldOrders(
      world,
      row(1, 'PDD6'),
      row(2, 'pdd5'),
      row(3, 'PDD3'),
      row(4, 'PDD1'),
      row(5, 'PDD4'),
      row(6, 'RECEIVED'),
      row(1, 'PDD6'),
      `jd,${jd.outOrderId},0,,,`,
      '合计：成功3笔，其他5笔',
      '总笔数：8，成功笔数：3',
    );
    const counts = { imported: 7, parked: 3, alreadyThere: 0 };
    expect(await world.cliJson('orders', 'import', file, '--dry-run')).toMatchObject(counts);
    expect(await world.orders()).toEqual([]);
    expect(await world.cliJson('orders', 'import', file)).toMatchObject(counts);
    expect(await world.cliJson('orders', 'import', file)).toMatchObject({ imported: 0, alreadyThere: 7 });

    for (const serial of [1, 3, 4]) await world.place(orderNumber(serial));
    await world.place(jd, world.platforms.jd);
    await world.platforms.jd.poll(world.url, jd.outOrderId);
    await world.until('N3', { status: 'CHARGED_NOTIFIED', receivedAt: Date.UTC(2026, 2, 1, 0, 5) });
    expect(world.ledger.audit().notNotified.concat(world.ledger.audit().lost)).not.toContain(jd.outOrderId);
    await world.runJob({ includeParked: true, status: 'CHARGING' });
    await world.restart();
    expect(await world.order('N4')).toMatchObject({
      status: 'CHARGING',
      parkedReason: expect.stringContaining('imported'),
    });
    expect(await world.order('N6')).toMatchObject({
      status: 'RECEIVED',
      parkedReason: 'the order deadline passed while budan could not work on it',
    });
    expect(world.suppliers.own.calls).toEqual([]);

    await world.cliJson(
      'orders',
      'resolve',
      'N4',
      '--as',
      'not-charged',
      '--note',
      'the supplier never had it',
    );
    await world.until('N4', { status: 'CHARGED_NOTIFIED' });
    expect(world.ledger.charges).toHaveLength(1);
    expect(await world.cli('orders', 'import', oldOrders(world, row(1, 'PDD5')))).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('is CHARGED_NOTIFIED here'),
    });
  });
});

test.each([
  [row(2, '成功'), 'line 602: the status must be one of'],
  [row(100, 'PDD5'), 'line 602: order N100 is FAILED_NOTIFIED here, and CHARGED_NOTIFIED further up'],
  [row(2, 'PDD6', '01/02/2026'), 'must have the year first'],
  ['shop,1.23457E+18,PDD6,,,', 'a spreadsheet took it for a number'],
  ['taobao,N2,PDD6,,,', 'platform taobao is not configured'],
  ['shop,N2,PDD1,,,', 'needs its product'],
  ['shop,N2,0,,,', "the status 0 is one of JD's codes"],
  ['合计 700 笔,,,,,', 'line 602: the total says 700 rows, but the file has 600'],
  ['shop,N2,PDD6,,,,金额:50', 'line 602: it has too few or too many'],
  ['shop,N2,,充值金额：50元,,', 'line 602: the status must not be blank'],
  ['#1003,,,,,', 'line 602: the status must not be blank'],
  ['shop,N2,PDD6,"vip,,\nshop,N3,PDD6,vip",,', 'line 602: a quote opens here'],
])('a file that ends in %s is refused whole', async (last, cause) => {
  const world = await World.create();
  const file = oldOrders(world, ...times(600, (index) => row(index + 100, 'PDD6')), last);
  expect(await world.cli('orders', 'import', file)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(cause),
  });
  expect(await world.orders()).toEqual([]);
});

test('an order whose number begins like a totals line is imported', async () => {
  const world = await World.create();
  const file = join(
    world.folder,
    world.write('old.csv', '订单号,状态\nSUM-1001,PDD6\nTOTAL-2,PDD6\nTotal,2 orders'),
  );
  expect(await world.cliJson('orders', 'import', file, '--platform', 'shop')).toMatchObject({ imported: 2 });
});

describeMysql('copying to MySQL', () => {
  test('a half-finished run finishes there with a clean ledger, and can be copied back', async () => {
    const apps = await Apps.start({ ...QUICK_TO_PARK, quietPeriod: '1h' });
    const { world } = apps;
    await parkOrders(world, [1], 'platform');
    await raiseDiscrepancy(world, 'N1');
    await apps.send('消息', { payload: "😀'\\" });
    world.suppliers.own.script = ({ kind }) => (kind === 'charge' ? 'drop-answer' : 'server-error');
    for (let first = 10; first < 410; first += 50)
      await Promise.all(times(50, (index) => world.place(orderNumber(first + index))));
    await world.cliJson('pause', '--supplier', 'own');
    await world.place(orderNumber(2));
    const statement = world.write(
      's.csv',
      ['requestId,amount,status', ...times(2100, (index) => `R${index % 1000},1,charged`)].join('\n'),
    );
    await world.cli('reconcile', '--supplier', 'own', '--date', '2026-03-01', join(world.folder, statement));

    const [source, mysql] = [world.settings.database, await newMysqlDatabase()];
    expect(await world.cli('db', 'copy', '--to', mysql)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('the source is in use'),
    });
    await world.stop();
    const before = await world.cliJson('orders', 'list');
    expect(new Set(before.map(({ status }) => status))).toEqual(new Set(['RECEIVED', 'CHARGING', 'CHARGED']));
    expect((await world.cliJson('db', 'copy', '--to', mysql)).rows).toMatchObject({
      budan_orders: 402,
      budan_statement_lines: 2100,
    });
    expect(await world.cli('db', 'copy', '--to', mysql)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('not empty'),
    });
    expect((await world.cliJson('status')).pauseOfAll).toMatchObject({
      note: expect.stringContaining('was copied'),
    });

    world.suppliers.own.script = () => undefined;
    await world.configure({ database: mysql }).serve();
    expect(await world.cliJson('resume', '--all')).toEqual({ resumed: ['supplier:own'] });
    await world.runJob({ includeParked: true });
    await eventually(async () =>
      expect(await world.cliJson('orders', 'list', '--status', 'PDD6')).toHaveLength(402),
    );
    expect(world.ledger.audit()).toMatchObject({
      succeeded: 402,
      lost: [],
      chargedTwice: [],
      falselyReported: [],
      notNotified: [],
    });
    expect((await apps.take()).payload).toBe("😀'\\");

    await world.stop();
    expect((await world.cli('db', 'copy', '--to', source)).code).toBe(1);
    expect((await world.cliJson('db', 'copy', '--to', await newSqliteDatabase())).rows).toMatchObject({
      budan_orders: 402,
    });
  }, 120_000);
});

test('a backup of a busy database holds all that was acknowledged before it, and is paused', async () => {
  const world = await World.start();
  await Promise.all(times(30, (index) => world.place(orderNumber(index))));
  const file = join(world.folder, 'backups/1.db');
  let isTaken = false;
  const taking = world.cliJson('db', 'backup', file).finally(() => (isTaken = true));
  for (let serial = 30; !isTaken; serial++) await world.place(orderNumber(serial));
  await taking;
  expect(await world.cli('db', 'backup', file)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already exists'),
  });

  const restored = await World.create({ database: `sqlite:${file}` });
  const orders = await restored.orders();
  expect(orders.map(({ outOrderId }) => outOrderId)).toEqual(
    expect.arrayContaining(times(30, (index) => `N${index}`)),
  );
  expect(orders.filter(({ status, version }) => status.endsWith('_NOTIFIED') !== (version === 0))).toEqual(
    [],
  );
  expect((await restored.cliJson('status')).pauseOfAll).toMatchObject({
    note: expect.stringContaining('backup'),
  });
  expect(
    (await restored.configure({ database: 'sqlite:typo.db' }).cli('db', 'backup', `${file}2`)).code,
  ).toBe(2);
});

test('an order that a later import lists as finished is neither charged nor refunded against that', async () => {
  const world = await World.start();
  await world.cliJson('pause', '--supplier', 'own');
  for (const serial of [1, 2]) await world.place(orderNumber(serial));
  await world.cli('orders', 'import', oldOrders(world, row(1, 'PDD6'), row(2, 'PDD5')));
  await world.cliJson('resume', '--all');
  await world.untilAll(2, { parkedReason: expect.stringContaining('an imported file lists it') });
  const act = async (...args) => (await world.cli('orders', ...args, '--note', 'n')).stdout;

  await world.runJob({ includeParked: true });
  expect(await act('repush', 'N1', 'N2')).toContain('0 re-pushed, 2 refused');
  expect(await act('cancel', 'N1', 'N2')).toMatch(/N2 +cancelled\n.*N1 +refused: .*lists it as succeeded/);
  expect(world.suppliers.own.calls).toEqual([]);

  await act('resolve', 'N1', '--as', 'not-charged', '--force');
  await world.expectCleanLedger({ succeeded: 1, failed: 1 });
});

test('a copy that fails at its last write to the source can be made again with no person', async () => {
  const world = await World.start();
  await world.cliJson('pause', '--supplier', 'own');
  await world.place(orderNumber(1));
  await world.stop();
  const source = new Sqlite(pathOf(world.settings.database));
  source.exec(
    "create trigger refuse before update of stop on budan_database begin select raise(abort, 'no'); end",
  );
  const copy = async () => world.cli('db', 'copy', '--to', await newSqliteDatabase());

  expect((await copy()).stderr).toContain('The source is as it was');
  source.exec('drop trigger refuse').close();

  expect(await copy()).toMatchObject({ code: 0 });
});
