import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readSheet } from 'read-excel-file/node';
import { TEST_PLATFORM } from '#src/domain/orders/test-order.js';
import { ADMIN_TOKEN, orderNumber, World } from '../support/world.ts';
import { CARD_SETTINGS } from '../support/card-stock.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { booksOf } from '../support/month.ts';

const MARCH = ['--since', '2026-03-01', '--until', '2026-03-31'];

async function exported(world, name, ...command) {
  const file = join(world.folder, name);
  await world.cliJson(...command.map((word) => (word === 'FILE' ? file : word)));
  return name.endsWith('.csv')
    ? readFileSync(file, 'utf8').slice(1).trimEnd().split('\r\n')
    : readSheet(file);
}

describeEachDatabase('the month', (newDatabase) => {
  test("the summary has totals, takes a statement's cost, and shows no unknown amount as zero", async () => {
    const world = await World.create({ database: await newDatabase() });
    const books = await booksOf(world);
    await books.orders(
      'A,2026-03-01 10:00,10,10.4,own',
      'B,2026-03-02 10:00,10,,own',
      'C,2026-03-03 10:00,10,,own',
    );
    await books.statedCost('A', 1);
    await books.statedCost('B', 990);
    await books.statement({ platform: 'shop', days: ['2026-03-01', '2026-03-02'], feeFen: -12, otherFen: 5 });
    await books.statement({ platform: 'shop', days: ['2026-03-03'], feeFen: -6 });
    await books.statement({ platform: 'shop', days: ['2026-03-04'], feeFen: -100, state: 'withdrawn' });
    await books.statement({ platform: 'shop', days: ['2026-03-31', '2026-04-01'], feeFen: -1000 });

    expect(await world.cliJson('summary', ...MARCH, '--totals')).toMatchObject({
      rows: [
        { costFen: 1040, marginFen: -40 },
        { costFen: 990, marginFen: 10 },
        { costFen: null, marginFen: null },
      ],
      total: { orders: 3, revenueFen: 3000, costFen: 2030, marginFen: -30, withoutMargin: 1 },
      fees: [{ platform: 'shop', billedDays: 3, feeFen: -18, otherFen: 5 }],
      notes: [
        { noteCode: { orders: 1 } },
        { note: expect.stringMatching(/2026-03-31 to 2026-04-01 lies partly/) },
      ],
    });
    expect((await world.cliJson('summary', ...MARCH))[2]).toMatchObject({ costFen: 0, withoutCost: 1 });
    expect((await world.cli('summary', ...MARCH)).stdout).toMatch(
      /-¥0\.40[^]*¥10\.00 +unknown +unknown[^]*Total .* ¥30\.00 +¥20\.30 +-¥0\.30[^]*fees -¥0\.18[^]*lies partly/,
    );

    const lines = await exported(world, 's.csv', 'summary', ...MARCH, '--output', 'FILE');
    expect(lines[0]).toMatch(
      /^period,platform,supplier,product,orders,succeeded,failed,unfinished,revenueYuan,costYuan,marginYuan,withoutMargin,/,
    );
    expect(lines[3]).toContain(',shop,own,vip,1,1,0,0,10,,,1,');
    expect(lines[4]).toContain('total 2026-03-01 to 2026-03-31,,,,3,3,0,0,30,20.3,-0.3,1,');
    expect(lines[5]).toMatch(/^fees 2026-03-01 to 2026-03-31,shop,+-0.18,0.05,3,$/);

    expect(await world.orders()).toMatchObject([
      { costFen: null, isCostStated: false },
      { costFen: 990, isCostStated: true },
      { costFen: 1040, isCostStated: false },
    ]);
  });

  test('each day says how far it is reconciled with each party, and what is unexplained', async () => {
    const world = await World.create({ database: await newDatabase(), ...CARD_SETTINGS });
    const books = await booksOf(world);
    const days = ['01 00:00:00', '02 23:59:59', '03 12:00', '04 12:00'];
    await books.orders(
      ...days.map((day, place) => `N${place},2026-03-${day},10,9,own`),
      'S,2026-03-01 12:00,10,9,shelf',
    );
    await books.statement({ supplier: 'own', days: ['2026-02-28', '2026-03-02'] });
    await books.statement({ supplier: 'own', days: ['2026-03-03'], held: 1 });
    await books.statement({ supplier: 'own', days: ['2026-03-04'], state: 'replaced' });
    await books.statement({ platform: 'shop', days: ['2026-03-01', '2026-03-04'] });
    const own = { supplier: 'own', platform: 'shop', at: '2026-03-02T23:59:59' };
    await books.discrepancies(
      ...[-40, 40, null].map((amountFen) => ({ ...own, amountFen })),
      { ...own, id: 'dealt-with', amountFen: -7000 },
      { ...own, kind: 'balance-shortfall', amountFen: -65 },
      { ...own, kind: 'balance-shortfall', amountFen: -500, at: '2026-03-04T00:00' },
      { platform: 'shop', kind: 'not-paid', amountFen: -1000, at: '2026-03-03T00:00' },
      { ...own, amountFen: -9000, at: '2026-04-01T00:00' },
    );
    await world.cliJson('discrepancies', 'close', 'dealt-with', '--note', 'refunded');

    const report = await world.cliJson('reconciled', ...MARCH);
    expect(report.days.map((cell) => Object.values(cell).join(' '))).toEqual([
      '2026-03-01 supplier own reconciled 1 0 0 0',
      '2026-03-01 platform shop reconciled 2 0 0 0',
      '2026-03-02 supplier own has-discrepancies 1 4 105 1',
      '2026-03-02 platform shop reconciled 1 0 0 0',
      '2026-03-03 supplier own awaiting 1 0 0 0',
      '2026-03-03 platform shop has-discrepancies 1 1 1000 0',
      '2026-03-04 supplier own not-reconciled 1 1 500 0',
      '2026-03-04 platform shop reconciled 1 0 0 0',
    ]);
    expect(report).toMatchObject({
      parties: [
        { name: 'own', days: 4, reconciledDays: 1, unexplainedFen: 605 },
        { name: 'shop', days: 4, reconciledDays: 3, unexplainedFen: 1000 },
      ],
      total: { days: 4, reconciledDays: 1, open: 6, unexplainedFen: 1605, withoutAmount: 1 },
    });
    expect(await world.cliJson('discrepancies', 'totals', ...MARCH)).toMatchObject({
      open: 6,
      unexplainedFen: 1605,
    });
    expect((await world.cli('reconciled', ...MARCH)).stdout).toMatch(
      /2026-03-04 +supplier own +not reconciled[^]*Total +all +1 of 4 days reconciled +6 +¥16\.05 +1/,
    );
    const sheet = await exported(
      world,
      'r.xlsx',
      'reconciled',
      ...MARCH,
      '--output',
      'FILE',
      '--language',
      'zh',
    );
    expect(sheet[3].slice(0, 8)).toEqual(['2026-03-02', '供应商', 'own', '有差异', 1, 4, 1.05, 1]);
    expect(sheet.at(-1)).toEqual([
      '合计 2026-03-01 至 2026-03-31',
      null,
      null,
      null,
      null,
      6,
      16.05,
      1,
      4,
      1,
    ]);
  });
});

