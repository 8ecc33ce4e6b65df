// For vendors that document few of their errors: the built-in readings, and the user's own.
import { z } from 'zod';
import { keyword, namedSection, section } from '../../lib/input/setting-fields.js';
import { HTTP_STATUS } from './description/answers.js';
import { ERROR_READINGS, type Reading } from './description/readings.js';

export type CodeTable = Partial<Record<Reading, number[]>>;
export type OwnReadings = Record<'charge' | 'query', ReadonlyMap<string, Reading>>;

/** These vendors answer 200 even to an error, so any other status is not theirs. */
export const HTTP_OK = { [HTTP_STATUS]: '200' };

export function ownReadings(key: z.ZodType<string>): z.ZodType<OwnReadings> {
  return section(
    z.strictObject({
      charge: namedSection(key, keyword(...ERROR_READINGS.charge)),
      query: namedSection(key, keyword(...ERROR_READINGS.query)),
    }),
  );
}

export const errorCodes = ownReadings(
  z.string().regex(/^-?[1-9]\d*$/, 'must be named by an error code other than 0'),
);

/** By code. The user's own win. */
export function readingsOf(builtIn: CodeTable, own: ReadonlyMap<string, Reading>): Map<string, Reading> {
  const listed = Object.entries(builtIn).flatMap(([reading, codes]) =>
    codes.map((code) => [String(code), reading as Reading] as const),
  );
  return new Map([...listed, ...own]);
}

/** The same as the rules of a description, for a vendor whose code is in `field`. */
export function rulesOf(field: string, builtIn: CodeTable, own: ReadonlyMap<string, Reading>): object[] {
  return [...readingsOf(builtIn, own)].map(([code, is]) => ({ when: { ...HTTP_OK, [field]: code }, is }));
}
