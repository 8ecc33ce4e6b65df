import type { Reason } from '../../lib/reasons/reason.js';
import { parseFen } from './cells.js';
import { looksLikeId } from './ids.js';
import type { Row } from './read-sheet.js';
import { refusalAt } from './refusals.js';

const TOTALS_LINE = /^#?\s*((交易)?(合\s*计|总\s*计|汇总|共计)|共\s*\d|((grand\s+)?totals?|sum)(?![\w-]))/i;
const SUBTOTAL_LINE = /^#?\s*(小\s*计|sub-?total)/i;
const COUNT_LABEL = /笔数|单数|条数|总数|记录数|(?<!ac|dis)count(?!r)|records|rows|total\s*orders/i;
const AMOUNT_LABEL = /金额|总额|amount/i;
/** Totals of something other than the charges. */
const OTHER_LABEL = /退款|手续费|失败|面值|余额|优惠|处理中|refund|fee|fail|face|balance|pending|discount/i;
const NUMBER = String.raw`[¥￥]?-?(?:\d{1,3}(?:,\d{3})+|\d+)`;
const LABELLED = new RegExp(String.raw`([^\d:：=,，;；|]+)[:：=]\s*(${NUMBER}(?:\.\d+)?)`, 'g');
const AMOUNT_IN_TEXT = new RegExp(String.raw`${NUMBER}(?:\.\d+|(?=\s*元))`, 'g');
const COUNT_IN_TEXT = new RegExp(String.raw`${NUMBER}(?=\s*(?:笔|条|单(?!号)|orders|rows|records))`, 'gi');
/** Words that still mean the whole table, unlike those of `本页共20条` or `联通共2笔`. */
const OF_THE_WHOLE = String.raw`(?<!\p{Script=Han})(?:总|一|本次|[当今本]日|以上|导出|查询|结果|记录|订单|交易|充值|账单|明细|成功)*`;
/** Anywhere in a remark: `共：3笔`, `一共有 3 条`, `总笔数 3`; or `3 records` by itself. */
const COUNT_PHRASES = [
  String.raw`${OF_THE_WHOLE}共[有计]?[\s:：|]*(${NUMBER})[\s|]*(?:笔|条|行|单(?!号))`,
  String.raw`${OF_THE_WHOLE}(?:笔数|条数|单数|记录数)[\s为]*(${NUMBER})`,
  String.raw`^#?\s*(${NUMBER})\s*(?:笔|条|orders|rows|records)$`,
].map((pattern) => new RegExp(pattern, 'iu'));
/** A comma among digits parts thousands. */
const CLAUSE_END = /[，；。;]|,(?!\d{3})/;

interface Total {
  label: string;
  kind: 'count' | 'fen';
  /** An amount is in hundredths of what is written. Several if it is not plain which number on the line is meant. */
  candidates: number[];
}

/** A bare number needs no words. */
type Figure = Reason | string;

type Labelled = [label: string, value: string];

/** What a file says of its own totals: in a totals line, under a second header, or in a remark. */
export class StatedTotals {
  private readonly all: (Total & { lineNumber: number })[] = [];
  private secondHeader: Row<string> | undefined;

  /** Whether this line is about totals. `id` and `amount` are its cells in those columns of the table. */
  read(row: Row<string>, id = '', amount = ''): boolean {
    const labels = this.secondHeader?.isBelowHeader === row.isBelowHeader ? this.secondHeader.cells : [];
    this.secondHeader = undefined;
    const filled = row.cells.filter((cell) => cell !== '').map(withPlainDigits);
    const [first = ''] = filled;
    const underHeader = labelled(labels.map((label, place) => [label, row.cells[place] ?? '']));
    if (SUBTOTAL_LINE.test(first)) return true;

    // An order's remark may speak of amounts too.
    const isAnnounced = underHeader !== undefined || TOTALS_LINE.test(first) || isLabel(first);
    if (!isAnnounced && looksLikeId(id) && !isLabel(id)) return false;
    if (isLabel(filled.join('|'))) {
      this.secondHeader = row;
      return true;
    }

    const found = underHeader ?? totalsIn(filled, amount);
    const counts = found?.some(({ kind }) => kind === 'count') ? [] : countsInPhrases(filled);
    const totals = counts.length > 0 ? [...counts, ...(found ?? [])] : found;
    this.all.push(...(totals ?? []).map((total) => ({ ...total, lineNumber: row.number })));
    return totals !== undefined;
  }

