import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { api, parkOrders } from '../support/admin.ts';
import { pinduoduoBill, pinduoduoBillText } from '../support/bills.js';
import { describeEachDatabase, newSqliteDatabase } from '../support/databases.ts';
import { openDiscrepancies, openKinds, startOn, TODAY, upload, YESTERDAY } from '../support/statements.ts';
import { eventually, times } from '../support/waiting.ts';
import { orderNumber } from '../support/world.ts';

const [INCOME, COUPON, REFUND, FEE] = [
  '0010002|订单收入',
  '0010005|优惠券结算',
  '0020002|订单退款',
  '0030002|技术服务费',
];
const SHOP = { platform: 'shop' };

const billOf = (...rows) => ['订单号,类型,金额', ...rows].join('\n');
const followUp = (world) => world.service.app.services.reconciler.followUp();
const findings = (differences) =>
  differences.map(({ outOrderId, kind, amountFen }) => `${outOrderId} ${kind} ${amountFen}`).sort();

describeEachDatabase("reconciling a platform's bill", (newDatabase) => {
  const start = (settings) => startOn(newDatabase, settings);

  test("Pinduoduo's shows each kind of difference, with its fees apart, and a later bill clears one", async () => {
    const world = await start({ platforms: { pdd: { statement: { holdDays: 0 } } } });
    for (const order of times(5, (index) => orderNumber(index)))
      await world.place(order, world.platforms.pdd);
    await world.expectCleanLedger();
    world.suppliers.own.script = () => 'bad-account';
    for (const serial of [5, 6]) await world.place(orderNumber(serial), world.platforms.pdd);
    await world.expectCleanLedger();
    const file = join(world.folder, 'bill.csv');
    writeFileSync(
      file,
      pinduoduoBill([
        ...[
          ['N0', INCOME, 1500],
          ['N0', FEE, -9],
          ['N1', INCOME, 1300],
          ['N1', COUPON, 200],
        ],
        ...[
          ['N3', INCOME, 1460],
          ['N4', INCOME, 1500],
          ['N4', REFUND, -1500],
          ['N4', FEE, -9],
          ['N4', FEE, 9],
        ],
        ...[
          ['N5', INCOME, 1500],
          ['N6', INCOME, 1500],
          ['N6', REFUND, -1500],
          ['OTHER', INCOME, 700],
        ],
        ...[
          ['-', '0080001|提现', -5000],
          ['N0', '0040004|售后补偿', -300],
          ['N0', '0990001|新项目', -11],
        ],
      ]),
    );

    const { code, stdout } = await world.cli(
      'reconcile',
      '--platform',
      'pdd',
      '--date',
      TODAY,
      file,
      '--json',
    );

    const report = JSON.parse(stdout);
    expect([code, findings(report.differences)]).toEqual([
      3,
      [
        'N2 not-paid -1500',
        'N3 amount-mismatch -40',
        'N4 refunded-after-charge -1500',
        'N5 paid-but-failed 1500',
        'OTHER missing-locally 700',
      ],
    ]);
    expect(report).toMatchObject({
      matched: 3,
      totals: { chargedFen: 9660, refundedFen: 3000, feeFen: -9, otherFen: -5311 },
      unknownTypes: [{ type: '0990001|新项目', rows: 1, amountFen: -11 }],
    });
    await upload(
      world,
      pinduoduoBillText([
        ['N2', INCOME, 1500],
        ['N5', REFUND, -1500],
      ]),
      { platform: 'pdd', date: YESTERDAY },
    );
    expect(await openKinds(world)).toEqual(['amount-mismatch', 'missing-locally', 'refunded-after-charge']);
  });

  test('a payment for an unfinished order is held until it ends, and a refund of one is shown at once', async () => {
    const world = await start();
    await parkOrders(world, [1, 2, 3], 'supplier');
    const report = await upload(world, billOf('N1,收入,15', 'N2,收入,15', 'N3,收入,15', 'N3,退款,15'), SHOP);
    expect(report).toMatchObject({
      held: 2,
      differences: [{ messageCode: { code: 'refunded-while-open' } }],
    });

    await world.cliJson('orders', 'resolve', 'N1', '--as', 'charged', '--note', 'x');
    await world.cliJson('orders', 'resolve', 'N2', 'N3', '--as', 'failed', '--note', 'x');
    await followUp(world);

    expect(findings(await openDiscrepancies(world))).toEqual(['N2 paid-but-failed 1500']);
    expect((await api(world, 'statements')).body).toMatchObject([{ platform: 'shop', held: 0 }]);
  });

  test('a reversed order is paid for if it was charged again, and refunded if that was its remedy', async () => {
    const world = await start({ platforms: { shop: { statement: { holdDays: 0 } } } });
    for (const order of times(4, (index) => orderNumber(index, 'phone'))) await world.place(order);
    await world.expectCleanLedger();
    for (const booking of world.suppliers.juhe.bookings.values()) booking.outcome = 'failed';
    await world.cliJson('orders', 'reverse', 'N0', 'N1', 'N2', 'N3', '--note', 'x');
    await world.cliJson('orders', 'charge-again', 'N0', '--note', 'x');
    await world.cliJson('orders', 'refund', 'N1', 'N2', '--note', 'x');
    await eventually(async () =>
      expect(await world.orders({ statuses: ['CHARGED_NOTIFIED'] })).toHaveLength(5),
    );

    const report = await upload(
      world,
      billOf(...times(4, (index) => `N${index},收入,49.80`), 'N1,退款,49.80'),
      SHOP,
    );

    expect([report.matched, report.held, findings(report.differences)]).toEqual([
      2,
      1,
      ['N2 paid-but-failed 4980'],
    ]);
  });

  test('a supplier and a platform of one name, and one number at two platforms, are kept apart', async () => {
    const world = await start({
      suppliers: { shop: { type: 'http', baseUrl: 'http://127.0.0.1:9', token: 'never-called' } },
    });
    await world.place(orderNumber(1));
    await world.expectCleanLedger();
    await upload(world, '订单号,金额,状态\nN1,15,成功', { supplier: 'shop' });
    await upload(world, pinduoduoBillText([['N1', INCOME, 1500]]), { platform: 'pdd' });

    expect(await upload(world, billOf('N1,收入,15'), SHOP)).toMatchObject({ matched: 1, replaces: [] });
    expect(await openKinds(world)).toEqual(['missing-locally', 'missing-locally']);
  });
});

