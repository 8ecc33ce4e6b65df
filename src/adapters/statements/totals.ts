import { isRefund, type StatementLine } from '../../domain/statements/listing.js';
import { formatYuan } from '../../lib/money.js';
import type { Unit } from '../sheets/cells.js';
import type { StatedTotals } from '../sheets/stated-totals.js';
import { isLabelInFen } from '../sheets/units.js';

/** Holds what a statement says of itself against its rows, which is how a cut-off download shows. */
export class Totals {
  private readonly sums = { rows: 0, chargedRows: 0, writtenFen: 0, chargedFen: 0, refundedFen: 0 };

  count(line: StatementLine): void {
    const { meaning, amountFen } = line;
    const { sums } = this;
    const fen = amountFen ?? 0;
    sums.rows++;
    sums.writtenFen += fen;
    if (isRefund(line)) sums.refundedFen += Math.abs(fen);
    if (meaning !== 'charged') return;
    sums.chargedRows++;
    sums.chargedFen += fen;
  }

  /** Suppliers differ on whether failed rows and refunds count, so each of those readings will do. */
  verify(stated: StatedTotals, { unit, negativeCharges }: { unit: Unit; negativeCharges?: boolean }): void {
    const { rows, chargedRows, writtenFen, chargedFen, refundedFen } = this.sums;
    stated.verify(({ kind, label, candidates: written }) => {
      // Under a column in fen, a total may be in either unit.
      const isInFen = kind === 'fen' && (unit === 'fen' || isLabelInFen(label));
      const scaled = isInFen
        ? written.flatMap((value) => [value / 100, value].filter(Number.isInteger))
        : written;
      const candidates = negativeCharges ? scaled.flatMap((value) => [value, -value]) : scaled;
      const readings =
        kind === 'count'
          ? [rows, chargedRows]
          : [writtenFen, chargedFen, chargedFen - refundedFen, chargedFen + refundedFen];
      if (candidates.some((value) => readings.includes(value))) return undefined;
      const [value = 0] = candidates;
      return kind === 'count'
        ? [{ code: 'row-count', rows: value }, `${rows}`]
        : [formatYuan(value), { code: 'sum-of-charges', amount: formatYuan(chargedFen) }];
    });
  }
}
