// How values look after a supplier's export or a spreadsheet has had them.
import { InputError } from '../../lib/errors.js';
import { roundToFen } from '../../lib/input/amounts.js';

export type Unit = 'yuan' | 'fen';

const GUARDED = /^(?:="(.*)"|`(.*)|'([\d=+@-].*))$/s;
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

/** Undefined if it is not an amount. A comma before three digits parts thousands, and before one or two it is the point. */
export function parseFen(text: string): number | undefined {
  const [, minus, sign, whole, decimals = ''] =
    AMOUNT.exec(text.normalize('NFKC').replace(/\s/g, '').replace('−', '-')) ?? [];
  const fen =
    whole === undefined ? undefined : roundToFen(whole.replaceAll(',', '') + decimals.replace(',', '.'));
  return fen && (minus ?? sign === '-') ? -fen : fen;
}

export function readFen(text: string, name: string, unit: Unit = 'yuan'): number {
  const fen = unit === 'fen' ? parseWholeFen(text) : parseFen(text);
  if (fen !== undefined) return fen;
  const expected = unit === 'fen' ? 'a whole number of fen such as 4980' : 'an amount in yuan such as 49.80';
  throw new InputError(`${name} is "${text.slice(0, 40)}", which is not ${expected}`);
}

/** A fraction, or a mark of yuan, shows that the column is not in fen after all. */
function parseWholeFen(text: string): number | undefined {
  const hundredths = /[¥￥元]/.test(text) ? undefined : parseFen(text.replace(/分$/, ''));
  return hundredths !== undefined && hundredths % 100 === 0 ? hundredths / 100 : undefined;
}
