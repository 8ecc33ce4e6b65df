import { isAscii } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { analyse } from 'chardet';
import { CsvError, parse, type Options } from 'csv-parse';
import { parse as parseText } from 'csv-parse/sync';
import { InputError } from '../../lib/errors.js';

const HEAD_BYTES = 64 * 1024;
/** Small enough that parsing one does not hold up an acknowledgement. */
const CHUNK_BYTES = 32 * 1024;
const ENCODINGS = ['UTF-8', 'UTF-16LE', 'UTF-16BE', 'GB18030'];
const PARSING: Options = {
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  max_record_size: HEAD_BYTES,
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
    private readonly encoding: string | undefined,
    private readonly head: string,
  ) {}

  static async open(path: string): Promise<CsvFile> {
    const head = await readHead(path);
    const encoding = analyse(await firstBeyondAscii(path)).find(({ name }) => ENCODINGS.includes(name))?.name;
    return new CsvFile(path, (await stat(path)).size, encoding, new TextDecoder(encoding).decode(head));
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
      if (error instanceof CsvError)
        throw new InputError(
          `line ${String(error.lines)}: a quote is never closed, or the line is longer than 64 KiB`,
        );
      if ((error as NodeJS.ErrnoException).code !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
      throw new InputError(
        `line ${number} or a later one is not ${decoder.encoding.toUpperCase()} text; the file is damaged, cut off, or in another encoding; save it as UTF-8`,
      );
    }
  }
}

function lineBreaksIn(cell: string): number {
  return cell.includes('\n') ? cell.split('\n').length - 1 : 0;
}

/** Nothing before it can tell one encoding from another. */
async function firstBeyondAscii(path: string): Promise<Buffer> {
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>)
    if (!isAscii(chunk)) return chunk;
  return Buffer.alloc(0);
}

export async function readHead(path: string): Promise<Buffer> {
  const file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES)).finally(() => file.close());
  return buffer.subarray(0, bytesRead);
}
