import type { Attribution } from '../../engine/records/attribution.js';
import { spanOfDays } from '../../lib/time/zoned-time.js';

/** Whose statement it is. A platform's is also called its bill. */
export interface Party {
  side: 'supplier' | 'platform';
  name: string;
}

/** YYYY-MM-DD, in the configured zone. Both are included. */
export interface Days {
  firstDay: string;
  lastDay: string;
}

export interface StatementTotals {
  /** What a supplier charged, or a platform paid. */
  chargedFen: number;
  refundedFen: number;
  /** These two are a platform's, and negative where they take the merchant's money. */
  feeFen: number;
  otherFen: number;
}

export interface Statement extends Days {
  id: string;
  party: Party;
  lineCount: number;
  /** Of its references and what it says of each. */
  digest: string;
  /** What is expected of those days, and is still given time. */
  heldCount: number;
  /** Format 1 kept neither this nor the totals. */
  origin: { name: string; actor: string; isFetched?: true } | null;
  totals: StatementTotals | null;
  withdrawal: (Attribution & { at: number }) | null;
  /** False until all of it has been compared with the books. */
  isReviewed: boolean;
  /** Its days stay reconciled, but its lines are gone. */
  isPruned: boolean;
}

export function partyOf({ supplier, platform }: Partial<Record<Party['side'], string | null>>): Party {
  return supplier ? { side: 'supplier', name: supplier } : { side: 'platform', name: platform ?? '' };
}

export function coversDay({ firstDay, lastDay }: Days, day: string): boolean {
  return firstDay <= day && day <= lastDay;
}

export function covers(days: Days, other: Days): boolean {
  return coversDay(days, other.firstDay) && coversDay(days, other.lastDay);
}

/** The ids of those whose lines count. */
export function countedOf(statements: Statement[]): ReadonlySet<string> {
  return new Set(statements.filter(({ isPruned }) => !isPruned).map(({ id }) => id));
}

/** The end of the last day whose lines are gone, or -1. `statements` are in order of day. */
export function prunedUntilOf(statements: Statement[], timezone: string): number {
  const last = statements.findLast(({ isPruned }) => isPruned);
  return last ? spanOfDays(last.firstDay, last.lastDay, timezone).until : -1;
}
