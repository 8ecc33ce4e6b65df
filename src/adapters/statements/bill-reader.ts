import type { StatementLine } from '../../domain/statements/listing.js';
import { readFen, wordKey } from '../sheets/cells.js';
import { LongIds, readId } from '../sheets/ids.js';
import { atLine, type Layout, type Row, type Sheet } from '../sheets/read-sheet.js';
import { isRecord } from '../sheets/row-kinds.js';
import { StatedTotals } from '../sheets/stated-totals.js';
import type { BillColumn, BillSettings, RowType } from './bill-settings.js';
import { BillTotals, type BillRow, type RowsApart } from './bill-totals.js';

const LINES_PER_PAGE = 2000;
const BLANK = /^[-/]*$/;
const ORDER_NUMBER = 'the order number';

export function billLayout(platform: string, { columns }: BillSettings): Layout<BillColumn> {
  return {
    headers: columns,
    required: ['outOrderId', 'amountYuan'],
    amounts: ['amountYuan', 'expenseYuan', 'feeYuan'],
    advice: { code: 'bill-columns', platform },
  };
}

/** A platform's payments and refunds become lines. Its fees and the rest are only added up. */
export class BillReader {
  private readonly stated = new StatedTotals();
  private readonly totals = new BillTotals();
  private readonly longIds = new LongIds(ORDER_NUMBER);
  private readonly typesByWord = new Map<string, RowType | undefined>();

  constructor(private readonly settings: BillSettings) {}

  /** Known once the pages have been read. */
  get rowsApart(): RowsApart {
    return this.totals.rowsApart;
  }

  /** Throws at the first line that cannot be trusted, and after the last page if the totals are wrong. */
  async *pages(sheet: Sheet<BillColumn>): AsyncIterable<StatementLine[]> {
    let page: StatementLine[] = [];
    for await (const rows of sheet.pages()) {
      for (const row of rows) {
        const line = atLine(row, () => this.readRow(row));
        if (!line || page.push(line) < LINES_PER_PAGE) continue;
        yield page;
        page = [];
      }
    }
    yield page;
    this.longIds.refuseIfRounded();
    this.totals.verify(this.stated);
  }

  private readRow(row: Row<BillColumn>): StatementLine | undefined {
    const { outOrderId = '', amountYuan = '', type: word } = row.values;
    const named = word === undefined ? undefined : this.typeOf(word);
    const cells = { id: outOrderId, amount: amountYuan, hasKnownStatus: named !== undefined };
    if (this.totals.takeRemark(row) || !isRecord(row, cells, this.stated)) return undefined;

    const amounts = {
      incomeFen: this.fenIn(row, 'amountYuan'),
      expenseFen: -Math.abs(this.fenIn(row, 'expenseYuan')),
      feeFen: this.fenIn(row, 'feeYuan'),
    };
    const fen = amounts.incomeFen + amounts.expenseFen;
    const type = typeByAmount(word === undefined ? 'income' : named, fen, BLANK.test(outOrderId));
    this.totals.count({ type, word, hasExpenseColumn: 'expenseYuan' in row.values, ...amounts });
    if (type !== 'income' && type !== 'refund') return undefined;

    const id = readId(outOrderId, ORDER_NUMBER);
    this.longIds.add(id, row.number);
    return type === 'income'
      ? { requestId: id, number: row.number, meaning: 'charged', amountFen: fen }
      : { requestId: id, number: row.number, meaning: 'refunded', amountFen: -Math.abs(fen) };
  }

  private fenIn({ values, units }: Row<BillColumn>, column: BillColumn): number {
    const text = values[column] ?? '';
    return text === '0' || BLANK.test(text)
      ? 0
      : readFen(text, 'the amount', units[column] ?? this.settings.unit);
  }

  private typeOf(word: string): RowType | undefined {
    if (this.typesByWord.has(word)) return this.typesByWord.get(word);
    const key = wordKey(word);
    const names = (listed: string): boolean =>
      listed.endsWith('*') ? key.startsWith(wordKey(listed.slice(0, -1))) : key === wordKey(listed);
    const { types } = this.settings;
    const type = (Object.keys(types) as RowType[]).find((name) => types[name].some(names));
    // Nearly every row has one of a few spellings.
    if (this.typesByWord.size < 100) this.typesByWord.set(word, type);
    return type;
  }
}

function typeByAmount(named: RowType | undefined, fen: number, lacksOrder: boolean): BillRow['type'] {
  if (named !== 'income' && named !== 'refund') return named ?? 'unknown';
  if (lacksOrder) return 'other';
  return fen < 0 ? 'refund' : named;
}
