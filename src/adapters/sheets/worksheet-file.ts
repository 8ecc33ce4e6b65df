// A worksheet is handed from the thread that unpacks it as a CSV file, whose first column is the row's number.
// The others are in the order in which they were first used, since that is known before the last row is read.
import { appendFileSync } from 'node:fs';
import { stringify } from 'csv-stringify/sync';
import { CsvFile, type Line, type TableFile } from './csv-file.js';
import type { SparseRow } from './xlsx-reader.js';

/** What even an empty cell counts for, since each is parsed. */
const CELL_SIZE = 4;
const WRITE_SIZE = 32 * 1024;

export interface UnpackedSheet {
  path: string;
  /** Where the file has each of the sheet's columns, from left to right. Empty columns are left out. */
  places: number[];
}

export class WorksheetFile implements TableFile {
  readonly delimiters = [','];

  private constructor(
    private readonly file: CsvFile,
    private readonly places: number[],
  ) {}

  static async open({ path, places }: UnpackedSheet): Promise<WorksheetFile> {
    return new WorksheetFile(await CsvFile.open(path), places);
  }

  get shareRead(): number {
    return this.file.shareRead;
  }

  firstRows(delimiter: string): string[][] {
    return this.file.firstRows(delimiter).map((cells) => this.inOrder(cells));
  }

  async *lines(delimiter: string): AsyncIterable<Line[]> {
    for await (const page of this.file.lines(delimiter))
      yield page.map(({ cells }) => ({ number: Number(cells[0]), cells: this.inOrder(cells) }));
  }

  private inOrder(cells: string[]): string[] {
    return this.places.map((place) => cells[place] ?? '');
  }
}

export class WorksheetWriter {
  private readonly placesByColumn = new Map<number, number>();
  private rowCount = 0;
  private textSize = 0;
  private unwritten = '\uFEFF';

  /** `checkSize` is told what the size will be, before each row is written. */
  constructor(
    private readonly path: string,
    private readonly checkSize: (size: number) => void,
  ) {}

  /** Of the table so far; in characters, near enough. */
  get size(): number {
    return this.textSize + this.rowCount * this.placesByColumn.size * CELL_SIZE;
  }

  write({ number, cells }: SparseRow): void {
    const places = this.placesByColumn;
    this.rowCount++;
    for (const { column, text } of cells) {
      if (!places.has(column)) places.set(column, places.size + 1);
      this.textSize += text.length;
    }
    this.checkSize(this.size);

    const texts = [String(number), ...new Array<string>(places.size).fill('')];
    for (const { column, text } of cells) texts[places.get(column) ?? 0] = text;
    this.unwritten += stringify([texts]);
    if (this.unwritten.length >= WRITE_SIZE) this.flush();
  }

  end(): UnpackedSheet {
    this.flush();
    const places = [...this.placesByColumn].sort(([a], [b]) => a - b).map(([, place]) => place);
    return { path: this.path, places };
  }

  private flush(): void {
    appendFileSync(this.path, this.unwritten);
    this.unwritten = '';
  }
}
