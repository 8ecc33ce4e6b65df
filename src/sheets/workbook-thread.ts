// A workbook is read and written whole, which on the main thread would hold up acknowledgements.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import dayjs from 'dayjs';
import utc from 'dayjs/plugin/utc.js';
import readExcelFile from 'read-excel-file/node';
import writeExcelFile from 'write-excel-file/node';
import type { Cell } from './write-sheet.js';

dayjs.extend(utc);

/** A spreadsheet keeps no more digits of a number than this. */
const LARGEST_EXACT = 1e15;
const COLUMN_WIDTH = 22;

/** Writes each sheet as a CSV file, so that every table is then read in one way. */
export async function unpack({ path, folder }: { path: string; folder: string }): Promise<string[]> {
  return (await readExcelFile(path, { trim: false })).map(({ data }, index) => {
    const file = join(folder, `${index}.csv`);
    writeFileSync(
      file,
      stringify(
        data.map((row) => row.map(textOf)),
        { bom: true },
      ),
    );
    return file;
  });
}

export async function pack({ path, rowsJson }: { path: string; rowsJson: string[] }): Promise<void> {
  const rows = rowsJson.flatMap((page) => JSON.parse(page) as Cell[][]);
  // A cell that is given as text is stored as text, whatever it begins with.
  const cells = rows.map((row) =>
    row.map((cell) => (typeof cell === 'string' ? { value: cell, type: String, format: '@' } : cell)),
  );
  await writeExcelFile(cells, {
    columns: rows[0]?.map(() => ({ width: COLUMN_WIDTH })),
    stickyRowsCount: 1,
  }).toFile(path);
}

function textOf(cell: unknown): string {
  // A workbook's times have no zone, and are handed over as if in UTC, a hair off the whole second.
  if (cell instanceof Date) return dayjs.utc(Math.round(+cell / 1000) * 1000).format('YYYY-MM-DD HH:mm:ss');
  if (typeof cell === 'number')
    return Math.abs(cell) >= LARGEST_EXACT
      ? cell.toExponential(5).toUpperCase()
      : String(Number(cell.toPrecision(15)));
  return typeof cell === 'string' || typeof cell === 'boolean' ? String(cell) : '';
}
