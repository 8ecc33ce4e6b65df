// A workbook is read and written whole, which on the main thread would hold up acknowledgements.
import { join } from 'node:path';
import writeExcelFile from 'write-excel-file/node';
import { sizeOfWorksheet, writeWorksheet } from './worksheet-file.js';
import type { Cell } from './write-sheet.js';
import { MAX_UNPACKED_BYTES, UNPACKS_TOO_LARGE } from './xlsx-archive.js';
import { readWorkbook } from './xlsx-reader.js';

const COLUMN_WIDTH = 22;

export async function unpack({ path, folder }: { path: string; folder: string }): Promise<string[]> {
  const sheets = await readWorkbook(path);
  // A small workbook can still be a large table, since cells share their texts and skip the empty ones.
  if (sheets.reduce((size, rows) => size + sizeOfWorksheet(rows), 0) > MAX_UNPACKED_BYTES)
    throw new Error(UNPACKS_TOO_LARGE);
  return sheets.map((rows, index) => {
    const file = join(folder, `${index}.csv`);
    writeWorksheet(file, rows);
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
