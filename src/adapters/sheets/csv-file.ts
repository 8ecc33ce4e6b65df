import { createReadStream } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { CsvError, parse, type Options } from 'csv-parse';
import { parse as parseText } from 'csv-parse/sync';
import { encodingOf } from '../../lib/input/encoding.js';
import { InputError } from '../../lib/reasons/errors.js';
import { refusalAt } from './refusals.js';

/** The encoding and the header are found in it. Judging more would hold up an acknowledgement. */
const HEAD_BYTES = 128 * 1024;
const MAX_LINE_BYTES = 64 * 1024;
/** Small enough that parsing one does not hold up an acknowledgement. */
const CHUNK_BYTES = 32 * 1024;
/** As web systems export one under the name of an .xls. */
const MARKUP_TABLE = /^\s*(?:<|MIME-Version:).*<(?:\w+:)?(?:table|workbook|excelworkbook)\b/is;
const PARSING: Options = {
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  max_record_size: MAX_LINE_BYTES,
};

export interface Line {
  /** From 1. */
  number: number;
  cells: string[];
}

/** A CSV file or a worksheet. */
export interface TableFile {
  /** Those that it may have, the likeliest first. */
  readonly delimiters: string[];
  /** From 0 to 1. */
  readonly shareRead: number;
  /** The first rows as they would be with this delimiter. The last may be cut short. */
  firstRows(delimiter: string): string[][];
  /** A page at a time, since waiting for each line takes longer than parsing it. */
  lines(delimiter: string): AsyncIterable<Line[]>;
}

export class CsvFile implements TableFile {
  readonly delimiters = [',', '\t', ';', '|'];
  shareRead = 0;

  private constructor(
    private readonly path: string,
    private readonly sizeBytes: number,
    private readonly encoding: string,
    private readonly head: string,
  ) {}

  static async open(path: string): Promise<CsvFile> {
    const head = await readHead(path, HEAD_BYTES);
    const encoding = encodingOf(head);
    const text = new TextDecoder(encoding).decode(head.subarray(0, MAX_LINE_BYTES));
    if (MARKUP_TABLE.test(text)) throw new InputError({ code: 'markup-table' });
    return new CsvFile(path, (await stat(path)).size, encoding, text);
  }

  firstRows(delimiter: string): string[][] {
    return parseText(this.head, {
      ...PARSING,
      delimiter,
      skip_records_with_error: true,
      to: 200,
    });
  }

  async *lines(delimiter: string): AsyncIterable<Line[]> {
    const decoder = new TextDecoder(this.encoding, { fatal: true });
    const file = createReadStream(this.path, { highWaterMark: CHUNK_BYTES });
    async function* decode(chunks: AsyncIterable<Buffer>): AsyncIterable<string> {
      for await (const chunk of chunks) yield decoder.decode(chunk, { stream: true });
      yield decoder.decode();
    }
    const parser = pipeline(file, decode, parse({ ...PARSING, delimiter }), () => undefined);
    let number = 1;
    try {
      for await (const first of parser as AsyncIterable<string[]>) {
        const page: Line[] = [];
        for (let cells: string[] | null = first; cells; cells = parser.read() as string[] | null) {
          page.push({ number, cells });
          number += cells.reduce((lines, cell) => lines + lineBreaksIn(cell), 1);
        }
        this.shareRead = file.bytesRead / this.sizeBytes;
        yield page;
      }
    } catch (error) {
      if (error instanceof CsvError) throw refusalAt(Number(error.lines), { code: 'open-quote' });
      if ((error as NodeJS.ErrnoException).code !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
      throw new InputError({ code: 'not-text', line: number, encoding: decoder.encoding.toUpperCase() });
    }
  }
}

function lineBreaksIn(cell: string): number {
  return cell.includes('\n') ? cell.split('\n').length - 1 : 0;
}

export async function readHead(path: string, bytes: number): Promise<Buffer> {
  const file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(bytes)).finally(() => file.close());
  return buffer.subarray(0, bytesRead);
}
