import { open, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { stringify } from 'csv-stringify/sync';
import { withSmallHeap } from '../../lib/heap.js';
import { InputError } from '../../lib/reasons/errors.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { writeWorkbook, type Cell } from './xlsx-writer.js';

export const SHEET_FORMATS = ['csv', 'xlsx'] as const;
export type SheetFormat = (typeof SHEET_FORMATS)[number];

const MAX_WORKBOOK_ROWS = 100_000;
const TOO_MANY_ROWS: Reason = { code: 'workbook-too-long', rows: MAX_WORKBOOK_ROWS };
const RUNS_AS_FORMULA = /^\s*[=+@＝＋－＠-]/;
/** Excel would round it, drop its zeros, or take it for a date. */
const TAKEN_FOR_NUMBER = /^[\d.,/e -]+$/i;

export type SheetColumn<Item> = [header: string, cell: (item: Item) => Cell | undefined];

export interface Table<Item> {
  columns: SheetColumn<Item>[];
  pages: AsyncIterable<Item[]> | Iterable<Item[]>;
  /** Tells without reading the pages. */
  hasMoreThan?: (rows: number) => Promise<boolean>;
}

/** To a new, private file. Resolves to the number of rows; after an error there is no file. */
export async function writeSheet<Item>(
  path: string,
  format: SheetFormat,
  { columns, pages, hasMoreThan }: Table<Item>,
): Promise<number> {
  const file = await open(path, 'wx', 0o600).catch((error: unknown) => {
    const { code } = error as NodeJS.ErrnoException;
    throw new InputError(
      code === 'EEXIST'
        ? `${path} already exists, and was left as it is`
        : `${path} cannot be written: ${code === 'ENOENT' ? 'there is no such folder' : String(code)}`,
    );
  });
  let count = 0;
  async function* rows(): AsyncIterable<Cell[][]> {
    yield [columns.map(([header]) => header)];
    for await (const items of pages) {
      count += items.length;
      // Not every table can tell beforehand, and one may have grown since.
      if (format === 'xlsx' && count > MAX_WORKBOOK_ROWS) throw new InputError(TOO_MANY_ROWS);
      yield items.map((item) => columns.map(([, cell]) => cell(item) ?? null));
    }
  }

  try {
    if (format === 'xlsx' && (await hasMoreThan?.(MAX_WORKBOOK_ROWS))) throw new InputError(TOO_MANY_ROWS);
    const output = file.createWriteStream();
    await withSmallHeap(() =>
      format === 'xlsx' ? writeWorkbook(output, columns.length, rows()) : pipeline(csvOf(rows()), output),
    );
    return count;
  } catch (error) {
    await rm(path);
    throw error;
  } finally {
    await file.close();
  }
}

export function formatOfFile(path: string): SheetFormat {
  const format = SHEET_FORMATS.find((ending) => path.toLowerCase().endsWith(`.${ending}`));
  if (!format) throw new InputError(`${path} must end in .csv or .xlsx`);
  return format;
}

async function* csvOf(pages: AsyncIterable<Cell[][]>): AsyncIterable<string> {
  // Without the mark, Excel reads Chinese as garbage.
  yield '\uFEFF';
  for await (const rows of pages)
    yield stringify(
      rows.map((row) => row.map(guarded)),
      { record_delimiter: 'windows', quoted_match: /[\t\r\n;]/ },
    );
}

/** A CSV cell has no type. A tab after it keeps it text, and an apostrophe before it keeps it from running. */
function guarded(cell: Cell): Cell {
  if (typeof cell !== 'string') return cell;
  return RUNS_AS_FORMULA.test(cell) ? `'${cell}` : TAKEN_FOR_NUMBER.test(cell) ? `${cell}\t` : cell;
}
