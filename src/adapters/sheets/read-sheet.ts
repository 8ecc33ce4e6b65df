import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withSmallHeap } from '../../lib/heap.js';
import { InputError, reasonOf } from '../../lib/reasons/errors.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { plainCell, wordKey, type Unit } from './cells.js';
import type { Line, TableFile } from './csv-file.js';
import { looksLikeId } from './ids.js';
import { refusalAt } from './refusals.js';
import { tableFilesOf } from './table-files.js';
import { keyWithoutUnit, unitOfHeader, unitOfTitle } from './units.js';

/** For each field, the headers that it may have, the likeliest first. */
export type Headers<Field extends string> = Record<Field, readonly string[]>;

export interface Layout<Field extends string> {
  headers: Headers<Field>;
  /** The first holds ids. */
  required: readonly NoInfer<Field>[];
  /** Their headers may name a unit. */
  amounts: readonly NoInfer<Field>[];
  /** What to do if the header is not found. */
  advice: Reason;
}

export interface Row<Field extends string> extends Line {
  /** Its cells in the table's columns, if it is below the header. */
  values: Partial<Record<Field, string>>;
  /** Of the amounts, where their header or a title names one. */
  units: Partial<Record<Field, Unit>>;
  /** Whether it has the required cells, and none past the header's last. */
  fits: boolean;
  /** It ends before the last of the table's columns. */
  isShort?: boolean;
  isBelowHeader: boolean;
}

interface Header<Field extends string> extends Pick<Row<Field>, 'cells' | 'units'> {
  places: [Field, number][];
  leastCells: number;
}

/** What has been read of the titles and the header. */
interface Heading<Field extends string> {
  titleUnit?: Unit;
  header?: Header<Field>;
}

/** A table in a CSV or xlsx file, packed or not, wherever its header is. */
export class Sheet<Field extends string> {
  private heading: Heading<Field> | undefined;

  private constructor(
    private readonly file: TableFile,
    private readonly delimiter: string,
    private readonly layout: Layout<Field>,
  ) {}

  /** An `InputError` from `use` says which file it is about. */
  static async with<Field extends string, Result>(
    { path, name }: { path: string; name: string },
    layout: Layout<Field>,
    use: (sheet: Sheet<Field>) => Promise<Result>,
  ): Promise<Result> {
    const folder = await mkdtemp(join(tmpdir(), 'budan-sheets-'));
    try {
      return await withSmallHeap(async () => use(Sheet.find(await tableFilesOf(path, folder), layout)));
    } catch (error) {
      throw error instanceof InputError
        ? new InputError({ code: 'in-file', name, cause: reasonOf(error) })
        : error;
    } finally {
      await rm(folder, { recursive: true });
    }
  }

  private static find<Field extends string>(files: TableFile[], layout: Layout<Field>): Sheet<Field> {
    const sheets: Sheet<Field>[] = [];
    let fewestMissing = layout.required;
    for (const file of files) {
      const delimiter = file.delimiters.find((candidate) =>
        file.firstRows(candidate).some((cells) => {
          const missing = missingFrom(placesIn(cells, layout), layout);
          if (missing.length < fewestMissing.length) fewestMissing = missing;
          return missing.length === 0;
        }),
      );
      if (delimiter !== undefined) sheets.push(new Sheet(file, delimiter, layout));
    }
    const [sheet, other] = sheets;
    if (other) throw new InputError({ code: 'several-tables' });
    if (sheet) return sheet;
    const columns = fewestMissing
      .map((field): Reason => ({
        code: 'column-example',
        field,
        headers: layout.headers[field].slice(0, 3).join(', '),
      }))
      .reduceRight((others, column) => ({ code: 'column-or', column, others }));
    const { advice, required } = layout;
    throw new InputError({
      code: 'no-header',
      columns,
      advice: fewestMissing === required ? { code: 'check-file-or', advice } : advice,
    });
  }

  /** From 0 to 1. */
  get shareRead(): number {
    return this.file.shareRead;
  }

  /**
   * Empty lines, and the header with any repeat of it, are left out. Each page must be read to its end before the next.
   * A row is made only when it is asked for, so that the first fault in the file is the one that is reported.
   */
  async *pages(): AsyncIterable<Iterable<Row<Field>>> {
    const heading: Heading<Field> = {};
    this.heading = heading;
    for await (const lines of this.file.lines(this.delimiter)) yield this.rowsOf(lines, heading);
  }

