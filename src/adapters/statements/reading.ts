import type { StatementLine } from '../../domain/statements/listing.js';
import { InputError } from '../../lib/reasons/errors.js';
import { isBlank, readFen, wordKey, type Unit } from '../sheets/cells.js';
import { readId } from '../sheets/ids.js';
import { atLine, type Layout, type Row, type Sheet } from '../sheets/read-sheet.js';
import { isRecord } from '../sheets/row-kinds.js';
import { StatedTotals } from '../sheets/stated-totals.js';
import type { StatementSettings } from './settings.js';
import type { SignCheck } from './sign-check.js';
import { Totals } from './totals.js';

const LINES_PER_PAGE = 2000;
const REFUND_WORD = /退|冲正|冲销|撤|refund|revers/i;
/** Where the type is the product's, as in 慢充(不可退款). */
const REFUND_TERMS = /(可|不|无|支持|能)退款?|refundable|no.refund/gi;
const PART_WORD = /部分|partial|partly|\bpart\b/i;

type Field = keyof StatementSettings['columns'];
type Status = keyof StatementSettings['statuses'];

interface Reading {
  statusOf: (word: string) => Status | undefined;
  stated: StatedTotals;
  unit: Unit;
  negativeCharges?: boolean;
  signs?: SignCheck;
}

export function statementLayout(supplier: string, { columns }: StatementSettings): Layout<Field> {
  return {
    headers: columns,
    required: ['requestId', 'amountYuan', 'status'],
    amounts: ['amountYuan'],
    advice: { code: 'set-columns', setting: `suppliers.${supplier}.statement.columns` },
  };
}

/** Throws at the first line that cannot be trusted, and after the last page if the signs or the totals are wrong. */
export async function* readStatement(
  sheet: Sheet<Field>,
  settings: StatementSettings,
  signs?: SignCheck,
): AsyncIterable<StatementLine[]> {
  const { statuses, negativeCharges } = settings;
  const reading: Reading = {
    statusOf: statusReader(statuses),
    stated: new StatedTotals(),
    unit: settings.unit,
    negativeCharges,
    signs,
  };
  const totals = new Totals();
  let page: StatementLine[] = [];
  for await (const rows of sheet.pages()) {
    for (const row of rows) {
      reading.unit = row.units.amountYuan ?? settings.unit;
      const line = atLine(row, () => readRow(row, reading));
      if (!line) continue;
      totals.count(line);
      if (page.push(line) < LINES_PER_PAGE) continue;
      yield page;
      page = [];
    }
  }
  yield page;
  await signs?.verify();
  totals.verify(reading.stated, reading);
}

function readRow(
  row: Row<Field>,
  { statusOf, stated, unit, negativeCharges, signs }: Reading,
): StatementLine | undefined {
  const { requestId = '', amountYuan = '', status: word = '', type = '' } = row.values;
  const status = statusOf(word);
  if (!isRecord(row, { id: requestId, amount: amountYuan, hasKnownStatus: status !== undefined }, stated))
    return undefined;
  if (word === '') throw new InputError({ code: 'row-without-status' });
  if (!status) throw new InputError({ code: 'unlisted-status', word: word.slice(0, 40) });

  const id = readId(requestId, 'the request id');
  const writtenFen =
    status !== 'charged' && isBlank(amountYuan) ? null : readFen(amountYuan, 'the amount', unit);
  const amountFen = negativeCharges && writtenFen ? -writtenFen : writtenFen;
  const line = { requestId: id, number: row.number, ...meaningOf(status, word, type, amountFen) };
  if (status === 'charged' && amountFen && !isRefundType(type)) signs?.count(line);
  return line;
}

function meaningOf(
  status: Status,
  word: string,
  type: string,
  writtenFen: number | null,
): Pick<StatementLine, 'meaning' | 'amountFen'> {
  const isOfRefund = isRefundType(type);
  const refund = (): StatementLine['meaning'] =>
    PART_WORD.test(`${word} ${type}`) ? 'part-refunded' : 'refunded';
  // Such a row is an entry of its own, like one with a minus, and not the charge's present state.
  const amountFen = isOfRefund && writtenFen ? -Math.abs(writtenFen) : writtenFen;
  if (status === 'pending') return { meaning: status, amountFen };
  if (status === 'charged')
    return { meaning: isOfRefund || (amountFen ?? 0) < 0 ? refund() : status, amountFen };
  if (REFUND_WORD.test(word)) return { meaning: refund(), amountFen };
  // A refund that failed says nothing of the charge.
  return { meaning: isOfRefund ? 'pending' : status, amountFen: writtenFen };
}

function isRefundType(type: string): boolean {
  return REFUND_WORD.test(type.replace(REFUND_TERMS, ''));
}

function statusReader(statuses: StatementSettings['statuses']): (word: string) => Status | undefined {
  const byKey = new Map(
    (Object.keys(statuses) as Status[]).flatMap((status) =>
      statuses[status].map((word) => [wordKey(word), status] as const),
    ),
  );
  // Nearly every row has one of a few spellings.
  const known = new Map<string, Status>();
  return (word) => {
    const status = known.get(word) ?? byKey.get(wordKey(word));
    if (status && known.size < 100) known.set(word, status);
    return status;
  };
}
