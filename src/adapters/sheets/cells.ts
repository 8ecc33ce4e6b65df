// How values look after a supplier's export or a spreadsheet has had them.
import { roundToFen } from '../../lib/input/amounts.js';
import { InputError } from '../../lib/reasons/errors.js';

export type Unit = 'yuan' | 'fen';

const GUARDED = /^(?:="(.*)"|`(.*)|'([\d=+@-].*))$/s;
/** With a tab or a space outside them, the parser does not take them for the cell's own quotes. */
const QUOTED = /^"([^"]*)"$/;
const CURRENCY = /^([(+-]?)(?:[¥￥]|CNY|RMB)|(?:元|CNY|RMB)(?=[)-]?$)/gi;
const NEGATIVE = /^(?:-(.*)|(.*)-|\((.*)\))$/;
/** A comma before three digits parts thousands, and before one or two it is the point. */
const NOTATIONS: [pattern: RegExp, toDecimal: (text: string) => string][] = [
  [/^(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?$/, (text) => text.replaceAll(',', '')],
  [/^(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+),\d\d?$/, (text) => text.replaceAll('.', '').replace(',', '.')],
  [/^\d(?:\.\d+)?E[+-]?0*\d$/i, (text) => Number(text).toFixed(6)],
];
const NO_VALUE = /^(?:-*|null|\\N|n\/a|nan)$/i;

/** Empty, or what a database or a script writes for that. */
export function isBlank(text: string): boolean {
  return NO_VALUE.test(text);
}

/** Without the spaces and the guards that keep a spreadsheet from taking it for a number. */
export function plainCell(cell: string): string {
  const trimmed = cell.trim();
  const text = trimmed === cell ? cell : trimmed.replace(QUOTED, '$1').trim();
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

/** Undefined if it is not an amount. */
export function parseFen(text: string): number | undefined {
  // Nearly every amount is written so.
  if (/^\d+\.\d\d$/.test(text)) return roundToFen(text);
  const signed = text.normalize('NFKC').replace(/\s/g, '').replace('−', '-').replace(CURRENCY, '$1');
  const [, before, after, bracketed] = NEGATIVE.exec(signed) ?? [];
  const negated = before ?? after ?? bracketed;
  const digits = negated ?? signed.replace(/^\+/, '');
  const [, toDecimal] = NOTATIONS.find(([pattern]) => pattern.test(digits)) ?? [];
  const fen = toDecimal && roundToFen(toDecimal(digits));
  return fen && negated !== undefined ? -fen : fen;
}

export function readFen(text: string, name: string, unit: Unit = 'yuan'): number {
  const fen = unit === 'fen' ? parseWholeFen(text) : parseFen(text);
  if (fen !== undefined) return fen;
  throw new InputError({
    code: unit === 'fen' ? 'cell-not-fen' : 'cell-not-yuan',
    field: name,
    text: text.slice(0, 40),
  });
}

/** A fraction, or a mark of yuan, shows that the column is not in fen after all. */
function parseWholeFen(text: string): number | undefined {
  const hundredths = /[¥￥元]/.test(text) ? undefined : parseFen(text.replace(/分$/, ''));
  return hundredths !== undefined && hundredths % 100 === 0 ? hundredths / 100 : undefined;
}