  /** The headers that belong to no field. Known once the pages have been read. */
  get ignoredColumns(): string[] {
    const { cells = [], places = [] } = this.heading?.header ?? {};
    return cells.filter((cell, place) => cell !== '' && !places.some(([, used]) => used === place));
  }

  private *rowsOf(lines: Line[], heading: Heading<Field>): Iterable<Row<Field>> {
    for (const { number, cells: written } of lines) {
      const line = { number, cells: written.map(plainCell) };
      if (line.cells.every((cell) => cell === '')) continue;
      const row = heading.header
        ? this.rowBelow(heading.header, line)
        : atLine(line, () => this.rowOfHeading(heading, line));
      if (row) yield row;
    }
  }

  private rowOfHeading(heading: Heading<Field>, { number, cells }: Line): Row<Field> | undefined {
    const places = placesIn(cells, this.layout);
    if (missingFrom(places, this.layout).length === 0) {
      heading.header = this.headerOf(cells, places, heading.titleUnit);
      return undefined;
    }
    heading.titleUnit = unitOfTitle(cells) ?? heading.titleUnit;
    return { number, cells, values: {}, units: {}, fits: false, isBelowHeader: false };
  }

  private rowBelow(header: Header<Field>, { number, cells }: Line): Row<Field> | undefined {
    const { cells: names, places, units, leastCells } = header;
    if (places.every(([, place]) => cells[place] === names[place])) return undefined;
    if (cells.some((cell, place) => cell.includes('\n') && this.holdsRows(cell, place, places, names.length)))
      throw refusalAt(number, { code: 'stray-quote' });
    const fits = cells.length >= leastCells && cells.slice(names.length).every((cell) => cell === '');
    const values: Partial<Record<Field, string>> = {};
    for (const [field, place] of places) values[field] = cells[place] ?? '';
    const isShort = places.some(([, place]) => place >= cells.length);
    return { number, cells, values, units, fits, isShort, isBelowHeader: true };
  }

  private headerOf(cells: string[], places: [Field, number][], titleUnit: Unit | undefined): Header<Field> {
    const { required, amounts } = this.layout;
    const keys = cells.map(wordKey);
    const units: Header<Field>['units'] = {};
    let leastCells = 0;
    for (const [field, place] of places) {
      const name = cells[place] ?? '';
      if (keys.lastIndexOf(wordKey(name)) !== place)
        throw new InputError({ code: 'repeated-column', header: name });
      if (amounts.includes(field)) units[field] = unitOfHeader(name) ?? titleUnit;
      if (required.includes(field)) leastCells = Math.max(leastCells, place + 1);
    }
    return { cells, places, units, leastCells };
  }

  /** As a cell does that begins with a stray quote, which a later one closes. */
  private holdsRows(cell: string, place: number, places: [Field, number][], columnCount: number): boolean {
    const { delimiter, layout } = this;
    const [, idPlace = 0] = places.find(([field]) => field === layout.required[0]) ?? [];
    const lines = (delimiter.repeat(place) + cell).split('\n').map((line) => line.split(delimiter));
    return (
      cell.split(delimiter).length >= columnCount &&
      lines.some(
        (cells) => cells.length >= layout.required.length && looksLikeId(plainCell(cells[idPlace] ?? '')),
      )
    );
  }
}

/** Runs `read`, and has an `InputError` from it name the line. */
export function atLine<Result>({ number }: Pick<Line, 'number'>, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof InputError ? refusalAt(number, reasonOf(error)) : error;
  }
}

function placesIn<Field extends string>(
  cells: string[],
  { headers, amounts }: Layout<Field>,
): [Field, number][] {
  const [keys, keysWithoutUnit] = [cells.map(wordKey), cells.map(keyWithoutUnit)];
  return (Object.keys(headers) as Field[]).flatMap((field): [Field, number][] => {
    const spellings = amounts.includes(field) ? [keys, keysWithoutUnit] : [keys];
    const place = headers[field]
      .flatMap((name) => spellings.map((spelt) => spelt.indexOf(wordKey(name))))
      .find((found) => found >= 0);
    return place === undefined ? [] : [[field, place]];
  });
}

function missingFrom<Field extends string>(places: [Field, number][], { required }: Layout<Field>): Field[] {
  return required.filter((field) => !places.some(([found]) => found === field));
}
