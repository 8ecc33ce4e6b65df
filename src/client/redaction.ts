import { unescape } from 'node:querystring';
import { types } from 'node:util';
import { messageOf } from '../lib/errors.js';
import { toJson } from './json.js';
import { looksSecret, secretsInText } from './secret-names.js';

export const HIDDEN = '[redacted]';
/** Anything shorter turns up in ordinary text by chance. */
const SHORTEST_SECRET = 4;
/** Unless names were listed. An argument such as a request may lead to most of the heap. */
const MAX_SEARCHED_VALUES = 20_000;
const MAX_DEPTH = 20;
const MAX_SHOWN_VALUES = 1000;
const MAX_SHOWN_BYTES = 8000;
const EXCERPT_LENGTH = 1300;

/** Makes values fit to be shown: plain, short, and without the fields that are listed or named like secrets, or any quotation of them. */
export class Redaction {
  private readonly names: Set<string>;
  private readonly secrets = new Set<string>();

  private readonly writtenNames: string[];

  /** A name with dots may be a path, so its last part counts too. */
  constructor(names: readonly string[] = []) {
    this.writtenNames = [...new Set(names.flatMap((name) => [name, name.slice(name.lastIndexOf('.') + 1)]))];
    this.names = new Set(this.writtenNames.map((name) => name.toLowerCase()));
  }

  /** Notes the values of the named fields, or with `isSecret` all values, so that text which quotes them loses them. */
  learn(source: unknown, isSecret = false): void {
    const limit = this.names.size === 0 && !isSecret ? MAX_SEARCHED_VALUES : Infinity;
    const visited = { asSecret: new Set(), asOpen: new Set() };
    const pending: [value: unknown, isSecret: boolean][] = [[source, isSecret]];
    for (const [value, isHidden] of pending) {
      if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) {
        if (isHidden) this.noteSecret(value);
        if (typeof value === 'string') this.learnFromText(value);
        continue;
      }
      const seen = isHidden ? visited.asSecret : visited.asOpen;
      if (seen.has(value) || pending.length >= limit) continue;
      seen.add(value);
      const searched = Array.isArray(value) && value.length > limit ? value.slice(0, limit) : value;
      for (const [name, member] of this.everyMemberOf(searched))
        pending.push([member, isHidden || this.isNamed(name)]);
    }
  }

  /** A copy that JSON can hold, without the named fields. It may still quote them. */
  copy(value: unknown): unknown {
    return plainCopy(
      value,
      (name) => this.isNamed(name),
      (text) => text,
    );
  }

  show(value: unknown): unknown {
    const copy = this.copy(value);
    this.learn(copy);
    const whole = toJson(copy);
    const scrub = scrubberOf([...this.secrets].filter((secret) => whole.includes(inJson(secret))));
    const shown = plainCopy(copy, () => false, scrub);
    const json = toJson(shown);
    return Buffer.byteLength(json) > MAX_SHOWN_BYTES ? `${json.slice(0, EXCERPT_LENGTH)}…` : shown;
  }

  /** Whatever was thrown, with its cause: "fetch failed" alone does not say whether anything was sent. */
  describe(thrown: unknown): string {
    const tell = (error: unknown): string => {
      const isData = typeof error === 'object' && error !== null && !('message' in error);
      return isData ? toJson(this.show(error)) : messageOf(error);
    };
    const cause = (thrown as Error | null | undefined)?.cause;
    const text = tell(thrown) + (cause ? `: ${tell(cause)}` : '');
    this.learnFromText(text);
    return scrubberOf([...this.secrets].filter((secret) => text.includes(secret)))(text);
  }

  private isNamed(name: unknown): boolean {
    return typeof name === 'string' && (this.names.has(name.toLowerCase()) || looksSecret(name));
  }

  private learnFromText(text: string): void {
    for (const { field, value } of secretsInText(text, (name) => this.isNamed(name))) {
      if (value.length >= SHORTEST_SECRET) this.noteSecret(value);
      // Too short to be told from other text, except beside its name.
      else if (value !== '') this.secrets.add(field);
      this.noteSecret(unescape(value));
    }
  }

  /** Also what is never shown, such as a getter or a field that `toJSON` leaves out: an error may still quote it. */
  private everyMemberOf(value: object): [name: unknown, member: unknown][] {
    const named = this.writtenNames.flatMap((name) =>
      orNothing(() => (name in value ? [[name, Reflect.get(value, name)]] : [])),
    );
    return [
      ...named,
      ...orNothing(() => Object.entries(value)),
      ...orNothing(() => [...(pairsOf(value instanceof URL ? value.searchParams : value) ?? [])]),
      ...(types.isSet(value) ? value.entries() : []),
      ...(isPair(value) ? [value] : []),
    ] as [unknown, unknown][];
  }

  private noteSecret(value: unknown): void {
    const isText = ['string', 'number', 'bigint'].includes(typeof value) || Buffer.isBuffer(value);
    const text = isText ? String(value).toWellFormed() : '';
    if (text.length < SHORTEST_SECRET) return;
    const inForm = new URLSearchParams({ '': text }).toString().slice(1);
    for (const spelling of [text, encodeURIComponent(text), inForm, inJson(text)]) this.secrets.add(spelling);
    const credentials = /^(?:Bearer|Basic) (\S+)$/i.exec(text)?.[1];
    if (credentials) this.noteSecret(credentials);
  }
}

