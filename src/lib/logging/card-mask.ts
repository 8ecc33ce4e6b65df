import { HIDDEN, SHORTEST_SECRET, spellingsOf } from './redaction.js';

/** Each printed line is searched for all of them. */
const MOST_CODES = 10_000;
const JSON_STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|-?\d[\d.e+-]*/g;

/** Keeps the codes that passed through one thread out of what a user's module logs or prints there. */
export class CardMask {
  /** The oldest comes first. */
  private readonly codes = new Set<string>();
  private readonly openCalls = new Set<Promise<unknown>>();

  add(cards: readonly { number?: string; secret: string }[] = []): void {
    const codes = cards.flatMap(({ number = '', secret }) => [number, secret]);
    for (const code of codes.filter(({ length }) => length >= SHORTEST_SECRET).flatMap(spellingsOf)) {
      this.codes.delete(code);
      this.codes.add(code);
    }
    for (const oldest of this.codes) {
      if (this.codes.size <= MOST_CODES) break;
      this.codes.delete(oldest);
    }
  }

  /** Makes a call that may return cards. It must end in time, and never reject. */
  async during<T>(make: () => Promise<T>): Promise<T> {
    // It must count as open before its first line runs.
    const call = Promise.resolve().then(make);
    this.openCalls.add(call);
    try {
      return await call;
    } finally {
      this.openCalls.delete(call);
    }
  }

  /** A module may print a code before it returns it, so output waits for the calls that are open. */
  whenKnown(write: () => void): void {
    if (this.openCalls.size === 0) write();
    else void Promise.allSettled(this.openCalls).then(write);
  }

  hide(text: string): string {
    return this.codesIn(text).reduce((result, code) => result.replaceAll(code, HIDDEN), text);
  }

  /** Value by value, so that it stays JSON. */
  hideInJson(line: string): string {
    if (this.codesIn(line).length === 0) return line;
    return line.replace(JSON_STRING_OR_NUMBER, (value) => {
      if (value.startsWith('"')) return this.hide(value);
      return this.codes.has(value) ? `"${HIDDEN}"` : value;
    });
  }

  private codesIn(text: string): string[] {
    return [...this.codes].filter((code) => text.includes(code)).sort((a, b) => b.length - a.length);
  }
}