test("a test order needs its supplier's statement, and no platform's", async () => {
  const world = await World.start();
  await world.cliJson(
    'check',
    '--supplier',
    'own',
    '--charge',
    '--product',
    'vip',
    '--account',
    '13800000000',
  );
  expect(await world.orders()).toMatchObject([{ platform: TEST_PLATFORM }]);
  expect((await world.cliJson('reconciled')).days).toMatchObject([{ name: 'own', state: 'not-reconciled' }]);
});

test('a Chinese export of orders is imported as the English one is, with the costs that statements gave', async () => {
  const world = await World.create({ language: 'zh' });
  const statuses = ['RECEIVED', 'CHARGING', 'CHARGED', 'FAILED', 'CHARGED_NOTIFIED', 'FAILED_NOTIFIED'];
  const rows = statuses.map(
    (status, place) => `${status},${status},vip,1380000000${place},2026-03-01 0${place}:00,15,own`,
  );
  world.write(
    'old.csv',
    ['outOrderId,status,product,account,receivedAt,priceYuan,supplier', ...rows].join('\n'),
  );
  await world.cliJson('orders', 'import', join(world.folder, 'old.csv'), '--platform', 'shop');
  await (await booksOf(world)).statedCost('CHARGED_NOTIFIED', 1450);
  const factsOf = async (source) =>
    (await source.orders()).map(
      ({ outOrderId, status, product, account, receivedAt, priceFen, costFen, supplier }) => [
        ...[outOrderId, status, product, account, receivedAt, priceFen, costFen, supplier],
      ],
    );

  const lines = await exported(world, 'zh.csv', 'orders', 'export', 'FILE', ...MARCH);
  expect(lines[0]).toMatch(/^平台,平台订单号,商品,充值账号,数量,状态,/);
  expect(lines[2]).toMatch(/,成功已通知,.*,15,14.5,.*,账单,2026-03-01 至 2026-03-31$/);
  await exported(world, 'zh.xlsx', 'orders', 'export', 'FILE');
  const [header] = await exported(world, 'en.csv', 'orders', 'export', 'FILE', '--language', 'en');
  expect(header).toMatch(/^platform,outOrderId,.*,retryCount,orderId,reversedAt,costFrom,period$/);

  for (const name of ['zh.csv', 'zh.xlsx', 'en.csv']) {
    const other = await World.create();
    await other.cliJson('orders', 'import', join(world.folder, name));
    expect(await factsOf(other)).toEqual(await factsOf(world));
  }
});

test("a download's name has its period, and its headers are English unless Chinese is asked for", async () => {
  const world = await World.start({ language: 'zh' });
  await world.place(orderNumber(1));
  const download = async (path) => {
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
    const response = await fetch(`${world.service.adminUrl}/api/${path}`, { headers });
    return [
      /"(.*)"/.exec(response.headers.get('content-disposition'))[1],
      (await response.text()).split(',')[0],
    ];
  };
  expect(await download('summary/export?until=2026-03-09')).toEqual([
    'summary-2026-03-01-to-2026-03-09.csv',
    'period',
  ]);
  expect(await download('discrepancies/export?until=2026-03-09&language=zh')).toEqual([
    'discrepancies-until-2026-03-09.csv',
    '编号',
  ]);
  expect(await download('orders/export?since=2026-03-01T08:30&until=2026-03-09')).toEqual([
    'orders-2026-03-01-083000-to-2026-03-09.csv',
    'platform',
  ]);
});
