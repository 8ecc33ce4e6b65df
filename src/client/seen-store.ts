/** Remembers which messages have been handled. A key is the receiving app, its count of resends if any, the sending app and the id. */
export interface SeenStore {
  has(key: string): boolean | Promise<boolean>;
  add(key: string): unknown;
}

/** The default. It knows only this process's latest messages, and forgets them at a restart. */
export class MemorySeenStore implements SeenStore {
  private readonly keys = new Set<string>();
  /** A new iterator would first skip every key that was deleted. */
  private readonly oldestFirst = this.keys.values();

  constructor(private readonly capacity = 100_000) {}

  has(key: string): boolean {
    return this.keys.has(key);
  }

  add(key: string): void {
    this.keys.add(key);
    if (this.keys.size > this.capacity) this.keys.delete(this.oldestFirst.next().value ?? '');
  }
}
