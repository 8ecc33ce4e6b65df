import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';

const WRITE_SIZE = 32 * 1024;
/** The texts that most cells share, such as statuses, are among the first. */
const MAX_KEPT_BYTES = 256 * 1024;

/** The texts that a workbook's cells refer to by index. They may be nearly all of it, so they wait in a file. */
export class SharedTexts {
  private readonly descriptor: number;
  private readonly kept: string[] = [];
  /** Where each text ends in the file. */
  private readonly ends: number[] = [];
  private unwritten = '';

  constructor(path: string) {
    this.descriptor = openSync(path, 'w+');
  }

  push(text: string): void {
    const end = (this.ends.at(-1) ?? 0) + Buffer.byteLength(text);
    this.ends.push(end);
    if (end <= MAX_KEPT_BYTES) this.kept.push(text);
    this.unwritten += text;
    if (this.unwritten.length >= WRITE_SIZE) this.flush();
  }

  get(index: number): string | undefined {
    const [start = 0, end] = [this.ends[index - 1], this.ends[index]];
    if (end === undefined || index < this.kept.length) return this.kept[index];
    this.flush();
    const bytes = Buffer.allocUnsafe(end - start);
    return bytes.toString('utf8', 0, readSync(this.descriptor, bytes, 0, bytes.length, start));
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private flush(): void {
    if (this.unwritten !== '') writeFileSync(this.descriptor, this.unwritten);
    this.unwritten = '';
  }
}
