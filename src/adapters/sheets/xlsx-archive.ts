import { SaxesParser } from 'saxes';
import { InputError } from '../../lib/reasons/errors.js';
import { withZip, type ZipMember } from './archives.js';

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

  private constructor(private readonly entries: Map<string, ZipMember>) {}

  static with<Result>(path: string, use: (archive: XlsxArchive) => Promise<Result>): Promise<Result> {
    const keyOf = ({ name }: ZipMember): string => name.toLowerCase().replaceAll('\\', '/');
    return withZip(path, (members) =>
      use(new XlsxArchive(new Map(members.map((member) => [keyOf(member), member])))),
    );
  }

  has(part: string): boolean {
    return this.entries.has(part.toLowerCase());
  }

  /** Throws if reading these too would pass the limit. */
  expect(parts: string[]): void {
    const sizes = parts.map((part) => this.entries.get(part.toLowerCase())?.sizeBytes ?? 0);
    refuseIfTooLarge(sizes.reduce((sum, size) => sum + size, this.bytesRead));
  }

  async read(part: string, listener: XmlListener): Promise<void> {
    const entry = this.entries.get(part.toLowerCase());
    if (!entry) throw new Error(`it has no ${part}`);
    this.expect([part]);
    this.bytesRead += entry.sizeBytes;

    const [parser, decoder] = [parserFor(part, listener), new TextDecoder()];
    for await (const chunk of entry.read()) parser.write(decoder.decode(chunk, { stream: true }));
    parser.close();
  }
}

export function refuseIfTooLarge(unpackedBytes: number): void {
  if (unpackedBytes > MAX_UNPACKED_BYTES) throw new InputError({ code: 'workbook-too-large' });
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
