// What a person's closing still covers once statements say something new of the same reference.
import { sumOf } from '../../lib/sums.js';
import { findingKey, type Difference } from './finding.js';

interface Coverage {
  /** The closed differences that are still part of what the statements show. The others lapse. */
  standing: Difference[];
  /** Absent if there is something that nobody has seen. */
  closedAs?: Difference;
  /** Of `closedAs`, or else what has moved beyond the standing ones. */
  amountFen: number | null;
}

/** A further charge or refund makes it another difference. */
export function isSameDifference(one: Difference, other: Difference): boolean {
  return (
    one.turnoverFen === other.turnoverFen && findingKey(one.discrepancy) === findingKey(other.discrepancy)
  );
}

export function coverageOf(found: Difference, closed: Difference[]): Coverage {
  const totalFen = found.discrepancy.amountFen;
  const same = closed.filter((other) => isSameDifference(found, other));
  // That nothing was listed is no longer so.
  const earlier = closed.filter(({ turnoverFen }) => turnoverFen > 0 && turnoverFen < found.turnoverFen);
  const standing = [...same, ...earlier];
  const restFen =
    totalFen === null ? null : totalFen - sumOf(standing, ({ discrepancy }) => discrepancy.amountFen ?? 0);

  const [closedAs] = same;
  // Format 1 kept no amounts.
  if (closedAs && (!restFen || closedAs.discrepancy.amountFen === null))
    return { standing, closedAs, amountFen: closedAs.discrepancy.amountFen ?? restFen };
  // What was explained has been given back, and taken again.
  return restFen === 0 ? { standing: [], amountFen: totalFen } : { standing, amountFen: restFen };
}
