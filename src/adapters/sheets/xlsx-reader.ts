// Keeps only the cells that hold something. Libraries fill in the grid, which for one far cell takes gigabytes.
import { posix } from 'node:path';
import type { SharedTexts } from './shared-texts.js';
import { XlsxArchive, type Attributes } from './xlsx-archive.js';
import { numberFormat, plainNumber, wallClock, type DateSystem, type NumberFormat } from './xlsx-numbers.js';

export interface SparseRow {
  /** From 1, as are the columns. */
  number: number;
  cells: { column: number; text: string }[];
}

interface Relation {
  id: string;
  type: string;
  part: string;
}

/** What cells refer to by index. */
interface Shared {
  /** Still escaped, since an escape may stand for half of a character. */
  strings: SharedTexts;
  formats: NumberFormat[];
}

/** Reads one worksheet, and keeps none of its rows. */
type ReadRows = (onRow: (row: SparseRow) => void) => Promise<void>;

/** `texts` is empty, and is filled with the workbook's. */
export function readWorkbook(
  path: string,
  texts: SharedTexts,
  onSheet: (readRows: ReadRows) => Promise<void>,
): Promise<void> {
  return XlsxArchive.with(path, async (archive) => {
    const { sheetIds, dateSystem } = await readContents(archive);
    const relations = await readRelations(archive);
    const partOf = (type: string): string =>
      relations.find((relation) => relation.type === type)?.part ?? `xl/${type}.xml`;
    const [strings, styles] = [partOf('sharedStrings'), partOf('styles')];
    const sheets = relations
      .filter(({ id, type }) => type === 'worksheet' && sheetIds.has(id))
      .map(({ part }) => part);
    archive.expect([strings, styles, ...sheets]);

    if (archive.has(strings)) await readStrings(archive, strings, texts);
    const shared: Shared = {
      strings: texts,
      formats: archive.has(styles) ? await readFormats(archive, styles, dateSystem) : [],
    };
    for (const part of sheets) await onSheet((onRow) => readRows(archive, part, shared, onRow));
  });
}

async function readContents(
  archive: XlsxArchive,
): Promise<{ sheetIds: Set<string | undefined>; dateSystem: DateSystem }> {
  const sheetIds = new Set<string | undefined>();
  let dateSystem: DateSystem = 1900;
  await archive.read('xl/workbook.xml', {
    open(name, attributes) {
      // Excel writes 1, and LibreOffice true.
      if (name === 'workbookPr' && /^(1|true)$/i.test(attributes.date1904 ?? '')) dateSystem = 1904;
      if (name === 'sheet')
        sheetIds.add(Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1]);
    },
  });
  return { sheetIds, dateSystem };
}

async function readRelations(archive: XlsxArchive): Promise<Relation[]> {
  const relations: Relation[] = [];
  await archive.read('xl/_rels/workbook.xml.rels', {
    open(name, { Id: id = '', Type: type = '', Target: target = '' }) {
      if (name === 'Relationship')
        relations.push({ id, type: posix.basename(type), part: posix.resolve('/xl', target).slice(1) });
    },
  });
  return relations;
}

async function readStrings(archive: XlsxArchive, part: string, strings: SharedTexts): Promise<void> {
  let written = '';
  await archive.read(part, {
    text(text, name, parent) {
      if (isShownText(name, parent)) written += text;
    },
    close(name) {
      if (name !== 'si') return;
      strings.push(written);
      written = '';
    },
  });
}

async function readFormats(
  archive: XlsxArchive,
  part: string,
  dateSystem: DateSystem,
): Promise<NumberFormat[]> {
  const codes = new Map<number, string | undefined>();
  const ids: number[] = [];
  await archive.read(part, {
    open(_name, { numFmtId = '0', formatCode }, parent) {
      if (parent === 'numFmts') codes.set(Number(numFmtId), formatCode);
      if (parent === 'cellXfs') ids.push(Number(numFmtId));
    },
  });
  return ids.map((id) => numberFormat(id, codes.get(id), dateSystem));
}

/** A row or a cell that has no address follows the one before it. */
async function readRows(
  archive: XlsxArchive,
  part: string,
  shared: Shared,
  onRow: (row: SparseRow) => void,
): Promise<void> {
  let row: SparseRow = { number: 0, cells: [] };
  let cell = { column: 0, attributes: {} as Attributes, written: '' };
  await archive.read(part, {
    open(name, attributes) {
      if (name === 'row') {
        row = { number: Number(attributes.r) || row.number + 1, cells: [] };
        cell.column = 0;
      }
      if (name === 'c') cell = { column: columnOf(attributes.r) || cell.column + 1, attributes, written: '' };
    },
    text(text, name, parent) {
      if (name === 'v' || isShownText(name, parent)) cell.written += text;
    },
    close(name) {
      if (name === 'row' && row.cells.length > 0) onRow(row);
      if (name !== 'c' || cell.written === '') return;
      const text = textOf(cell.written, cell.attributes, shared);
      if (text === undefined) throw new Error(`cell ${cell.column} of row ${row.number} is damaged`);
      if (text.trim() !== '') row.cells.push({ column: cell.column, text });
    },
  });
}

function textOf(
  written: string,
  { t: type = 'n', s: style }: Attributes,
  shared: Shared,
): string | undefined {
  const value = Number(written);
  switch (type) {
    case 'n':
      return Number.isFinite(value) ? (shared.formats[Number(style)] ?? plainNumber)(value) : undefined;
    case 's': {
      const text = shared.strings.get(value);
      return text && unescaped(text);
    }
    case 'd':
      return wallClock(written);
    case 'b':
      return String(value === 1);
    default:
      return unescaped(written);
  }
}

function columnOf(address = ''): number {
  const [letters = ''] = /^[A-Z]*/.exec(address.toUpperCase()) ?? [];
  return Array.from(letters).reduce((column, letter) => column * 26 + parseInt(letter, 36) - 9, 0);
}

/** `rPh` holds a phonetic reading, which the cell does not show. */
function isShownText(name: string | undefined, parent: string | undefined): boolean {
  return name === 't' && parent !== 'rPh';
}

function unescaped(text: string): string {
  return text.replace(/_x([\dA-Fa-f]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}
