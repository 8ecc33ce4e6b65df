// An id that a spreadsheet has changed is refused: stored as it is, it would not match the real one.
import { InputError } from '../../lib/reasons/errors.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { refusalAt } from './refusals.js';

/** A spreadsheet keeps no more digits of a number than this. */
export const EXACT_DIGITS = 15;

const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)';
const CENTURY = '(?:19|20)';

const anyOf = (...patterns: string[]): RegExp => new RegExp(`^(?:${patterns.join('|')})$`);

const DAMAGES: [pattern: RegExp, code: `id-as-${'number' | 'date' | 'error'}`][] = [
  [
    anyOf(
      String.raw`\d(?:[.,]\d+)?[Ee]\+\d+`,
      String.raw`\d[.,]\d+[Ee]-?\d+`,
      String.raw`[¥￥]?\d+[.,]0+`,
      String.raw`[¥￥]?[1-9]\d{0,2}(?:(?:[,'’\s]\d{3})+|(?:\.\d{3}){2,})(?:[.,]0+)?`,
    ),
    'id-as-number',
  ],
  [
    anyOf(
      String.raw`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d`,
      String.raw`(?:${CENTURY}\d\d/\d\d?/\d\d?|\d\d?/\d\d?/${CENTURY}\d\d)(?: [\d:]+)?`,
      String.raw`\d\d?-${MONTH}(?:-\d\d)?|${MONTH}-\d\d`,
      String.raw`\d{4}年\d\d?月(?:\d\d?日)?|\d\d?月\d\d?日`,
    ),
    'id-as-date',
  ],
  [anyOf('#N/A', '#(?:VALUE|REF|NUM|NULL|DIV/0)!', String.raw`#NAME\?`, '#{3,}'), 'id-as-error'],
];
const LONG_NUMBER = new RegExp(String.raw`^\d{${EXACT_DIGITS + 1},}$`);
/** By chance, one file in 10,000 that has so few long numbers has only zeros there. */
const TELLING_ZEROS = 4;

export function looksLikeId(text: string): boolean {
  return /^#?[\w-]+$/.test(text);
}

/** One that `isSecret` is not quoted. */
export function readId(text: string, name: string, isSecret = false): string {
  const [, code] = DAMAGES.find(([pattern]) => pattern.test(text)) ?? [];
  if (code) throw new InputError({ code, cell: damagedCell(name, text, isSecret) });
  return readName(text, name);
}

export function readName(text: string, name: string): string {
  if (text === '') throw new InputError({ code: 'cell-empty', field: name });
  if (text.length > 128 || /\p{Cc}/u.test(text))
    throw new InputError({ code: 'cell-not-a-name', field: name });
  return text;
}

/** A spreadsheet writes zeros for the digits that it cannot keep. Any one id may end so, and only the whole column tells. */
export class LongIds {
  private first: { id: string; lineNumber: number } | undefined;
  private zeros = 0;
  private isIntact = false;

  constructor(
    private readonly name: string,
    private readonly areSecret = false,
  ) {}

  add(id: string, lineNumber: number): void {
    if (this.isIntact || !LONG_NUMBER.test(id)) return;
    this.first ??= { id, lineNumber };
    this.zeros += id.length - EXACT_DIGITS;
    this.isIntact = /[1-9]/.test(id.slice(EXACT_DIGITS));
  }

  refuseIfRounded(): void {
    if (!this.first || this.isIntact || this.zeros < TELLING_ZEROS) return;
    const { id, lineNumber } = this.first;
    throw refusalAt(lineNumber, { code: 'ids-rounded', cell: damagedCell(this.name, id, this.areSecret) });
  }
}

function damagedCell(field: string, text: string, isSecret: boolean): Reason {
  return isSecret ? { code: 'cell-damaged', field } : { code: 'cell-is', field, text };
}
