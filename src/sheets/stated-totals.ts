// The ways in which a file states its own totals.
import { parseFen } from './cells.js';

export const TOTALS_LINE = /^#?\s*(合\s*计|总\s*计|汇总|共计|共\s*\d|(grand\s+)?totals?\b|sum\b)/i;
export const SUBTOTAL_LINE = /^#?\s*(小\s*计|sub-?total)/i;
const COUNT_LABEL = /笔数|单数|条数|总数|(?<!ac|dis)count(?!r)|records|rows|total\s*orders/i;
const AMOUNT_LABEL = /金额|总额|amount/i;
/** Totals of something other than the charges. */
const OTHER_LABEL = /退款|手续费|失败|面值|余额|优惠|处理中|refund|fee|fail|face|balance|pending|discount/i;
const LABELLED = /([^\d:：=,，;；|]+)[:：=]\s*([¥￥]?-?\d{1,3}(?:,\d{3})+(?:\.\d+)?|[¥￥]?-?\d+(?:\.\d+)?)/g;
const COUNTED = /(\d[\d,]*)\s*(?:笔|条|单(?!号)|orders|rows|records)/i;

export interface StatedTotal {
  kind: 'count' | 'fen';
  /** Several if it is not plain which cell holds it. */
  candidates: number[];
}

type Labelled = [label: string, value: string];

/** Undefined if the line is not about totals. `amount` is its cell in the table's amount column. */
export function statedTotals(
  cells: string[],
  { lineAbove, amount }: { lineAbove: string[]; amount?: string },
): StatedTotal[] | undefined {
  const filled = cells.filter((cell) => cell !== '');
  const [first = '', second = ''] = filled;
  const text = filled.join('|');
  if (SUBTOTAL_LINE.test(first) || isSecondHeader(cells)) return [];

  const underHeader = isSecondHeader(lineAbove)
    ? lineAbove.map((label, place): Labelled => [label, cells[place] ?? ''])
    : [];
  const inRemark = [...text.matchAll(LABELLED)].map(([, label = '', value = '']): Labelled => [label, value]);
  const isBareSum = filled.length === 1 && first === amount;
  return (
    labelledTotals(underHeader) ??
    labelledTotals(inRemark) ??
    (filled.length === 2 ? labelledTotals([[first, second]]) : undefined) ??
    (TOTALS_LINE.test(first) || isBareSum ? unlabelledTotals(filled, amount) : undefined)
  );
}

function isSecondHeader(cells: string[]): boolean {
  const text = cells.join('|');
  return !/\d/.test(text) && kindOf(text) !== undefined;
}

function labelledTotals(pairs: Labelled[]): StatedTotal[] | undefined {
  const totals = pairs.flatMap(([label, written]) => {
    const [kind, fen] = [kindOf(label), parseFen(written)];
    return kind && fen !== undefined ? { label, kind, candidates: [kind === 'count' ? fen / 100 : fen] } : [];
  });
  return totals.length > 0 ? totals.filter(({ label }) => !OTHER_LABEL.test(label)) : undefined;
}

function unlabelledTotals(cells: string[], amount = ''): StatedTotal[] {
  const counted = COUNTED.exec(cells.join('|'))?.[1] ?? '';
  // A whole number under the amounts may be the count, with the sum beside it.
  const written = /\d\.\d/.test(amount)
    ? [amount]
    : [amount, ...cells.toReversed(), /[\d,]+\.\d+/.exec(cells[0] ?? '')?.[0] ?? ''];
  const candidates = written.flatMap((cell) => parseFen(cell) ?? []);
  return [
    ...(labelledTotals([['count', counted]]) ?? []),
    ...(candidates.length > 0 ? [{ kind: 'fen' as const, candidates }] : []),
  ];
}

function kindOf(label: string): StatedTotal['kind'] | undefined {
  return COUNT_LABEL.test(label) ? 'count' : AMOUNT_LABEL.test(label) ? 'fen' : undefined;
}
