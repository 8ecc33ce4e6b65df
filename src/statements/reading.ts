import { InputError } from '../input/input-error.js';
import { readFen, readId, wordKey } from '../sheets/cells.js';
import { atLine, isRemark, MISSHAPEN, type Layout, type Row, type Sheet } from '../sheets/read-sheet.js';
import { SUBTOTAL_LINE, TOTALS_LINE } from '../sheets/stated-totals.js';
import type { StatementLine } from './listing.js';
import type { StatementSettings } from './settings.js';
import { Totals } from './totals.js';

const LINES_PER_PAGE = 2000;
const REFUND_WORD = /退|冲正|冲销|撤|refund|revers/i;
const LOOKS_LIKE_ID = /^[\w-]*\d[\w-]*$/;

type Field = keyof StatementSettings['columns'];
type Status = keyof StatementSettings['statuses'];

export function statementLayout(supplier: string, { columns }: StatementSettings): Layout<Field> {
  return {
    headers: columns,
    required: ['requestId', 'amountYuan', 'status'],
    advice: `set suppliers.${supplier}.statement.columns`,
  };
}

/** Throws at the first line that cannot be trusted, and at the end if the totals disagree. */
export async function* readStatement(
  sheet: Sheet<Field>,
  { statuses }: StatementSettings,
): AsyncIterable<StatementLine[]> {
  const statusOf = statusReader(statuses);
  const totals = new Totals();
  let page: StatementLine[] = [];
  for await (const row of sheet.rows()) {
    const line = atLine(row, () => readRow(row, statusOf, totals));
    if (!line) continue;
    totals.count(line);
    if (page.push(line) < LINES_PER_PAGE) continue;
    yield page;
    page = [];
  }
  totals.verify();
  yield page;
}

function readRow(
  row: Row<Field>,
  statusOf: (word: string) => Status | undefined,
  totals: Totals,
): StatementLine | undefined {
  const { requestId = '', amountYuan = '', status: word = '', type = '' } = row.values ?? {};
  const status = statusOf(word);
  if (status && !TOTALS_LINE.test(requestId) && !SUBTOTAL_LINE.test(requestId)) {
    const id = readId(requestId, 'the request id');
    const amountFen =
      status !== 'charged' && /^-*$/.test(amountYuan) ? null : readFen(amountYuan, 'the amount');
    return {
      requestId: id,
      number: row.number,
      meaning: meaningOf(status, word, type, amountFen),
      amountFen,
    };
  }

  // Its remark may speak of amounts, and it is still no totals line.
  const isRequest = LOOKS_LIKE_ID.test(requestId) && /\p{L}/u.test(word);
  if (!isRequest && (totals.read(row, row.values?.amountYuan) || !row.isBelowHeader || isRemark(row)))
    return undefined;
  if (!row.values) throw new InputError(MISSHAPEN);
  if (word === '') throw new InputError('it has no status, and is not a totals line');
  throw new InputError(
    `the status "${word.slice(0, 40)}" is not known; list it under the supplier's statement.statuses`,
  );
}

function meaningOf(
  status: Status,
  word: string,
  type: string,
  amountFen: number | null,
): StatementLine['meaning'] {
  if (status === 'pending') return status;
  if (status === 'charged') return REFUND_WORD.test(type) || (amountFen ?? 0) < 0 ? 'refunded' : status;
  if (REFUND_WORD.test(word)) return 'refunded';
  // A refund that failed says nothing of the charge.
  return REFUND_WORD.test(type) ? 'pending' : status;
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
