import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readSheet } from 'read-excel-file/node';
import { Sheet } from '#src/adapters/sheets/read-sheet.js';
import { writeSheet } from '#src/adapters/sheets/write-sheet.js';
import { loadConfig } from '#src/app/config/load.js';
import { discrepancyExport, orderExport } from '#src/services/books/record-exports.js';
import { raiseDiscrepancy } from '../support/admin.ts';
import { temporaryFolder } from '../support/cleanup.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { times } from '../support/waiting.ts';
import { World } from '../support/world.ts';

const TOO_MANY = 'a workbook takes at most 100000 rows';
const columns = [['value', (item) => item]];
const newPath = (format = 'xlsx') => join(temporaryFolder(), `out.${format}`);

test('another reader finds every cell, among the first texts and long after them', async () => {
  const awkward = (mark) => [
    `<${mark}> & "b"`,
    ` ${mark} `,
    `${mark}\n行😀`,
    `${mark}\r\n行`,
    `=${mark}`,
    `00${mark}`,
    0,
    -49.8,
  ];
  const values = [...awkward(1), ...times(11_000, (index) => `N${index}`), ...awkward(1), ...awkward(2)];
  const path = newPath();
  const wide = [...times(27, (place) => [`empty${place}`, () => null]), ...columns];

  await writeSheet(path, 'xlsx', { columns: wide, pages: [values.slice(0, 5), [], values.slice(5)] });

  expect((await readSheet(path, { trim: false })).map((cells) => cells[27])).toEqual(['value', ...values]);
});

test('what XML cannot hold is left out, and what looks like an escape comes back as it was', async () => {
  const path = newPath();
  await writeSheet(path, 'xlsx', { columns, pages: [['a\u0000\u001b\ud800\uffffb', 'A_x0041_x0042_']] });

  const layout = {
    headers: { value: ['value'] },
    required: ['value'],
    amounts: [],
    advice: { code: 'rename-column' },
  };
  const found = [];
  await Sheet.with({ path, name: 'file' }, layout, async (sheet) => {
    for await (const rows of sheet.pages()) for (const { values } of rows) found.push(values.value);
  });
  expect(found).toEqual(['ab', 'A_x0041_x0042_']);
});

test('a table that says it is too long is refused as a workbook unread, and still makes a CSV', async () => {
  let reads = 0;
  const table = {
    columns,
    pages: {
      *[Symbol.iterator]() {
        yield [++reads];
      },
    },
    hasMoreThan: async (rows) => rows <= 100_000,
  };
  const path = newPath();

  await expect(writeSheet(path, 'xlsx', table)).rejects.toThrow(TOO_MANY);

  expect([reads, existsSync(path)]).toEqual([0, false]);
  expect(await writeSheet(newPath('csv'), 'csv', table)).toBe(1);
});

test('a table that grows past the limit while it is written leaves no workbook', async () => {
  const [full, path] = [times(100_000, (index) => index), newPath()];
  expect(await writeSheet(newPath(), 'xlsx', { columns, pages: [full] })).toBe(100_000);
  await expect(writeSheet(path, 'xlsx', { columns, pages: [full, [1]] })).rejects.toThrow(TOO_MANY);
  expect(existsSync(path)).toBe(false);
});

test.each(['xlsx', 'csv'])('a read that fails halfway is reported, and leaves no %s', async (format) => {
  async function* pages() {
    yield ['first'];
    throw new Error('the database went away');
  }
  const path = newPath(format);
  await expect(writeSheet(path, format, { columns, pages: pages() })).rejects.toThrow('went away');
  expect(existsSync(path)).toBe(false);
});

describeEachDatabase('an export', (newDatabase) => {
  test('knows beforehand whether its filter finds more than so many rows', async () => {
    const world = await World.create({ database: await newDatabase() });
    const file = world.write('old.csv', 'outOrderId,status\nA,PDD6\nB,PDD6\nC,PDD5');
    await world.cliJson('orders', 'import', join(world.folder, file), '--platform', 'shop');
    for (const number of ['A', 'B', 'C']) await raiseDiscrepancy(world, number);
    await world.cliJson('discrepancies', 'close', 'd-A', '--note', 'seen');
    const context = { store: await world.store(), config: loadConfig(world.configFile) };

    for (const [table, rows] of [
      [await orderExport(context, {}, 'en'), 3],
      [await orderExport(context, { status: ['CHARGED_NOTIFIED'] }, 'en'), 2],
      [await discrepancyExport(context, { all: true }, 'en'), 3],
      [await discrepancyExport(context, {}, 'en'), 2],
    ])
      expect([await table.hasMoreThan(rows - 1), await table.hasMoreThan(rows)]).toEqual([true, false]);
  });
});
