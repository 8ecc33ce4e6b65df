// What the lines for one request, or for one order of a platform, add up to.

export interface StatementLine {
  /** In a platform's bill, its order number. */
  requestId: string;
  /** In the file. */
  number: number;
  meaning: 'charged' | 'failed' | 'refunded' | 'part-refunded' | 'pending';
  amountFen: number | null;
}

export interface Listing {
  state: 'charged' | 'failed' | 'pending' | 'refund-only';
  /** Those that were not taken back. */
  charges: number;
  amountFen: number | null;
  /** What the supplier has kept in all. */
  netFen: number;
  /** Why it could be read another way, and so must not settle an order. */
  doubt?:
    'refund-of-part' | 'refund-unknown' | 'refund-pending' | 'refund-above-charge' | 'charged-and-failed';
}

/** `wholeRefundFen` is the least that a refund of the whole charge can be. */
export function listingOf(lines: StatementLine[], wholeRefundFen: number): Listing {
  const having = (meaning: StatementLine['meaning']): StatementLine[] =>
    lines.filter((line) => line.meaning === meaning);
  const [charged, refunded, failed] = [having('charged'), lines.filter(isRefund), having('failed')];
  const refundsFen = refunded.flatMap(({ amountFen }) => (amountFen ? [amountFen] : []));

  if (charged.length === 0) {
    // The charge may be in a file that has not come, or this supplier may write its charges with a minus.
    const netFen = sum(refundsFen);
    if (netFen < 0) return { state: 'refund-only', charges: 0, amountFen: null, netFen };
    const mayBeOfPart =
      refunded.some(
        ({ meaning, amountFen }) =>
          meaning === 'part-refunded' || !amountFen || Math.abs(amountFen) < wholeRefundFen,
      ) || failed.some(isNegative);
    return {
      state: refunded.length + failed.length > 0 ? 'failed' : 'pending',
      charges: 0,
      amountFen: null,
      netFen: 0,
      doubt: mayBeOfPart ? 'refund-of-part' : undefined,
    };
  }

  const largestFen = charged.reduce((most, { amountFen }) => Math.max(most, amountFen ?? 0), 0);
  // Its cell is empty or 0.00, or repeats the whole charge beside words that say it is of a part.
  const unknown = refunded.filter(
    (line) => !line.amountFen || (line.meaning === 'part-refunded' && Math.abs(line.amountFen) >= largestFen),
  );
  const { chargesFen, restFen } = withoutWholeRefunds(
    charged,
    refunded.filter((line) => !unknown.includes(line)),
  );
  const netFen = sum(chargesFen) - sum(restFen);
  const keptFen = netFen - failed.length * largestFen;
  const hasAmounts = charged.every(({ amountFen }) => amountFen !== null);
  const isGivenBack = hasAmounts && restFen.length > 0 && netFen <= 0;
  // Refunds in parts may add up to one of several charges.
  const reversals = failed.length + Math.floor(sum(restFen) / (largestFen || Infinity));
  const charges = isGivenBack ? 0 : Math.max(Number(keptFen > 0), chargesFen.length - reversals);
  const doubts: [boolean, Listing['doubt']][] = [
    [charges > 0 && (unknown.length > 0 || (!hasAmounts && restFen.length > 0)), 'refund-unknown'],
    // The failure may be that of a repeat, and not a reversal.
    [failed.length > 0, 'charged-and-failed'],
    [having('pending').some(isNegative), 'refund-pending'],
    // The charge may be the one with the minus, and the other a rebate.
    [hasAmounts && netFen < 0, 'refund-above-charge'],
    // It is not clear which of the charges is refunded, nor by how much.
    [charges > 0 && charged.length > 1 && refunded.length > 0, 'refund-of-part'],
  ];
  return {
    state: charges > 0 ? 'charged' : 'failed',
    charges,
    amountFen: hasAmounts ? keptFen : null,
    netFen: charges > 0 ? keptFen : Math.min(0, netFen),
    doubt: doubts.find(([holds]) => holds)?.[1],
  };
}

/** A refund cancels a charge of its own amount, whatever the order of the lines. */
function withoutWholeRefunds(
  charged: StatementLine[],
  refunded: StatementLine[],
): { chargesFen: number[]; restFen: number[] } {
  const chargesFen = charged.map(({ amountFen }) => amountFen ?? 0);
  const restFen: number[] = [];
  for (const fen of refunded.map(({ amountFen }) => Math.abs(amountFen ?? 0))) {
    if (chargesFen.includes(fen)) chargesFen.splice(chargesFen.indexOf(fen), 1);
    else restFen.push(fen);
  }
  return { chargesFen, restFen };
}

/** Both are positive. */
export function sumsOf(lines: StatementLine[]): { chargedFen: number; refundedFen: number } {
  const sums = { chargedFen: 0, refundedFen: 0 };
  for (const line of lines) {
    if (line.meaning === 'charged') sums.chargedFen += line.amountFen ?? 0;
    else if (isRefund(line)) sums.refundedFen += Math.abs(line.amountFen ?? 0);
  }
  return sums;
}

export function turnoverOf(lines: StatementLine[]): number {
  const { chargedFen, refundedFen } = sumsOf(lines);
  return chargedFen + refundedFen;
}

export function isRefund({ meaning }: StatementLine): boolean {
  return meaning === 'refunded' || meaning === 'part-refunded';
}

function isNegative({ amountFen }: StatementLine): boolean {
  return (amountFen ?? 0) < 0;
}

function sum(amounts: number[]): number {
  return amounts.reduce((total, amount) => total + amount, 0);
}