test.each([
  ['signs alone', '订单号,金额\nA,15\nB,-4', [1500, 400, 0, 0]],
  [
    'types and no signs',
    billOf('A,收入,15', 'B,退款,4', 'A,佣金,0.30', '-,提现,9', '合计,,1.70'),
    [1500, 400, -30, -900],
  ],
  ['types and signs', billOf('A,收入,15', 'B,退款,-4', 'A,佣金,-0.30', 'B,佣金,0.10'), [1500, 400, -20, 0]],
  [
    'a column of expenses',
    '订单号,类型,收入,支出\nA,收入,15,\nB,退款,,4\nA,佣金,-,0.30',
    [1500, 400, -30, 0],
  ],
  ['a column of fees', '订单号,金额,手续费\nA,15,0.09\nB,-4,-0.02', [1500, 400, -7, 0]],
  ['a column of fees with a minus', '订单号,金额,手续费\nA,15,-0.09\nB,-4,0.02', [1500, 400, -7, 0]],
  ['amounts in fen', '订单号,金额(分)\nA,1500\n合计,1500', [1500, 0, 0, 0]],
])('a bill with %s is read', async (_, text, [chargedFen, refundedFen, feeFen, otherFen]) => {
  const world = await startOn(newSqliteDatabase);
  expect((await upload(world, text, SHOP)).totals).toEqual({ chargedFen, refundedFen, feeFen, otherFen });
});

test('a bill that is cut off, damaged or of another layout is refused whole', async () => {
  const world = await startOn(newSqliteDatabase);
  const whole = pinduoduoBillText([
    ['A', INCOME, 1500],
    ['B', INCOME, 1500],
    ['B', FEE, -9],
  ]);
  const refusalOf = async (text, platform = 'pdd') => (await upload(world, text, { platform })).detail;

  expect(await refusalOf(whole.replace(/^A.*\r\n/m, ''))).toMatch(
    /line \d+: the total says 30.00 \(2\), but .* 15.00 \(1\)/,
  );
  expect(await refusalOf(whole.replace('-0.09,', '-0.90,'))).toContain('the total says -0.09');
  expect(await refusalOf(whole.slice(0, whole.indexOf('#')))).toContain('cut off');
  expect(await refusalOf(billOf('A,收入,15', '共：3笔'), 'shop')).toContain('cut off');
  expect(await refusalOf(billOf('6.91234E+18,收入,15'), 'shop')).toContain('a spreadsheet');
  expect(await refusalOf('销售单,实收\nA,15', 'shop')).toContain('platforms.shop.statement.columns');
  expect((await api(world, 'statements')).body).toEqual([]);
});
