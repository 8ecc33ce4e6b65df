import { analyse } from 'chardet';

/** What Windows, spreadsheets and editors write in China. */
const ENCODINGS = ['UTF-8', 'UTF-16LE', 'UTF-16BE', 'GB18030'];

/** Of a file, as `TextDecoder` names it. */
export function encodingOf(bytes: Uint8Array): string {
  return analyse(bytes).find(({ name }) => ENCODINGS.includes(name))?.name ?? 'UTF-8';
}
