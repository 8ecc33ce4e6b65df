// What a person's closing still covers once statements say something new of the same reference.
import { sumOf } from '../../lib/sums.js';
import { findingKey, type Difference } from './finding.js';

interface Coverage {
  /** The closed differences that are still part of what the statements show. The others lapse. */
  standing: Difference[];
  /** What has moved beyond those. */
  amountFen: number | null;
}

/** A further charge or refund makes it another difference, which a person has not seen. */
export function isSameDifference(one: Difference, other: Difference): boolean {
  return (
    one.turnoverFen === other.turnoverFen && findingKey(one.discrepancy) === findingKey(other.discrepancy)
  );
}

export function coverageOf(found: Difference, closed: Difference[]): Coverage {
  const { amountFen } = found.discrepancy;
  const same = closed.filter((other) => isSameDifference(found, other));
  const earlier = closed.filter(({ turnoverFen }) => turnoverFen < found.turnoverFen);
  const explainedFen = sumOf(earlier, ({ discrepancy }) => discrepancy.amountFen ?? 0);
  // What was explained has been given back, and taken again.
  if (amountFen === explainedFen && same.length === 0) return { standing: [], amountFen };
  return { standing: [...same, ...earlier], amountFen: amountFen === null ? null : amountFen - explainedFen };
}
