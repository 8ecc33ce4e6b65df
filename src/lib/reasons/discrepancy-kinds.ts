export const DISCREPANCY_KINDS = [
  'missing-locally',
  'missing-in-statement',
  'status-mismatch',
  'amount-mismatch',
  'charged-twice',
  'balance-shortfall',
  'not-paid',
  'paid-but-failed',
  'refunded-after-charge',
  'order-conflict',
  'late-success',
] as const;

export type DiscrepancyKind = (typeof DISCREPANCY_KINDS)[number];
