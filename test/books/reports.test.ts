import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readSheet } from 'read-excel-file/node';
import { spanOfDays } from '#src/lib/time/zoned-time.js';
import { describeEachDatabase } from '../support/databases.ts';
import { orderNumber, World } from '../support/world.ts';

test('exports keep long ids and Chinese, hold no formula, and can be imported elsewhere', async () => {
  const world = await World.start();
  const numbers = ['9007199254740993123', '=1+1', '订单,"一"', '-5'];
  for (const [index, outOrderId] of numbers.entries())
    await world.place({ ...orderNumber(index, 'phone'), outOrderId });
  await world.expectCleanLedger();
  const [csv, xlsx] = ['o.csv', 'o.xlsx'].map((name) => join(world.folder, name));
  for (const file of [csv, xlsx])
    expect(await world.cliJson('orders', 'export', file, '--status', 'PDD6')).toMatchObject({ rows: 4 });

  const text = readFileSync(csv, 'utf8');
  expect(text).toMatch(/^\uFEFFplatform,outOrderId,/);
  for (const cell of [',"9007199254740993123\t",', ",'=1+1,", ',"订单,""一""",', ",'-5,", ',49.8,49.5,'])
    expect(text).toContain(cell);
  expect(
    (await readSheet(xlsx))
      .slice(1)
      .map((row) => row[1])
      .sort(),
  ).toEqual(numbers.toSorted());
  expect(await world.cli('orders', 'export', csv)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('already exists'),
  });

  for (const file of [csv, xlsx]) {
    const other = await World.create();
    await other.cliJson('orders', 'import', file);
    expect(
      (await other.orders()).map(({ outOrderId, costFen }) => `${outOrderId} ${costFen}`).sort(),
    ).toEqual(numbers.map((number) => `${number} 4950`).sort());
  }
});

describeEachDatabase('the summary', (newDatabase) => {
  test('goes by days of the configured zone, and gives a margin only where price and cost are known', async () => {
    const world = await World.create({ database: await newDatabase() });
    const rows = [
      'A,PDD6,2026-03-07 23:59:58,10,9',
      'B,PDD6,2026-03-08 00:00:00,10,',
      'C,PDD6,2026-03-08 23:59:59,10,9.5',
      'D,PDD5,2026-03-08 12:00:00,10,',
      'E,PDD6,2026-04-01 00:00:00,10,9',
    ];
    const file = world.write(
      'old.csv',
      ['outOrderId,status,receivedAt,priceYuan,costYuan,supplier', ...rows.map((row) => `${row},own`)].join(
        '\n',
      ),
    );
    await world.cliJson('orders', 'import', join(world.folder, file), '--platform', 'shop');

    expect(await world.cliJson('summary', '--since', '2026-03-08', '--until', '2026-03-31')).toMatchObject([
      {
        period: '2026-03-08',
        supplier: 'own',
        orders: 2,
        succeeded: 2,
        revenueFen: 2000,
        costFen: 950,
        marginFen: 50,
        withoutMargin: 1,
      },
      { period: '2026-03-08', supplier: null, orders: 1, failed: 1, revenueFen: 0 },
    ]);
    const months = await world.cliJson(
      'summary',
      '--by',
      'month',
      '--since',
      '2026-03-01',
      '--until',
      '2026-04-30',
    );
    expect(months.map(({ period, marginFen }) => [period, marginFen])).toEqual([
      ['2026-03', 150],
      ['2026-03', 0],
      ['2026-04', 100],
    ]);
  });
});

test('a day on which the clocks change has its own length', () => {
  const { from, until } = spanOfDays('2026-03-08', '2026-03-08', 'America/New_York');
  expect([from, until + 1]).toEqual([Date.UTC(2026, 2, 8, 5), Date.UTC(2026, 2, 9, 4)]);
});
