import { InputError } from '../../lib/reasons/errors.js';
import { looksLikeId } from './ids.js';
import type { Row } from './read-sheet.js';
import { isTotalsLabel, type StatedTotals } from './stated-totals.js';

/** With `status`, a line that looks like a remark is a record if it has one: a status may be a bare digit. */
type KeyCells = Partial<Record<'id' | 'status' | 'amount', string>> & { hasKnownStatus: boolean };

/** Whether a line is a record, as opposed to a title, a remark or a total. Totals are noted in `stated`. */
export function isRecord(row: Row<string>, cells: KeyCells, stated: StatedTotals): boolean {
  const { id = '', status = '', amount, hasKnownStatus } = cells;
  // Whatever its id looks like, and whatever its other cells say of amounts.
  if (hasKnownStatus && !isTotalsLabel(id) && (row.fits || id !== '')) stated.passOver();
  else if (stated.read(row, id, amount) || !row.isBelowHeader) return false;
  else if (isRemark(row) && !(row.fits && /[^#=-]/.test(status))) return false;
  if (!row.fits) throw new InputError({ code: 'misshapen-row' });
  return true;
}

/** A comment, or words alone in a line, unlike order `#1001` or the start of a row that was cut off. */
function isRemark({ cells }: Row<string>): boolean {
  const [first = '', ...others] = cells.filter((cell) => cell !== '');
  const isOrderNumber = looksLikeId(first) && /\d/.test(first) && !/\d{4}-\d\d-\d\d$/.test(first);
  const isComment = /^#./.test(first) && !isOrderNumber;
  const isRule = /^[#=-]+$/.test(cells.join(''));
  return isComment || isRule || (others.length === 0 && /^(--|==)|[\s:：]|^\p{Script=Han}+$/u.test(first));
}
