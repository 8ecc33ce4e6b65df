// A workbook stores dates and ids as numbers, and only a cell's format tells them from amounts.
import dayjs from 'dayjs';
import utc from 'dayjs/plugin/utc.js';
import { isDateFormat } from 'numfmt';
import { DAY_MS } from '../../lib/duration.js';
import { EXACT_DIGITS } from './ids.js';

dayjs.extend(utc);

/** The formats that need no definition (ECMA-376 part 1, 18.8.30), with the East Asian and Thai ones. */
const BUILT_IN_DATE_IDS = [
  [14, 22],
  [27, 36],
  [45, 47],
  [50, 58],
  [71, 81],
] as const;
const DAY_ZERO = { 1900: Date.UTC(1899, 11, 30), 1904: Date.UTC(1904, 0, 1) };

export type DateSystem = keyof typeof DAY_ZERO;
export type NumberFormat = (value: number) => string;

/** `code` is absent for a built-in format. */
export function numberFormat(id: number, code: string | undefined, dateSystem: DateSystem): NumberFormat {
  const isDate =
    code === undefined
      ? BUILT_IN_DATE_IDS.some(([first, last]) => first <= id && id <= last)
      : isDateFormat(code);
  if (isDate) return (days) => wallClock(DAY_ZERO[dateSystem] + days * DAY_MS);
  if (code === undefined || !/^0+$/.test(code)) return plainNumber;
  // The leading zeros of an id may be in its format alone.
  return (value) => plainNumber(value).replace(/^\d+$/, (digits) => digits.padStart(code.length, '0'));
}

export function plainNumber(value: number): string {
  return Math.abs(value) >= 10 ** EXACT_DIGITS
    ? value.toExponential(5).toUpperCase()
    : String(Number(value.toPrecision(EXACT_DIGITS)));
}

/** A workbook's times have no zone, and are a hair off the whole second. */
export function wallClock(time: number | string): string {
  return dayjs.utc(time).add(500, 'millisecond').format('YYYY-MM-DD HH:mm:ss');
}
