// 01/03/2026 is in March or in January, and only the rest of its column can tell.
import type { Sheet } from './read-sheet.js';

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const YEAR_LAST = /^(\d\d?|[a-z]{3,9})[-/. ]+(\d\d?|[a-z]{3,9})[-/., ]+(\d{4})\b/i;
const TWELVE_HOURS = /\b(0?[1-9]|1[0-2])(:\d\d(?::\d\d)?) ?([ap])m$/i;

type DateOrder = 'day-first' | 'month-first';

/** Resolves to a function that puts the year first in that column's dates. One that stays ambiguous is left as it is. */
export async function dateNormaliser<Field extends string>(
  sheet: Sheet<Field>,
  field: Field,
): Promise<(text: string) => string> {
  const order = await orderOfColumn(sheet, field);
  return (written) => {
    const text = written
      .normalize('NFKC')
      .replace(
        TWELVE_HOURS,
        (_, hour: string, rest: string, half: string) =>
          `${(Number(hour) % 12) + (/p/i.test(half) ? 12 : 0)}${rest}`,
      );
    return text.replace(YEAR_LAST, (whole, first: string, second: string, year: string) => {
      if (!order && first !== second) return whole;
      const [day, month] = order === 'day-first' ? [first, second] : [second, first];
      const monthNumber = Number(month) || MONTHS.indexOf(month.slice(0, 3).toLowerCase()) + 1;
      return monthNumber >= 1 && monthNumber <= 12 ? `${year}-${monthNumber}-${day}` : whole;
    });
  };
}

/** Reads no further than the first date that tells, or that has its year first. */
async function orderOfColumn<Field extends string>(
  sheet: Sheet<Field>,
  field: Field,
): Promise<DateOrder | undefined> {
  for await (const rows of sheet.pages()) {
    for (const { values, isBelowHeader } of rows) {
      const text = values[field]?.normalize('NFKC');
      if (text === undefined ? isBelowHeader : /^\d{4}/.test(text)) return undefined;
      const [, first, second] = YEAR_LAST.exec(text ?? '') ?? [];
      if (first === undefined || second === undefined) continue;
      if (Number(first) > 12 || /\D/.test(second)) return 'day-first';
      if (Number(second) > 12 || /\D/.test(first)) return 'month-first';
    }
  }
  return undefined;
}
