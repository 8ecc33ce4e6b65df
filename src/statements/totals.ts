import { InputError } from '../input/input-error.js';
import { formatYuan } from '../input/money.js';
import type { StatedTotals } from '../sheets/stated-totals.js';
import type { StatementLine } from './listing.js';

/** Holds what a statement says of itself against its rows, which is how a cut-off download shows. */
export class Totals {
  private readonly sums = { rows: 0, chargedRows: 0, writtenFen: 0, chargedFen: 0, refundedFen: 0 };

  count({ meaning, amountFen }: StatementLine): void {
    const { sums } = this;
    const fen = amountFen ?? 0;
    sums.rows++;
    sums.writtenFen += fen;
    if (meaning === 'refunded') sums.refundedFen += Math.abs(fen);
    if (meaning !== 'charged') return;
    sums.chargedRows++;
    sums.chargedFen += fen;
  }

  /** Suppliers differ on whether failed rows and refunds count, so each of those readings will do. */
  verify(stated: StatedTotals): void {
    const { rows, chargedRows, writtenFen, chargedFen, refundedFen } = this.sums;
    for (const { lineNumber, kind, candidates } of stated.all) {
      const readings =
        kind === 'count'
          ? [rows, chargedRows]
          : [writtenFen, chargedFen, chargedFen - refundedFen, chargedFen + refundedFen];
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
