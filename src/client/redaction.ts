import { types } from 'node:util';
import { toJson } from './json.js';

const HIDDEN = '[redacted]';
/** Anything shorter turns up in ordinary text by chance. */
const SHORTEST_SECRET = 4;
const MAX_DEPTH = 20;
const MAX_VALUES = 5000;
const MAX_SHOWN_BYTES = 8000;
const EXCERPT_LENGTH = 1300;

/** Makes values fit to be shown: plain, short, and without the named fields or any quotation of them. */
export class Redaction {
  private readonly names: Set<string>;
  private readonly secrets = new Set<string>();

  /** `sources` are all the values in which the named fields may stand. `hidden` are secrets that have no name. */
  constructor(names: readonly string[], sources: unknown[] = [], hidden: unknown[] = []) {
    this.names = new Set(names.map((name) => name.toLowerCase()));
    for (const value of hidden) this.hide(value);
    for (const source of sources) this.learn(source);
  }

  /** Notes the values of the named fields, so that they are also removed from text that quotes them. */
  learn(source: unknown): void {
    if (this.names.size > 0)
      plainCopy(source, (name, value) => (this.isNamed(name) ? this.hide(value) : value));
  }

  show(value: unknown): unknown {
    const shown = plainCopy(value, (name, member) => (this.isNamed(name) ? HIDDEN : this.scrubValue(member)));
    const json = toJson(shown);
    return Buffer.byteLength(json) > MAX_SHOWN_BYTES ? `${json.slice(0, EXCERPT_LENGTH)}…` : shown;
  }

  scrub(text: string): string {
    return [...this.secrets]
      .sort((a, b) => b.length - a.length)
      .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
  }

  private isNamed(name: string): boolean {
    return this.names.has(name.toLowerCase());
  }

  private scrubValue(value: unknown): unknown {
    if (typeof value === 'string') return this.scrub(value);
    return (typeof value === 'number' || typeof value === 'bigint') && this.secrets.has(String(value))
      ? HIDDEN
      : value;
  }

  private hide(secret: unknown): string {
    plainCopy(secret, (_, value) => {
      const text = ['string', 'number', 'bigint'].includes(typeof value) ? String(value).toWellFormed() : '';
      if (text.length < SHORTEST_SECRET) return value;
      for (const spelling of [text, encodeURIComponent(text), JSON.stringify(text).slice(1, -1)])
        this.secrets.add(spelling);
      return value;
    });
    return HIDDEN;
  }
}

/** A copy that JSON can hold, of bounded size, whatever it is given. `replace` sees each value with its name. */
function plainCopy(root: unknown, replace: (name: string, value: unknown) => unknown): unknown {
  let valuesLeft = MAX_VALUES;
  const copy = (name: string, given: unknown, ancestors: unknown[]): unknown => {
    const value = replace(name, plainFormOf(given));
    if (typeof value !== 'object' || value === null) return value;
    if (ancestors.includes(given) || ancestors.length === MAX_DEPTH || valuesLeft <= 0) return '[…]';
    const path = [...ancestors, given];
    const members = Object.entries(value).slice(0, MAX_VALUES);
    valuesLeft -= members.length;
    const copies = members.map(([key, member]) => [key, copy(key, member, path)] as const);
    return Array.isArray(value) ? copies.map(([, member]) => member) : Object.fromEntries(copies);
  };
  try {
    return copy('', root, []);
  } catch {
    // A getter or a toJSON threw, and its message may quote anything.
    return '[unreadable]';
  }
}

function plainFormOf(value: unknown): unknown {
  if (typeof value === 'function' || typeof value === 'symbol') return `[${typeof value}]`;
  if (typeof value !== 'object' || value === null) return value;
  if (ArrayBuffer.isView(value)) return `[${value.byteLength} bytes]`;
  if (types.isNativeError(value)) return { name: value.name, message: value.message };
  if (types.isMap(value) || value instanceof URLSearchParams || value instanceof Headers)
    return Object.fromEntries(
      [...(value as Iterable<[unknown, unknown]>)].map(([key, member]) => [String(key), member]),
    );
  if (types.isSet(value)) return [...value];
  const { toJSON } = value as { toJSON?: () => unknown };
  return typeof toJSON === 'function' ? toJSON.call(value) : value;
}
