import { crc32 } from 'node:zlib';
import { PackedTexts } from './packed-texts.js';

const EMPTY = 0;

/** Numbers distinct texts in the order in which they first come. A `Map` would take three times the memory. */
export class TextIndex {
  private readonly texts = new PackedTexts();
  /** A hash table with linear probing, at most half full. Each slot has a text's place plus one. */
  private slots = new Uint32Array(1024);
  private count = 0;

  /** From 0. A new text gets the next. */
  placeOf(text: string): number {
    const slot = this.slotOf(text);
    const found = this.slots[slot] ?? EMPTY;
    if (found !== EMPTY) return found - 1;
    this.texts.push(text);
    this.slots[slot] = ++this.count;
    if (this.count * 2 > this.slots.length) this.grow();
    return this.count - 1;
  }

  private slotOf(text: string): number {
    const { slots, texts } = this;
    for (let slot = crc32(text) % slots.length; ; slot = (slot + 1) % slots.length) {
      const found = slots[slot] ?? EMPTY;
      if (found === EMPTY || texts.get(found - 1) === text) return slot;
    }
  }

  private grow(): void {
    this.slots = new Uint32Array(this.slots.length * 2);
    for (let place = 0; place < this.count; place++)
      this.slots[this.slotOf(this.texts.get(place) ?? '')] = place + 1;
  }
}
