import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { launch, MAIN } from '../support/processes.ts';
import { times } from '../support/waiting.ts';
import { World } from '../support/world.ts';
import { rawWorkbook, row, textCell, textRow } from './raw-workbook.ts';

const TABLE = [textRow(1, ['订单号', '状态']), textRow(2, ['N1', 'PDD6'])];
const IMPORTED = '"imported": 1';
const TOO_LARGE = 'unpacks to more than 64 MiB';
const MAX_PEAK_MIB = 300;
const REPORT_PEAK = `data:text/javascript,process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS))`;
/** A child's peak begins at the size of the process that forked it, which would be jest. */
const FROM_A_SHELL = ['-c', '"$@"; exit', 'sh', process.execPath, '--import', REPORT_PEAK];

const columnName = (place: number) =>
  (place < 26 ? '' : columnName(Math.floor(place / 26) - 1)) + String.fromCharCode(65 + (place % 26));

test.each([
  ['only cell is Z1048576', () => rawWorkbook([row(1_048_576, textCell('Z1048576', 'x'))]), 'no header has'],
  [
    'table has a blank in the last cell of the sheet',
    () =>
      rawWorkbook([...TABLE, row(1_048_576, textCell('XFD1048576', ' '))], { dimension: 'A1:XFD1048576' }),
    IMPORTED,
  ],
  [
    'last row is wrong',
    () =>
      rawWorkbook([
        ...TABLE,
        textRow(1_048_576, ['N2', 'what', '', '', '', '', '', ''], textCell('Z1048576', ' ')),
      ]),
    'line 1048576: the status must be one of',
  ],
  [
    'row number is past any sheet',
    () => rawWorkbook([...TABLE, textRow(2_000_000_000, ['N1', 'PDD6'])]),
    IMPORTED,
  ],
  [
    'rows each reach the last column',
    () =>
      rawWorkbook([
        textRow(1, ['订单号', '状态'], textCell('XFD1', '备注')),
        ...times(5000, (index) => textRow(index + 2, ['N1', 'PDD6'], textCell(`XFD${index + 2}`, 'x'))),
      ]),
    IMPORTED,
  ],
  [
    'cells lie on a diagonal',
    () =>
      rawWorkbook(
        times(16_384, (place) => row(place + 1, textCell(`${columnName(place)}${place + 1}`, 'x'))),
      ),
    TOO_LARGE,
  ],
  [
    'cells all share one long text',
    () =>
      rawWorkbook(
        times(20_000, (index) => row(index + 1, `<c r="A${index + 1}" t="s"><v>0</v></c>`)),
        { strings: [`<t>${'x'.repeat(32_000)}</t>`] },
      ),
    TOO_LARGE,
  ],
])('a small workbook whose %s takes little memory', async (_, workbook, outcome) => {
  const world = await World.create();
  const file = join(world.folder, 'old.xlsx');
  writeFileSync(file, workbook());
  const command = ['orders', 'import', file, '--platform', 'shop', '--json', '--config', world.configFile];

  const { stdout, stderr } = await launch('sh', [...FROM_A_SHELL, MAIN, ...command]).ended;

  const peaksKib = [...stderr.matchAll(/peak (\d+)/g)].map(([, kib]) => Number(kib));
  expect(peaksKib.at(-1) / 1024).toBeLessThan(MAX_PEAK_MIB);
  expect(stdout + stderr).toContain(outcome);
});

test('a workbook whose parts add up to too much is refused before any of them is parsed', async () => {
  const world = await World.create();
  const file = join(world.folder, 'old.xlsx');
  const half = ' '.repeat(2 ** 25);
  writeFileSync(file, rawWorkbook([...TABLE, half], { strings: [`</damaged>${half}`] }));

  expect(await world.cli('orders', 'import', file, '--platform', 'shop')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(TOO_LARGE),
  });
});
