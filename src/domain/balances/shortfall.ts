// Holds a supplier's balance against our requests. docs/unattended.md has the same rule in words.
import { md5 } from '../../lib/digest.js';
import type { Discrepancy } from '../orders/discrepancy.js';
import type { Debit } from './debits.js';

/** A smaller gap is carried forward until it has grown to this. */
export const LEAST_SHORTFALL_FEN = 100;

/** A charge may become visible this long after its time, so each reading looks back over the end of the one before. */
const COMMITTED_WITHIN_MS = 5 * 60_000;

interface Total {
  fen: number;
  count: number;
  /** Those with no bound, which `fen` leaves out. */
  unbounded: number;
}

/** What one reading of an account leaves for the next. */
export interface BalanceWatch {
  /** The least that the balance can be, if no request but the counted charges has taken anything. */
  floorFen: number;
  /** How much too high the floor may be, since suppliers quote tenths of a fen and we keep whole ones. */
  roundingFen: number;
  /** The floor allows for every charge before this time, and for the `counted` ones since. */
  since: number;
  counted: Total;
}

export interface BalanceReading {
  balanceFen: number;
  /** The balance shows every charge from before this time. */
  shownUntil: number;
  /** Read after the balance: all that are open, and the charges from `chargesNeededFrom` on. */
  debits: Debit[];
}

export interface BalanceVerdict {
  watch: BalanceWatch;
  /** Null if it cannot be told, since a request has no bound on its cost. */
  shortfallFen: number | null;
}

export function chargesNeededFrom(watch: BalanceWatch | undefined, shownUntil: number): number {
  return watch?.since ?? shownUntil - COMMITTED_WITHIN_MS;
}

/** The floor follows the balance up, but down only by our charges and by what has been reported. */
export function judgeBalance(
  before: BalanceWatch | undefined,
  { balanceFen, shownUntil, debits }: BalanceReading,
): BalanceVerdict {
  const chargedSince = (time: number): Total =>
    totalOf(debits.filter(({ chargedAt = Infinity }) => chargedAt >= time && chargedAt < shownUntil));
  const since = Math.max(before?.since ?? -Infinity, shownUntil - COMMITTED_WITHIN_MS);
  const verdict = (shortfallFen: number | null, floorFen = balanceFen, roundingFen = 0): BalanceVerdict => ({
    shortfallFen,
    watch: { floorFen, roundingFen, since, counted: chargedSince(since) },
  });
  if (!before) return verdict(0);

  const charged = chargedSince(before.since);
  const floorFen = before.floorFen - (charged.fen - before.counted.fen);
  if (charged.unbounded > before.counted.unbounded) return verdict(null);
  if (balanceFen >= floorFen) return verdict(0);

  const newRoundingFen = (charged.count - before.counted.count) / 2;
  const roundingFen = Math.min(before.roundingFen + newRoundingFen, floorFen - balanceFen);
  const open = totalOf(debits.filter(({ chargedAt = Infinity }) => chargedAt >= shownUntil));
  if (open.unbounded > 0) return verdict(null, floorFen, roundingFen);
  const gapFen = floorFen - open.fen - balanceFen;
  return gapFen < LEAST_SHORTFALL_FEN + roundingFen + open.count / 2
    ? verdict(0, floorFen, roundingFen)
    : verdict(gapFen, floorFen - gapFen);
}

export function balanceShortfall(
  supplier: string,
  { shortfallFen, balanceFen, at }: { shortfallFen: number; balanceFen: number; at: number },
): Discrepancy {
  return {
    id: md5(`${supplier} ${at} ${balanceFen} balance-shortfall`).slice(0, 16),
    kind: 'balance-shortfall',
    supplier,
    amountFen: -shortfallFen,
    occurredAt: at,
    cause: { code: 'balance-shortfall', supplier, balanceFen, shortfallFen },
  };
}

function totalOf(debits: Debit[]): Total {
  return {
    fen: debits.reduce((sum, { mostFen }) => sum + (mostFen ?? 0), 0),
    count: debits.length,
    unbounded: debits.filter(({ mostFen }) => mostFen === null).length,
  };
}
