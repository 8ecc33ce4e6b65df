// How a header or a title says which unit its amounts are in.
import { InputError } from '../../lib/reasons/errors.js';
import { wordKey, type Unit } from './cells.js';

const UNITS: Partial<Record<string, Unit>> = {
  分: 'fen',
  fen: 'fen',
  cent: 'fen',
  cents: 'fen',
  元: 'yuan',
  yuan: 'yuan',
};
const UNIT = `(?:in|人民币)?(${Object.keys(UNITS).join('|')}|[角厘毫]|[千万]元)`;
/** Without brackets it must follow a word for money, since 积分 and `percent` are not in fen. */
const UNIT_SUFFIX = new RegExp(
  String.raw`[(\[【](?:单位:?|unit:?)?${UNIT}[)\]】]$|(?:/|(?<=[额价本款费]|amount|amt|price|cost|fee|money))${UNIT}$`,
);
const UNIT_REMARK = new RegExp(String.raw`(?:单位|\bunit)[:为|\s]+${UNIT}(?!\p{L})`, 'u');
/** `wordKey` drops these. */
const YUAN_IN_BRACKETS = /\((元|yuan|cny|rmb|¥)\)/i;

/** `金额` for `金额(分)`. */
export function keyWithoutUnit(header: string): string {
  return wordKey(header).replace(UNIT_SUFFIX, '');
}

export function unitOfHeader(header: string): Unit | undefined {
  if (YUAN_IN_BRACKETS.test(header.normalize('NFKC'))) return 'yuan';
  return unitNamed(suffixOf(header), header);
}

/** Of a line such as `金额单位：分`. */
export function unitOfTitle(cells: string[]): Unit | undefined {
  const [, word] = UNIT_REMARK.exec(cells.join('|').normalize('NFKC').toLowerCase()) ?? [];
  return unitNamed(word);
}

export function isLabelInFen(label: string): boolean {
  return UNITS[suffixOf(label) ?? ''] === 'fen';
}

function suffixOf(header: string): string | undefined {
  const [, bracketed, bare] = UNIT_SUFFIX.exec(wordKey(header)) ?? [];
  return bracketed ?? bare;
}

function unitNamed(word: string | undefined, header?: string): Unit | undefined {
  if (word === undefined) return undefined;
  const unit = UNITS[word];
  if (unit) return unit;
  throw new InputError(
    header === undefined ? { code: 'table-unit', unit: word } : { code: 'column-unit', header, unit: word },
  );
}
