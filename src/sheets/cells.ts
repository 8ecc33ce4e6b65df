// How values look after a supplier's export or a spreadsheet has had them.
import { InputError } from '../input/input-error.js';
import { roundToFen } from '../input/money.js';

const GUARDED = /^(?:="(.*)"|`(.*)|'([\d=+@-].*))$/s;
const ROUNDED_BY_SPREADSHEET = /^\d(?:[.,]\d+)?E\+\d+$/i;
const AMOUNT =
  /^(\(|-)?(?:[¥￥]|CNY|RMB)?([+-])?([1-9]\d{0,2}(?:,\d{3})+|\d+)(\.\d+|,\d\d?)?(?:元|CNY|RMB)?\)?$/i;

/** Without the spaces and the guards that keep a spreadsheet from taking it for a number. */
export function plainCell(cell: string): string {
  const text = cell.trim();
  const [, formula, backticked, quoted] = GUARDED.exec(text) ?? [];
  return (formula ?? backticked ?? quoted)?.trim() ?? text;
}

/** For comparing headers and words: `金额（元）` is `金额`, and `Request ID` is `request_id`. */
export function wordKey(text: string): string {
  return plainCell(text)
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\((元|yuan|cny|rmb|¥)\)|[\s_#-]/g, '');
}

export function looksLikeId(text: string): boolean {
  return /^#?[\w-]+$/.test(text);
}

export function readId(text: string, name: string): string {
  if (ROUNDED_BY_SPREADSHEET.test(text))
    throw new InputError(
      `${name} is ${text}: a spreadsheet took it for a number and lost its digits; use the file as it was downloaded`,
    );
  if (text === '') throw new InputError(`${name} is empty`);
  if (text.length > 128 || /\p{Cc}/u.test(text))
    throw new InputError(`${name} is not one line of up to 128 characters`);
  return text;
}

/** Undefined if it is not an amount. A comma before three digits parts thousands, and before one or two it is the point. */
export function parseFen(text: string): number | undefined {
  const [, minus, sign, whole, decimals = ''] =
    AMOUNT.exec(text.normalize('NFKC').replace(/\s/g, '').replace('−', '-')) ?? [];
  const fen =
    whole === undefined ? undefined : roundToFen(whole.replaceAll(',', '') + decimals.replace(',', '.'));
  return fen && (minus ?? sign === '-') ? -fen : fen;
}

export function readFen(text: string, name: string): number {
  const fen = parseFen(text);
  if (fen === undefined)
    throw new InputError(`${name} is "${text.slice(0, 40)}", which is not an amount in yuan such as 49.80`);
  return fen;
}