  /** Throws unless each stated total fits the rows. `disagreement` gives what it says and what was found, if it does not. */
  verify(disagreement: (total: Total) => [said: Figure, found: Figure] | undefined): void {
    for (const total of this.all) {
      const [said, found] = (disagreement(total) ?? []).map((figure): Reason =>
        typeof figure === 'string' ? { code: 'verbatim', text: figure } : figure,
      );
      if (said && found) throw refusalAt(total.lineNumber, { code: 'other-total', said, found });
    }
  }

  /** For a line that is known to be a row of the table. */
  passOver(): void {
    this.secondHeader = undefined;
  }
}

export function isTotalsLabel(cell: string): boolean {
  return TOTALS_LINE.test(cell) || SUBTOTAL_LINE.test(cell);
}

function totalsIn(cells: string[], amount: string): Total[] | undefined {
  const [first = '', second = ''] = cells;
  const pairs = [...cells.join('|').matchAll(LABELLED)].map(([, label = '', value = '']): Labelled => [
    label,
    value,
  ]);
  const totals = labelled(pairs) ?? (cells.length === 2 ? labelled([[first, second]]) : undefined);
  const isBareSum = cells.length === 1 && first === amount;
  if (totals?.length || !(TOTALS_LINE.test(first) || isBareSum)) return totals;
  const withoutOthers = (cell: string): string =>
    cell.replace(LABELLED, (pair, label: string) => (OTHER_LABEL.test(label) ? '' : pair));
  return unlabelled(cells.map(withoutOthers), amount);
}

/** Undefined if no label is one of a total. */
function labelled(pairs: Labelled[]): Total[] | undefined {
  const totals = pairs.flatMap(([label, written]) => {
    const [kind, fen] = [kindOf(label), parseFen(written)];
    return kind && fen !== undefined ? { label, kind, candidates: [kind === 'count' ? fen / 100 : fen] } : [];
  });
  return totals.length > 0 ? totals.filter(({ label }) => !OTHER_LABEL.test(label)) : undefined;
}

function unlabelled(cells: string[], amount: string): Total[] {
  const text = cells.join('|');
  const inFen = (written: string[]): number[] => written.flatMap((cell) => parseFen(cell) ?? []);
  const counts = inFen(text.match(COUNT_IN_TEXT) ?? []).map((fen) => fen / 100);
  if (counts.length > 1) counts.push(counts.reduce((sum, count) => sum + count));
  // A whole number under the amounts may be the count, with the sum beside it.
  const isPlain = amount.includes('.') && parseFen(amount) !== undefined;
  const amounts = inFen(
    isPlain ? [amount] : [amount, ...cells.toReversed(), ...(text.match(AMOUNT_IN_TEXT) ?? [])],
  );
  const totals: Total[] = [
    { label: '', kind: 'count', candidates: counts },
    { label: '', kind: 'fen', candidates: amounts },
  ];
  return totals.filter(({ candidates }) => candidates.length > 0);
}

function countsInPhrases(cells: string[]): Total[] {
  return cells
    .join('|')
    .split(CLAUSE_END)
    .filter((clause) => !OTHER_LABEL.test(clause))
    .flatMap((label): Total[] => {
      const written = COUNT_PHRASES.map((phrase) => phrase.exec(label)?.[1]).find(Boolean);
      return written ? [{ label, kind: 'count', candidates: [Number(written.replaceAll(',', ''))] }] : [];
    });
}

function withPlainDigits(text: string): string {
  return text.replace(/[０-９]/g, (digit) => digit.normalize('NFKC'));
}

function isLabel(text: string): boolean {
  return !/\d/.test(text) && kindOf(text) !== undefined;
}

function kindOf(label: string): Total['kind'] | undefined {
  return COUNT_LABEL.test(label) ? 'count' : AMOUNT_LABEL.test(label) ? 'fen' : undefined;
}
