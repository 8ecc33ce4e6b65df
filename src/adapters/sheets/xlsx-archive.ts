import { SaxesParser } from 'saxes';
import { openPromise, type Entry, type ZipFile } from 'yauzl';

const MAX_UNPACKED_BYTES = 64 * 2 ** 20;

export type Attributes = Partial<Record<string, string>>;

/** Names come without their namespace prefix. */
export interface XmlListener {
  open?(name: string, attributes: Attributes, parent: string | undefined): void;
  text?(text: string, name: string | undefined, parent: string | undefined): void;
  close?(name: string): void;
}

/** The zip file of XML parts that a workbook is. */
export class XlsxArchive {
  private bytesRead = 0;

  private constructor(
    private readonly zip: ZipFile,
    private readonly entries: Map<string, Entry>,
  ) {}

  static async with<Result>(path: string, use: (archive: XlsxArchive) => Promise<Result>): Promise<Result> {
    const zip = await openPromise(path, { autoClose: false });
    try {
      const entries = new Map<string, Entry>();
      for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
      return await use(new XlsxArchive(zip, entries));
    } finally {
      zip.close();
    }
  }

  has(part: string): boolean {
    return this.entries.has(part.toLowerCase());
  }

  /** Throws if reading these too would pass the limit. yauzl holds an entry to the size that it claims. */
  expect(parts: string[]): void {
    const sizes = parts.map((part) => this.entries.get(part.toLowerCase())?.uncompressedSize ?? 0);
    refuseIfTooLarge(sizes.reduce((sum, size) => sum + size, this.bytesRead));
  }

  async read(part: string, listener: XmlListener): Promise<void> {
    const entry = this.entries.get(part.toLowerCase());
    if (!entry) throw new Error(`it has no ${part}`);
    this.expect([part]);
    this.bytesRead += entry.uncompressedSize;

    const [parser, decoder] = [parserFor(part, listener), new TextDecoder()];
    for await (const chunk of (await this.zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>)
      parser.write(decoder.decode(chunk, { stream: true }));
    parser.close();
  }
}

export function refuseIfTooLarge(unpackedBytes: number): void {
  if (unpackedBytes > MAX_UNPACKED_BYTES) throw new Error('it unpacks to more than 64 MiB; save it as CSV');
}

function parserFor(fileName: string, listener: XmlListener): SaxesParser {
  const parser = new SaxesParser({ fileName, xmlns: false });
  const names: string[] = [];
  const onText = (text: string): void => listener.text?.(text, names.at(-1), names.at(-2));
  parser.on('opentag', (tag) => {
    const name = tag.name.slice(tag.name.indexOf(':') + 1);
    listener.open?.(name, tag.attributes, names.at(-1));
    names.push(name);
  });
  parser.on('text', onText);
  parser.on('cdata', onText);
  parser.on('closetag', () => {
    const name = names.pop() ?? '';
    listener.close?.(name);
  });
  return parser;
}
