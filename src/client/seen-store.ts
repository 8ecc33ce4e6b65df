/** Remembers which messages have been handled. A key is the sender's name and the message's id. */
export interface SeenStore {
  has(key: string): boolean | Promise<boolean>;
  add(key: string): unknown;
}

/** The default. It knows only this process's latest messages, and forgets them at a restart. */
export class MemorySeenStore implements SeenStore {
  private readonly keys = new Set<string>();

  constructor(private readonly capacity = 100_000) {}

  has(key: string): boolean {
    return this.keys.has(key);
  }

  add(key: string): void {
    this.keys.add(key);
    const [oldest = ''] = this.keys;
    if (this.keys.size > this.capacity) this.keys.delete(oldest);
  }
}
