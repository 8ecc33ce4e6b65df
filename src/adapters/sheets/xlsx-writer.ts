// Writes each page as it comes. Libraries hold the whole sheet, which for the largest takes most of a gigabyte.
import { Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import { FIXED_PARTS, sheetEnds, SHEET_PART, STRINGS_PART, stringsPart, TEXT_STYLE } from './xlsx-parts.js';

/** Enough for the texts that repeat, such as statuses and products. Later ones are written in their cells. */
const MAX_SHARED_TEXTS = 10_000;
/** XML forbids or discourages them. */
const UNWRITABLE = /[^\P{Cc}\t\n\r\x85]|\p{Cs}|\p{Noncharacter_Code_Point}/gu;
const ENTITIES: Partial<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '\r': '&#13;' };

export type Cell = string | number | null;

/** The first row is the header. */
export async function writeWorkbook(
  file: Writable,
  columnCount: number,
  pages: AsyncIterable<Cell[][]>,
): Promise<void> {
  const sheet = new SheetXml(columnCount);
  const zip = new ZipFile();
  const fail = (error: Error): void => void file.destroy(error);
  zip.on('error', fail);
  // yazl does not listen for an error of its source.
  const addStreamed = (name: string, xml: () => AsyncIterable<string> | Iterable<string>): void =>
    zip.addReadStreamLazy(name, (give) =>
      give(null, Readable.from(xml(), { objectMode: false }).on('error', fail)),
    );

  for (const [name, xml] of Object.entries(FIXED_PARTS)) addStreamed(name, () => [xml]);
  addStreamed(SHEET_PART, () => sheet.xmlOf(pages));
  addStreamed(STRINGS_PART, () => [stringsPart(sheet.sharedTexts().map(textXml))]);
  zip.end();
  await pipeline(zip.outputStream, file);
}

class SheetXml {
  private readonly columnNames: string[];
  private readonly sharedPlaces = new Map<string, number>();
  private rowNumber = 0;

  constructor(columnCount: number) {
    this.columnNames = Array.from({ length: columnCount }, (_, place) => columnName(place));
  }

  async *xmlOf(pages: AsyncIterable<Cell[][]>): AsyncIterable<string> {
    const [head, tail] = sheetEnds(this.columnNames.length);
    yield head;
    for await (const rows of pages) yield rows.map((cells) => this.rowXml(cells)).join('');
    yield tail;
  }

  sharedTexts(): string[] {
    return [...this.sharedPlaces.keys()];
  }

  private rowXml(cells: Cell[]): string {
    const number = ++this.rowNumber;
    const xml = this.columnNames.map((name, place) => this.cellXml(`${name}${number}`, cells[place] ?? ''));
    return `<row r="${number}">${xml.join('')}</row>`;
  }

  /** A cell that is given as text is stored as text, whatever it begins with. */
  private cellXml(address: string, cell: string | number): string {
    if (cell === '') return '';
    if (typeof cell === 'number') return `<c r="${address}"><v>${cell}</v></c>`;
    const { sharedPlaces } = this;
    if (!sharedPlaces.has(cell) && sharedPlaces.size < MAX_SHARED_TEXTS)
      sharedPlaces.set(cell, sharedPlaces.size);
    const place = sharedPlaces.get(cell);
    return place === undefined
      ? `<c r="${address}" s="${TEXT_STYLE}" t="inlineStr"><is>${textXml(cell)}</is></c>`
      : `<c r="${address}" s="${TEXT_STYLE}" t="s"><v>${place}</v></c>`;
  }
}

function textXml(text: string): string {
  const escaped = text
    .replace(UNWRITABLE, '')
    .replace(/[&<>\r]/g, (sign) => ENTITIES[sign] ?? sign)
    // A reader would take it for the code of a character.
    .replace(/_(?=x[\dA-Fa-f]{4}_)/g, '_x005F_');
  return /^\s|\s$/.test(escaped) ? `<t xml:space="preserve">${escaped}</t>` : `<t>${escaped}</t>`;
}

function columnName(place: number): string {
  return (place < 26 ? '' : columnName(Math.floor(place / 26) - 1)) + String.fromCharCode(65 + (place % 26));
}
