import type { UnknownType } from '../../domain/views/statements.js';
import { formatYuan } from '../../lib/money.js';
import { InputError } from '../../lib/reasons/errors.js';
import { parseFen } from '../sheets/cells.js';
import { atLine, type Row } from '../sheets/read-sheet.js';
import type { StatedTotals } from '../sheets/stated-totals.js';
import type { RowType } from './bill-settings.js';

const MAX_UNKNOWN_TYPES = 50;
/** Pinduoduo's table opens with this line, and ends with `#收入合计：1笔50.00元` and the like. */
const TABLE_OPENING = /^-+交易记录明细列表-+$/;
const CLOSING_TOTAL = /^#\s*(收入合计|支出合计|总计):\s*(?:(\d+)\s*笔)?[\s,]*(-?[\d,.]+)\s*元/;

export interface BillRow {
  type: RowType | 'unknown';
  /** As the file has it. */
  word?: string;
  /** As written under the amount or the income. */
  incomeFen: number;
  expenseFen: number;
  /** As written in a column of its own. */
  feeFen: number;
  hasExpenseColumn: boolean;
}

/** What a bill holds beside its payments and refunds. Money that the merchant loses is negative. */
export interface RowsApart {
  feeFen: number;
  otherFen: number;
  unknownTypes: UnknownType[];
}

interface Sum {
  rows: number;
  fen: number;
}

/** Adds up a bill, and holds what it says of itself against that, which is how a cut-off download shows. */
export class BillTotals {
  private readonly byType = new Map<BillRow['type'], Sum>();
  private readonly bySign = new Map<number, Sum>();
  private readonly unknown = new Map<string, Sum>();
  private readonly feeCells = { allFen: 0, ofIncomeFen: 0 };
  private readonly closingTotals: { number: number; label: string; rows?: number; fen?: number }[] = [];
  private expectsClosingTotals = false;
  /** Without a minus or a column of expenses, only a row's type says which way its money went. */
  private isSigned = false;

  get rowsApart(): RowsApart {
    const { allFen, ofIncomeFen } = this.feeCells;
    const fenOf = (type: BillRow['type']): number => sumIn(this.byType, type).fen;
    const outgoing = (fen: number): number => (this.isSigned ? fen : 0 - fen);
    return {
      feeFen: outgoing(fenOf('fee')) + (ofIncomeFen < 0 ? allFen : -allFen),
      otherFen: outgoing(fenOf('other')) + fenOf('unknown'),
      unknownTypes: [...this.unknown].map(([type, { rows, fen }]) => ({
        type,
        rows,
        amountFen: fen,
      })),
    };
  }

  /** Whether the line is one of those around Pinduoduo's table. */
  takeRemark({ number, cells }: Row<string>): boolean {
    const first = cells.find((cell) => cell !== '') ?? '';
    if (TABLE_OPENING.test(first)) this.expectsClosingTotals = true;
    if (!first.startsWith('#')) return false;
    const [, label, rows, amount = ''] =
      CLOSING_TOTAL.exec(cells.join(',').normalize('NFKC').replace(/^,+/, '')) ?? [];
    if (label)
      this.closingTotals.push({
        number,
        label,
        rows: rows ? Number(rows) : undefined,
        fen: parseFen(amount),
      });
    return label !== undefined;
  }

  count({ type, word = '', incomeFen, expenseFen, feeFen, hasExpenseColumn }: BillRow): void {
    const fen = incomeFen + expenseFen;
    this.isSigned ||= hasExpenseColumn || fen < 0;
    add(this.byType, type, fen);
    add(this.bySign, Math.sign(fen), fen);
    this.feeCells.allFen += feeFen;
    if (type === 'income') this.feeCells.ofIncomeFen += feeFen;
    const name = word.slice(0, 60);
    if (type === 'unknown' && (this.unknown.has(name) || this.unknown.size < MAX_UNKNOWN_TYPES))
      add(this.unknown, name, fen);
  }

  verify(stated: StatedTotals): void {
    const [incoming, outgoing, empty] = [
      sumIn(this.bySign, 1),
      sumIn(this.bySign, -1),
      sumIn(this.bySign, 0),
    ];
    const all = { rows: incoming.rows + outgoing.rows, fen: incoming.fen + outgoing.fen };
    if (this.expectsClosingTotals && this.closingTotals.length === 0)
      throw new InputError({ code: 'bill-lacks-totals' });
    for (const total of this.closingTotals) {
      const found = { 收入合计: incoming, 支出合计: outgoing }[total.label] ?? all;
      const { rows = found.rows, fen = NaN } = total;
      // A row of 0.00 may be counted on either side.
      const isRight = rows >= found.rows && rows <= found.rows + empty.rows;
      if (!isRight || (found === outgoing ? -Math.abs(fen) : fen) !== found.fen)
        atLine(total, () => {
          throw new InputError({
            code: 'bill-total-differs',
            said: describe({ rows, fen }),
            found: describe(found),
          });
        });
    }

    // Platforms differ on what a plain total counts, so each of these readings will do.
    const [paid, refunded] = [sumIn(this.byType, 'income'), sumIn(this.byType, 'refund')];
    const { feeFen, otherFen } = this.rowsApart;
    const keptFen = paid.fen - Math.abs(refunded.fen);
    const readings = {
      count: [all.rows + empty.rows, incoming.rows, outgoing.rows, paid.rows, paid.rows + refunded.rows],
      fen: [
        all.fen,
        incoming.fen,
        outgoing.fen,
        -outgoing.fen,
        paid.fen,
        keptFen,
        keptFen + feeFen + otherFen,
      ],
    };
    stated.verify(({ kind, candidates }) => {
      const isStated = (found: number): boolean =>
        candidates.includes(found) || (kind === 'fen' && candidates.includes(found * 100));
      if (readings[kind].some(isStated)) return undefined;
      const [said = 0] = candidates;
      return kind === 'count'
        ? [`${said}`, `${all.rows + empty.rows}`]
        : [formatYuan(said), formatYuan(all.fen)];
    });
  }
}

function sumIn<Key>(sums: Map<Key, Sum>, key: Key): Sum {
  return sums.get(key) ?? { rows: 0, fen: 0 };
}

function add<Key>(sums: Map<Key, Sum>, key: Key, fen: number): void {
  const sum = sumIn(sums, key);
  sums.set(key, { rows: sum.rows + 1, fen: sum.fen + fen });
}

function describe({ rows, fen }: Sum): string {
  return `${formatYuan(fen)} (${rows})`;
}
