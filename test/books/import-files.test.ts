import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { World } from '../support/world.ts';
import { numberCell, rawWorkbook, row, STYLE, textCell, textRow } from './raw-workbook.ts';

async function importFile(content, settings = {}) {
  const world = await World.create(settings);
  const file = join(world.folder, 'old');
  writeFileSync(file, Array.isArray(content) ? content.join('\n') : content);
  const ending = await world.cli('orders', 'import', file, '--platform', 'shop');
  const orders = (await world.orders()).sort((a, b) => a.outOrderId.localeCompare(b.outOrderId));
  return { ...ending, orders };
}

const refusal = (cause: string) => ({ code: 2, stderr: expect.stringContaining(cause), orders: [] });

test.each([
  ['1001.0,PDD6,vip,13800000001', 'line 3: the order number is 1001.0: a spreadsheet took it for a number'],
  ['1001,RECEIVED,vip,13800000001.0', 'line 3: account is 13800000001.0: a spreadsheet took it for a number'],
  ['1001,PDD6,50.0,13800000001', 'line 3: product is 50.0: a spreadsheet took it for a number'],
])('the row %s refuses its file, since a repeat would not be known', async (mangled, cause) => {
  expect(await importFile(['订单号,状态,商品,手机号', 'N1,PDD6,,', mangled])).toMatchObject(refusal(cause));
});

test('a product may really be called 50.00', async () => {
  const products = { '50.00': { suppliers: ['own'] } };
  const { orders } = await importFile(['订单号,状态,商品', 'N1,PDD6,50.00'], { products });
  expect(orders).toMatchObject([{ product: '50.00' }]);
});

test('long order numbers that all end in zeros have lost their digits, and one among others has not', async () => {
  const rounded = ['订单号,状态', 'N1,PDD6', '2603011234567890000,PDD6', '2603011234567910000,PDD6'];
  expect(await importFile(rounded)).toMatchObject(
    refusal(
      'line 3: the order number is 2603011234567890000, and every number of over 15 digits ends in zeros',
    ),
  );
  expect((await importFile([...rounded, '2603011234567890001,PDD6'])).orders).toHaveLength(4);
});

test("a workbook's order number keeps the leading zeros that its cell shows", async () => {
  const cells = [
    numberCell('A2', 1001, STYLE.sixDigits),
    textCell('B2', 'PDD6'),
    numberCell('C2', 49.8, STYLE.yuan),
  ];
  const { orders } = await importFile(
    rawWorkbook([textRow(1, ['订单号', '状态', '售价']), row(2, ...cells)]),
  );
  expect(orders).toMatchObject([{ outOrderId: '001001', priceFen: 4980 }]);
});

test.each([
  ['', 46_082],
  ['date1904="false"', 46_082],
  ['date1904="1"', 44_620],
  ['date1904="true"', 44_620],
])('a workbook with <workbookPr %s/> has its dates right', async (properties, day) => {
  const rows = [
    textRow(1, ['订单号', '状态', '下单时间']),
    textRow(2, ['N1', 'PDD6'], numberCell('C2', day + 1 / 3, STYLE.date)),
    textRow(3, ['N2', 'PDD6'], numberCell('C3', day + 1 / 3, STYLE.chineseDate)),
    textRow(4, ['N3', 'PDD6'], '<c r="C4" t="d"><v>2026-03-01T08:00:00Z</v></c>'),
  ];
  const { orders } = await importFile(rawWorkbook(rows, { properties }));
  expect(orders.map(({ receivedAt }) => receivedAt)).toEqual(Array(3).fill(Date.UTC(2026, 2, 1)));
});

test.each([
  [['订单号,状态,售价(分),成本（单位：分）', 'N1,PDD6,4980,4950']],
  [['订单号,状态,priceFen,cost (元)', 'N1,PDD6,4980,49.50']],
  [['金额单位：分', '订单号,状态,售价,成本', 'N1,PDD6,4980,4950']],
])('the amounts of %j are read in their unit', async (lines) => {
  expect((await importFile(lines)).orders).toMatchObject([{ priceFen: 4980, costFen: 4950 }]);
});

test('a count of three under two rows refuses the file', async () => {
  expect(await importFile(['订单号,状态', 'N1,PDD6', 'N2,PDD6', '共：3笔'])).toMatchObject(
    refusal('line 4: the total says 3 rows, but the file has 2'),
  );
});

test('an order whose remark speaks of totals is imported, whatever its number looks like', async () => {
  const lines = ['订单号,状态,备注', '1001.1,PDD6,金额:50', 'A/2,PDD6,共3笔', '成功共：1笔'];
  expect((await importFile(lines)).orders).toMatchObject([{ outOrderId: '1001.1' }, { outOrderId: 'A/2' }]);
});

test('among thousands of orders, a repeat is imported once and a contradiction is found', async () => {
  const world = await World.create();
  const rows = Array.from({ length: 3000 }, (_, index) => `单${index},PDD6`);
  const run = (...more) => {
    const file = world.write('many.csv', ['订单号,状态', ...rows, ...more].join('\n'));
    return world.cli('orders', 'import', join(world.folder, file), '--platform', 'shop', '--json');
  };

  expect((await run('单7,PDD5')).stderr).toContain('line 3002: order 单7 is FAILED_NOTIFIED here');
  const { stdout } = await run(...rows.toReversed(), 'LAST,PDD5', rows[0]);
  expect(JSON.parse(stdout)).toMatchObject({ imported: 3001, alreadyThere: 0 });
});

test.each([
  ['01/03/2026 08:00', '14/03/2026 20:00'],
  ['3/1/2026 8:00:00 AM', '3/14/2026 8:00:00 PM'],
  ['01.03.2026 08:00', '14.03.2026 20:00'],
  ['1 Mar 2026 08:00', '14-Mar-2026 20:00'],
  ['March 1, 2026 08:00', '2026/3/14 20:00'],
])('the date %s is read in the order that %s shows', async (first, second) => {
  const { orders } = await importFile(['订单号,状态,下单时间', `N1,PDD6,"${first}"`, `N2,PDD6,${second}`]);
  expect(orders.map(({ receivedAt }) => receivedAt)).toEqual([
    Date.UTC(2026, 2, 1),
    Date.UTC(2026, 2, 14, 12),
  ]);
});

test.each([
  ['02/03/2026', 'line 2: receivedAt is "01/03/2026"; it must have the year first'],
  ['14/03/2026\nN3,PDD6,03/14/2026', 'line 4: receivedAt is "03/14/2026"'],
])('dates whose order nothing shows, or that disagree, are refused: case %#', async (rest, cause) => {
  expect(await importFile(['订单号,状态,下单时间', 'N1,PDD6,01/03/2026', `N2,PDD6,${rest}`])).toMatchObject(
    refusal(cause),
  );
});

test("a database's NULL is no value, and so is never charged as an account", async () => {
  const header = '订单号,状态,商品,账号,售价,下单时间';
  expect((await importFile([header, 'N1,PDD6,vip,NULL,\\N,NULL'])).orders).toMatchObject([
    { account: '', priceFen: null },
  ]);
  expect(await importFile([header, 'N1,RECEIVED,vip,NULL,,'])).toMatchObject(
    refusal('needs its product, account'),
  );
});

test('a supplier is known in any letter case and width', async () => {
  const { orders } = await importFile(['订单号,状态,供应商', 'N1,ＰＤＤ６,Ｏｗｎ']);
  expect(orders).toMatchObject([{ supplier: 'own' }]);
});
