import { z } from 'zod';
import { differenceView } from './books.js';
import { boolean, count, fen, reason, string, time } from './fields.js';

const totals = z.strictObject({
  chargedFen: fen.describe('What the supplier charged, or the platform paid'),
  refundedFen: fen,
  feeFen: fen.describe("A platform's fees: negative, unless more were returned than taken"),
  otherFen: fen.describe("The rest of a platform's bill, such as withdrawals"),
});

export const statementView = z.strictObject({
  ...{ id: string, supplier: string.nullable(), platform: string.nullable() },
  ...{ firstDay: string, lastDay: string, lines: count, held: count },
  totals: totals.nullable(),
  ...{ file: string.nullable(), isFetched: boolean, addedAt: time, addedBy: string.nullable() },
  isPruned: boolean.describe('Its days stay reconciled, but its lines are gone'),
  withdrawn: z.strictObject({ actor: string, note: string.optional(), at: time }).nullable(),
});
export type StatementView = z.output<typeof statementView>;

/** What the supplier lists for a request of an order that has no result here. */
const statedResult = z.strictObject({
  orderId: string,
  outOrderId: string,
  requestId: string,
  wasCharged: boolean,
  amountFen: fen.nullable(),
});
export type StatedResult = z.output<typeof statedResult>;

export const comparisonReport = z.strictObject({
  ...{ matched: count, held: count, differenceCount: count },
  applied: count.describe(
    'Open requests that it settled. They count as matched, unless their amount differs',
  ),
  settlements: z.array(statedResult).describe('The first 10,000'),
  differences: z.array(differenceView.extend({ isClosed: boolean.optional() })).describe('The first 10,000'),
});
export type ComparisonReport = z.output<typeof comparisonReport>;

const unknownType = z.strictObject({ type: string, rows: count, amountFen: fen });
export type UnknownType = z.output<typeof unknownType>;

export const reconciliationReport = comparisonReport.extend({
  statementId: string.nullable().describe('Null in a dry run'),
  totals,
  unknownTypes: z
    .array(unknownType)
    .describe("The kinds of a bill's rows that no setting names. They count as other"),
  replaces: z.array(statementView),
  doubt: string.nullable().describe('Why the file looks like a slip, and is taken only with `confirm`'),
  doubtCode: reason.nullable(),
});
export type ReconciliationReport = z.output<typeof reconciliationReport>;
