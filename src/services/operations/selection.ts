// What selecting orders and selecting messages have in common.
import { z } from 'zod';
import type { Config } from '../../adapters/settings/schema.js';
import type { Preview } from '../../domain/views/fields.js';
import type { ParkedGroup } from '../../domain/views/status.js';
import type { ReasonCode } from '../../lib/reasons/english.js';
import { InputError } from '../../lib/reasons/errors.js';
import { describeReason, type Reason } from '../../lib/reasons/reason.js';
import { LANGUAGES } from '../../lib/reasons/terms.js';
import { timeBound } from '../../lib/time/zoned-time.js';

/** The most that one answer lists, and that one action on orders takes. */
export const MAX_LISTED = 10_000;

type AllFields<Own> = Own & { reason: z.ZodString } & Record<'since' | 'until', z.ZodType<number>>;

export type QuerySchema<Own extends z.ZodRawShape> = z.ZodObject<
  { [Name in keyof AllFields<Own>]: z.ZodOptional<AllFields<Own>[Name]> },
  z.core.$strict
>;

/** Adds the fields that both have. All are optional. */
export function querySchema<Own extends z.ZodRawShape>(own: Own, zone: string): QuerySchema<Own> {
  const reason = z
    .string('must be text')
    .describe('Why they are parked, exactly, in English or Chinese; or its code');
  const range = { since: timeBound(zone, 'start'), until: timeBound(zone, 'end') };
  return z.strictObject({ ...own, reason, ...range }).partial();
}

export function refuseReversedRange(range: { since?: number; until?: number }): void {
  if ((range.since ?? 0) > (range.until ?? Infinity)) throw new InputError({ code: 'time-range-reversed' });
}

/** A misspelt name would otherwise look like "nothing to do". One that was dropped may still have work. */
export async function refuseUnknownName(
  party: 'platform' | 'supplier' | 'product' | 'app',
  name: string | undefined,
  config: Config,
  hasWork: () => Promise<boolean>,
): Promise<void> {
  if (name === undefined || config[`${party}s`].has(name) || (await hasWork())) return;
  throw new InputError({
    code: 'unknown-party',
    party,
    name,
    subject: party === 'app' ? 'message' : 'order',
  });
}

/** The reasons in force that have this code, or that a person would see as this text. */
export async function reasonsShownAs(
  text: string | undefined,
  search: { parkedByReason(): Promise<ParkedGroup[]> },
): Promise<Reason[] | undefined> {
  if (text === undefined) return undefined;
  // A reason picks orders as surely as their numbers do, and this one would pick every colleague's.
  if (text === ('operator-hold' satisfies ReasonCode)) throw new InputError({ code: 'hold-needs-note' });
  const reasons = (await search.parkedByReason()).map(({ reasonCode }) => reasonCode);
  return reasons.filter(
    (reason) =>
      reason.code === text || LANGUAGES.some((language) => describeReason(reason, language) === text),
  );
}

export function previewOf(found: [id: string, version: number, name: string][]): Preview {
  const taken = found.slice(0, MAX_LISTED);
  return {
    versions: Object.fromEntries(taken.map(([id, version]) => [id, version])),
    names: Object.fromEntries(taken.map(([id, , name]) => [id, name])),
    more: found.length > MAX_LISTED,
  };
}

export function isEmpty(filter: object): boolean {
  return Object.values(filter).every((value) => value === undefined);
}
