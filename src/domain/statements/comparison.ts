import { compareSale } from './bill-comparison.js';
import { differs, type Evidence, type Finding } from './finding.js';
import { sumsOf, turnoverOf } from './listing.js';
import { compareRequest } from './request-comparison.js';

/** The store passes the plainest matches without asking here (plain-matches.ts), so a stricter rule must narrow that too. */
export function compare(evidence: Evidence): Finding {
  const { party, lines, expectation } = evidence;
  const isOfSupplier = party.side === 'supplier';
  if (expectation !== 'pruned' || turnoverOf(lines) === 0)
    return isOfSupplier ? compareRequest(evidence) : compareSale(evidence);

  // Its earlier lines are gone, so a second charge would pass for the first.
  const { chargedFen, refundedFen } = sumsOf(lines);
  return differs(evidence, {
    kind: 'status-mismatch',
    cause: { code: 'listed-after-pruning', name: party.name },
    amountFen: isOfSupplier ? refundedFen - chargedFen : chargedFen - refundedFen,
  });
}
