// A worksheet is handed from the thread that unpacks it as a CSV file, whose first column is the row's number.
import { writeFileSync } from 'node:fs';
import { stringify } from 'csv-stringify/sync';
import { CsvFile, type Line, type TableFile } from './csv-file.js';
import type { SparseRow } from './xlsx-reader.js';

/** What even an empty cell counts for, since each is written and parsed. */
const CELL_SIZE = 4;

export class WorksheetFile implements TableFile {
  readonly delimiters = [','];

  private constructor(private readonly file: CsvFile) {}

  static async open(path: string): Promise<WorksheetFile> {
    return new WorksheetFile(await CsvFile.open(path));
  }

  get shareRead(): number {
    return this.file.shareRead;
  }

  firstRows(delimiter: string): string[][] {
    return this.file.firstRows(delimiter).map((cells) => cells.slice(1));
  }

  async *lines(delimiter: string): AsyncIterable<Line[]> {
    for await (const page of this.file.lines(delimiter))
      yield page.map(({ cells }) => ({ number: Number(cells[0]), cells: cells.slice(1) }));
  }
}

/** In characters, near enough. */
export function sizeOfWorksheet(rows: SparseRow[]): number {
  const rowSize = placesOfColumns(rows).size * CELL_SIZE;
  return rows.reduce(
    (size, { cells }) => cells.reduce((sum, { text }) => sum + text.length, size + rowSize),
    0,
  );
}

export function writeWorksheet(path: string, rows: SparseRow[]): void {
  const places = placesOfColumns(rows);
  const lines = rows.map(({ number, cells }) => {
    const texts = new Array<string>(places.size).fill('');
    for (const { column, text } of cells) texts[places.get(column) ?? 0] = text;
    return stringify([[number, ...texts]]);
  });
  writeFileSync(path, `\uFEFF${lines.join('')}`);
}

/** Empty columns are left out. */
function placesOfColumns(rows: SparseRow[]): Map<number, number> {
  const columns = new Set<number>();
  for (const { cells } of rows) for (const { column } of cells) columns.add(column);
  return new Map([...columns].sort((a, b) => a - b).map((column, place) => [column, place]));
}