function scrubberOf(secrets: string[]): (text: string) => string {
  secrets.sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
}

/** Of bounded size, whatever it is given. */
function plainCopy(
  root: unknown,
  isHidden: (name: unknown) => boolean,
  scrub: (text: string) => string,
): unknown {
  let valuesLeft = MAX_SHOWN_VALUES;
  const copy = (given: unknown, ancestors: unknown[]): unknown => {
    const value = plainFormOf(given);
    if (typeof value === 'string') return scrub(value);
    if (typeof value === 'number' || typeof value === 'bigint')
      return scrub(String(value)) === String(value) ? value : HIDDEN;
    if (typeof value !== 'object' || value === null) return value;
    if (ancestors.includes(given) || ancestors.length === MAX_DEPTH || valuesLeft <= 0) return '[…]';
    if (isPair(value) && isHidden(value[0])) return [value[0], HIDDEN];

    const path = [...ancestors, given];
    const members = Object.entries(Array.isArray(value) ? value.slice(0, MAX_SHOWN_VALUES) : value).slice(
      0,
      MAX_SHOWN_VALUES,
    );
    valuesLeft -= members.length;
    if (Array.isArray(value)) return members.map(([, member]) => copy(member, path));
    return Object.fromEntries(
      members.map(([name, member]) => [scrub(name), isHidden(name) ? HIDDEN : copy(member, path)]),
    );
  };
  try {
    return copy(root, []);
  } catch {
    // A getter or a toJSON threw, and its message may quote anything.
    return '[unreadable]';
  }
}

function plainFormOf(value: unknown): unknown {
  if (typeof value === 'function' || typeof value === 'symbol') return `[${typeof value}]`;
  if (types.isRegExp(value) || (typeof value === 'number' && !Number.isFinite(value))) return String(value);
  if (typeof value !== 'object' || value === null) return value;
  if (ArrayBuffer.isView(value)) return `[${value.byteLength} bytes]`;
  if (types.isNativeError(value)) return { name: value.name, message: value.message };
  if (value instanceof Response) return { status: value.status };
  if (types.isSet(value)) return [...value];
  const pairs = pairsOf(value);
  if (pairs) return Object.fromEntries([...pairs].map(([name, member]) => [String(name), member]));
  const { toJSON } = value as { toJSON?: () => unknown };
  return typeof toJSON === 'function' ? toJSON.call(value) : value;
}

function pairsOf(value: object): Iterable<[unknown, unknown]> | undefined {
  const hasPairs =
    types.isMap(value) || [URLSearchParams, Headers, FormData].some((type) => value instanceof type);
  return hasPairs ? (value as Iterable<[unknown, unknown]>) : undefined;
}

/** As in a list of headers. */
function isPair(value: object): value is [string, unknown] {
  return Array.isArray(value) && value.length === 2 && typeof value[0] === 'string';
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** For reading the user's objects, whose getters may throw. */
function orNothing<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}
