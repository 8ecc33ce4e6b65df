import { InputError } from '../input/input-error.js';
import { formatYuan } from '../input/money.js';
import { parseFen } from '../sheets/cells.js';
import type { Line } from '../sheets/csv-file.js';
import type { StatementLine } from './comparison.js';

const TOTALS_LINE = /^#?\s*(合\s*计|总\s*计|汇总|共计|(grand\s+)?totals?\b|sum\b)/i;
const SUBTOTAL_LINE = /^#?\s*(小\s*计|sub-?total)/i;
const COUNT_LABEL = /笔数|单数|条数|总数|count|records|rows|total\s*orders/i;
const AMOUNT_LABEL = /金额|总额|amount/i;
/** Totals of something other than the charges. */
const OTHER_LABEL = /退款|手续费|失败|面值|余额|优惠|处理中|refund|fee|fail|face|balance|pending/i;
const LABELLED = /([^\d:：=,，;；|]+)[:：=]\s*([¥￥]?-?\d{1,3}(?:,\d{3})+(?:\.\d+)?|[¥￥]?-?\d+(?:\.\d+)?)/g;
const COUNTED = /(\d+)\s*(?:笔|条|单(?!号)|orders|rows|records)/i;

interface Claim {
  lineNumber: number;
  kind: 'count' | 'fen';
  value: number;
}

/** Holds what a statement says of itself against its rows, which is how a cut-off download shows. */
export class Totals {
  private readonly claims: Claim[] = [];
  /** Of a second header, whose values are on the next line. */
  private labels: string[] | undefined;
  private readonly sums = { rows: 0, chargedRows: 0, writtenFen: 0, chargedFen: 0, refundedFen: 0 };

  count({ meaning, amountFen }: StatementLine): void {
    const { sums } = this;
    const fen = amountFen ?? 0;
    sums.rows++;
    sums.writtenFen += fen;
    if (meaning === 'charged')
      [sums.chargedRows, sums.chargedFen] = [sums.chargedRows + 1, sums.chargedFen + fen];
    if (meaning === 'refunded') sums.refundedFen += Math.abs(fen);
  }

  /** Whether this line, which is no row of the table, is about totals. `amount` is its cell in the amount column. */
  read({ number: lineNumber, cells }: Line, amount: string | undefined, hasStatus: boolean): boolean {
    const { labels } = this;
    const [first = '', ...others] = cells.filter((cell) => cell !== '');
    const text = [first, ...others].join('|');
    const claim = (label: string, value: string): boolean => this.claim(lineNumber, label, value);
    this.labels = undefined;

    if (labels) return labels.map((label, place) => claim(label, cells[place] ?? '')).includes(true);
    if (SUBTOTAL_LINE.test(first)) return true;
    if (!/\d/.test(text) && (COUNT_LABEL.test(text) || AMOUNT_LABEL.test(text))) {
      this.labels = cells;
      return true;
    }
    if ([...text.matchAll(LABELLED)].map(([, label = '', value = '']) => claim(label, value)).includes(true))
      return true;

    const isBareSum = others.length === 0 && first === amount && !hasStatus;
    if (!TOTALS_LINE.test(first) && !isBareSum) return others.length === 1 && claim(first, others[0] ?? '');
    claim('count', COUNTED.exec(text)?.[1] ?? '');
    const written = [amount, ...others.toReversed(), /[\d,]+\.\d+/.exec(first)?.[0]].find(
      (cell) => parseFen(cell ?? '') !== undefined,
    );
    claim('amount', written ?? '');
    return true;
  }

  /** Suppliers differ on whether failed rows and refunds count, so each of those readings will do. */
  verify(): void {
    const { rows, chargedRows, writtenFen, chargedFen, refundedFen } = this.sums;
    for (const { lineNumber, kind, value } of this.claims) {
      const readings =
        kind === 'count' ? [rows, chargedRows] : [writtenFen, chargedFen, chargedFen - refundedFen];
      if (readings.includes(value)) continue;
      const [said, found] =
        kind === 'count'
          ? [`${value} rows`, `${rows}`]
          : [formatYuan(value), `${formatYuan(chargedFen)} in charges`];
      throw new InputError(
        `line ${lineNumber}: the total says ${said}, but the file has ${found}; the download may be cut off`,
      );
    }
  }

  private claim(lineNumber: number, label: string, written: string): boolean {
    const fen = parseFen(written);
    const kind = COUNT_LABEL.test(label) ? 'count' : AMOUNT_LABEL.test(label) ? 'fen' : undefined;
    if (fen === undefined || !kind) return false;
    if (!OTHER_LABEL.test(label))
      this.claims.push({ lineNumber, kind, value: kind === 'count' ? fen / 100 : fen });
    return true;
  }
}
