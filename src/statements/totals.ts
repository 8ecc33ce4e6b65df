import { InputError } from '../input/input-error.js';
import { formatYuan } from '../input/money.js';
import { statedTotals, type StatedTotal } from '../sheets/stated-totals.js';
import type { Line } from '../sheets/csv-file.js';
import type { StatementLine } from './listing.js';

/** Holds what a statement says of itself against its rows, which is how a cut-off download shows. */
export class Totals {
  private readonly stated: (StatedTotal & { lineNumber: number })[] = [];
  /** If it was no row of the table, since it may be a second header. */
  private lineAbove: string[] = [];
  private readonly sums = { rows: 0, chargedRows: 0, writtenFen: 0, chargedFen: 0, refundedFen: 0 };

  count({ meaning, amountFen }: StatementLine): void {
    const { sums } = this;
    const fen = amountFen ?? 0;
    this.lineAbove = [];
    sums.rows++;
    sums.writtenFen += fen;
    if (meaning === 'refunded') sums.refundedFen += Math.abs(fen);
    if (meaning !== 'charged') return;
    sums.chargedRows++;
    sums.chargedFen += fen;
  }

  /** Whether this line, which is no row of the table, is about totals. `amount` is its cell in the amount column. */
  read({ number: lineNumber, cells }: Line, amount: string | undefined): boolean {
    const totals = statedTotals(cells, { lineAbove: this.lineAbove, amount });
    this.lineAbove = cells;
    this.stated.push(...(totals ?? []).map((total) => ({ ...total, lineNumber })));
    return totals !== undefined;
  }

  /** Suppliers differ on whether failed rows and refunds count, so each of those readings will do. */
  verify(): void {
    const { rows, chargedRows, writtenFen, chargedFen, refundedFen } = this.sums;
    for (const { lineNumber, kind, candidates } of this.stated) {
      const readings =
        kind === 'count' ? [rows, chargedRows] : [writtenFen, chargedFen, chargedFen - refundedFen];
      if (candidates.some((value) => readings.includes(value))) continue;
      const [value = 0] = candidates;
      const [said, found] =
        kind === 'count'
          ? [`${value} rows`, `${rows}`]
          : [formatYuan(value), `${formatYuan(chargedFen)} in charges`];
      throw new InputError(
        `line ${lineNumber}: the total says ${said}, but the file has ${found}; the download may be cut off`,
      );
    }
  }
}
