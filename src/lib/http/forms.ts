// URLSearchParams knows only UTF-8. In a form of another character set, each escape is a byte of that set.
import { decodeIn, encodeIn, requireCharset, UTF_8 } from './charsets.js';

/** The names and values of a form or a query string, in order. */
export function parseForm(bytes: Uint8Array, charset = UTF_8): [name: string, value: string][] {
  if (requireCharset(charset) === UTF_8) return [...new URLSearchParams(decodeIn(bytes, UTF_8))];
  return Buffer.from(bytes)
    .toString('latin1')
    .split('&')
    .filter((pair) => pair !== '')
    .map((pair) => {
      const [name = '', ...value] = pair.split('=');
      return [unescapeIn(name, charset), unescapeIn(value.join('='), charset)];
    });
}

/** A form or a query string. It is all ASCII, whatever the character set. */
export function formatForm(fields: Record<string, string>, charset = UTF_8): string {
  return Object.entries(fields)
    .map(([name, value]) => `${escapeIn(name, charset)}=${escapeIn(value, charset)}`)
    .join('&');
}

function unescapeIn(escaped: string, charset: string): string {
  const bytes = escaped
    .replaceAll('+', ' ')
    .replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  return decodeIn(Buffer.from(bytes, 'latin1'), charset);
}

function escapeIn(text: string, charset: string): string {
  return encodeIn(text, charset)
    .toString('latin1')
    .replace(/[^\w*. -]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`)
    .replaceAll(' ', '+');
}
