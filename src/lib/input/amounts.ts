import { z } from 'zod';
import { MAX_FEN } from '../money.js';
import { numberAsText, requiredOr, wholeNumber } from './fields.js';

const YUAN = /^(\d{1,12})(?:\.(\d+))?$/;

const EXPECTED = 'must be an amount in yuan with at most two decimals, such as 49.80';

/** An amount that a user or a platform states in yuan, as fen. */
export const yuanAsFen = z
  .preprocess(numberAsText, z.string(requiredOr(EXPECTED)).regex(/^\d{1,12}(\.\d\d?0*)?$/, EXPECTED))
  .transform(roundToFen)
  .pipe(z.number());

export const fenAmount = wholeNumber(0, MAX_FEN);

/** Suppliers quote tenths of a fen. Decimal digits are used, since 1.005 * 100 is below 100.5. */
export function roundToFen(yuan: unknown): number | undefined {
  const text = numberAsText(yuan);
  const [, whole, decimals = ''] = (typeof text === 'string' ? YUAN.exec(text) : null) ?? [];
  if (whole === undefined) return undefined;
  const digits = decimals.padEnd(3, '0');
  return Number(whole + digits.slice(0, 2)) + (digits.charAt(2) >= '5' ? 1 : 0);
}

/** An amount that a supplier states in fen, perhaps quoted or as `4950.0`. */
export function wholeFen(fen: unknown): number | undefined {
  return fenAmount.safeParse(fen).data;
}

/** An account on credit has a balance below 0. */
export function balanceInFen(amount: string | undefined, read = roundToFen): number | undefined {
  const fen = read(amount?.replace(/^-/, ''));
  return fen && amount?.startsWith('-') ? -fen : fen;
}
