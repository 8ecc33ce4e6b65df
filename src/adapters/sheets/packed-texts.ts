const TEXTS_PER_BLOCK = 1024;

interface Block {
  bytes: Buffer;
  /** Where each text ends in `bytes`. */
  ends: Uint32Array;
}

/** A list of texts, as UTF-8 outside the heap. A million short strings would take several times as much. */
export class PackedTexts {
  private readonly blocks: Block[] = [];
  private latest: string[] = [];

  push(text: string): void {
    if (this.latest.push(text) < TEXTS_PER_BLOCK) return;
    let end = 0;
    const ends = Uint32Array.from(this.latest, (each) => (end += Buffer.byteLength(each)));
    this.blocks.push({ bytes: Buffer.from(this.latest.join('')), ends });
    this.latest = [];
  }

  get(index: number): string | undefined {
    const [blockIndex, place] = [Math.floor(index / TEXTS_PER_BLOCK), index % TEXTS_PER_BLOCK];
    if (blockIndex === this.blocks.length) return this.latest[place];
    const block = this.blocks[blockIndex];
    const end = block?.ends[place];
    return end === undefined ? undefined : block?.bytes.toString('utf8', block.ends[place - 1] ?? 0, end);
  }
}
