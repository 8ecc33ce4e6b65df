import { isSafeNumber, LosslessNumber, parse } from 'lossless-json';
import { messageOf } from '../errors.js';
import { InputError } from '../reasons/errors.js';

const MAX_NESTING = 16;
const OPENING_BRACKET = /[[{]/;
const STRINGS_AND_BRACKETS = /"(?:[^"\\]|\\[^])*"?|[[\]{}]/g;

/** Parses JSON so that `String(number)` gives back each number exactly as it was written. */
export function parseJson(text: string): unknown {
  refuseDeepNesting(text, MAX_NESTING);
  try {
    return parse(text, null, (digits) =>
      String(Number(digits)) === digits ? Number(digits) : new LosslessNumber(digits),
    );
  } catch (error) {
    throw new InputError({ code: 'not-json', cause: messageOf(error).slice(0, 200) });
  }
}

/** For a peer's answer, where garbage is one more kind of unknown rather than an error. */
export function parseJsonOrUndefined(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** What `parseJson` gave, as plain values with sorted keys. A number that JavaScript would round becomes text. */
export function plainJson(value: unknown): unknown {
  if (value instanceof LosslessNumber) return isSafeNumber(value.value) ? Number(value.value) : value.value;
  if (Array.isArray(value)) return value.map(plainJson);
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([name, member]) => [name, plainJson(member)]));
}

export function refuseDeepNesting(text: string, maxLevels: number): void {
  if (text.split(OPENING_BRACKET, maxLevels + 2).length <= maxLevels + 1) return;
  let depth = 0;
  for (const [token] of text.matchAll(STRINGS_AND_BRACKETS)) {
    if (token === '[' || token === '{') depth++;
    else if (token === ']' || token === '}') depth--;
    if (depth > maxLevels) throw new InputError({ code: 'nested-too-deep', levels: maxLevels });
  }
}
