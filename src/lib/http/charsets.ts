import { TextDecoder } from 'node:util';
import iconv from 'iconv-lite';
import { InputError } from '../reasons/errors.js';

export const UTF_8 = 'utf-8';
/** What ISO-8859-1 is read as. Java's libraries declare it by default, whatever the bytes are. */
const LATIN_1 = 'windows-1252';
const DECLARATION = /charset\s?=\s?["']?([\w-]{1,40})/i;

const decoders = new Map<string, TextDecoder>();

/** The standard name of a character set, such as `gbk` for `GB2312`. Undefined if there is no such set. */
export function charsetNamed(label: string): string | undefined {
  return decoderFor(label)?.encoding;
}

/** The character set that a Content-Type declares, if it is one that can be believed. */
export function declaredCharset(contentType: unknown): string | undefined {
  const label = DECLARATION.exec(String(contentType))?.[1];
  const charset = label && charsetNamed(label);
  return charset === LATIN_1 ? undefined : charset;
}

/** Bytes that are not of that set become U+FFFD. */
export function decodeIn(bytes: Uint8Array, charset: string): string {
  return knownDecoder(charset).decode(bytes);
}

/** A character that the set lacks becomes `?`. */
export function encodeIn(text: string, charset: string): Buffer {
  return iconv.encode(text, knownDecoder(charset).encoding);
}

export function requireCharset(charset: string): string {
  return knownDecoder(charset).encoding;
}

function knownDecoder(charset: string): TextDecoder {
  const decoder = decoderFor(charset);
  if (!decoder) throw new InputError(`${charset} is not a known character set`);
  return decoder;
}

function decoderFor(label: string): TextDecoder | undefined {
  const key = label.trim().toLowerCase();
  try {
    if (!decoders.has(key)) decoders.set(key, new TextDecoder(key));
  } catch {
    return undefined;
  }
  return decoders.get(key);
}
