// What a platform's bills mean for one order. docs/bills.md has the same rules as a table.
import { stateOf } from '../orders/status.js';
import { differs, HELD, MATCHED, missing, type BookedOrder, type Evidence, type Finding } from './finding.js';
import { sumsOf } from './listing.js';

interface Payment {
  platform: string;
  paidFen: number;
  refundedFen: number;
  /** What the merchant was left with, before fees. */
  keptFen: number;
}

export function compareSale(evidence: Evidence): Finding {
  const { party, lines, order, isBooked } = evidence;
  const { chargedFen: paidFen, refundedFen } = sumsOf(lines);
  const payment = { platform: party.name, paidFen, refundedFen, keptFen: paidFen - refundedFen };
  if (!order || !isBooked) return compareUnknown(evidence, payment);
  const state = stateOf(order.status);
  if (state === 'failed' || order.remedy === 'refunded') return compareRefunded(evidence, order, payment);
  if (state === 'processing') return compareOpen(evidence, payment);
  const finding = compareSucceeded(evidence, order, payment);
  if (!order.isReversed) return finding;
  // Until a person chooses its remedy, it is right both to keep the money and to have given it back.
  if (payment.keptFen === 0) return MATCHED;
  return finding === MATCHED ? HELD : finding;
}

function compareUnknown(evidence: Evidence, { platform, keptFen }: Payment): Finding {
  if (keptFen === 0) return MATCHED;
  const cause = { code: 'billed-unknown', platform, keptFen } as const;
  return differs(evidence, { kind: 'missing-locally', cause, amountFen: keptFen, listedFen: keptFen });
}

function compareRefunded(evidence: Evidence, order: BookedOrder, payment: Payment): Finding {
  const { platform, paidFen, refundedFen, keptFen } = payment;
  // The payment is in a bill from before the first that was reconciled.
  if (keptFen === 0 || (paidFen === 0 && evidence.expectation === 'none')) return MATCHED;
  const amounts = { amountFen: keptFen, listedFen: keptFen };
  if (keptFen < 0) {
    const cause = { code: 'refunded-above-payment', platform, paidFen, refundedFen } as const;
    return differs(evidence, { kind: 'amount-mismatch', cause, ...amounts });
  }
  const code = order.isReversed ? 'paid-but-reversed' : 'paid-but-failed';
  return differs(evidence, { kind: 'paid-but-failed', cause: { code, platform, keptFen }, ...amounts });
}

function compareOpen(evidence: Evidence, { platform, refundedFen, keptFen }: Payment): Finding {
  if (refundedFen === 0) return evidence.expectation === 'none' && keptFen === 0 ? MATCHED : HELD;
  const cause = { code: 'refunded-while-open', platform, refundedFen } as const;
  return differs(evidence, { kind: 'status-mismatch', cause, amountFen: null, listedFen: keptFen });
}

function compareSucceeded(evidence: Evidence, { priceFen }: BookedOrder, payment: Payment): Finding {
  const { platform, paidFen, refundedFen, keptFen } = payment;
  if (keptFen === priceFen) return MATCHED;
  if (refundedFen > 0)
    return differs(evidence, {
      kind: 'refunded-after-charge',
      cause: { code: 'refunded-after-charge', platform, refundedFen },
      amountFen: priceFen === null || paidFen === 0 ? -refundedFen : keptFen - priceFen,
      listedFen: keptFen,
    });
  if (paidFen === 0)
    return missing(evidence, {
      kind: 'not-paid',
      cause: { code: 'not-paid', platform },
      amountFen: priceFen && -priceFen,
    });
  if (priceFen === null) return MATCHED;
  return differs(evidence, {
    kind: 'amount-mismatch',
    cause: { code: 'paid-otherwise', platform, paidFen, priceFen },
    ...{ amountFen: paidFen - priceFen, listedFen: paidFen, reportedFen: priceFen },
  });
}
