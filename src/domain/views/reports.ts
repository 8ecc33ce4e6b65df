import { z } from 'zod';
import { count, fen, reason, string } from './fields.js';

const period = { since: string.describe('The first day'), until: string.describe('The last day') };

const sales = z.strictObject({
  ...{ orders: count, succeeded: count, failed: count, unfinished: count },
  reversed: count.describe('Charged and taken back. They count in none of the other figures but `orders`'),
  ...{ revenueFen: fen.describe('Of the orders that were charged, as is the cost'), costFen: fen },
  marginFen: fen.describe('Of those whose price and cost are both known'),
  withoutMargin: count.describe('How many of the charged lack one or the other'),
  ...{ withoutPrice: count, withoutCost: count },
});
export type Sales = z.output<typeof sales>;

const group = { period: string, platform: string, supplier: string.nullable(), product: string };
export const summaryRow = sales.extend(group);
export type SummaryRow = z.output<typeof summaryRow>;

const unlessUnknown = fen.nullable().describe('Null if it is known for none of the charged orders');
const knownSales = sales.extend({
  revenueFen: unlessUnknown,
  costFen: unlessUnknown,
  marginFen: unlessUnknown,
});
export type KnownSales = z.output<typeof knownSales>;

const platformFees = z.strictObject({
  platform: string,
  billedDays: count.describe('The days of its bills that lie wholly in the period'),
  feeFen: fen.describe('A fee is negative'),
  otherFen: fen.describe("What else those bills did to the merchant's money"),
});
export type PlatformFees = z.output<typeof platformFees>;

export const summaryReport = z.strictObject({
  ...period,
  rows: z.array(knownSales.extend(group)),
  total: knownSales,
  fees: z.array(platformFees).describe('They are not taken off the margin'),
  notes: z.array(z.strictObject({ note: string, noteCode: reason })).describe('What the figures leave out'),
});
export type SummaryReport = z.output<typeof summaryReport>;

const unexplainedFen = fen.describe("The sum of the open discrepancies' sizes, so that no gain hides a loss");
const unexplained = {
  open: count.describe('Open discrepancies'),
  unexplainedFen,
  withoutAmount: count.describe('Open discrepancies whose amount is unknown'),
};
const party = { party: z.enum(['supplier', 'platform']), name: string };

const reconciledDay = z.strictObject({
  ...{ day: string, ...party },
  state: z.enum(['not-reconciled', 'has-discrepancies', 'awaiting', 'reconciled']),
  orders: count.describe("A supplier's open or charged requests, or a platform's orders"),
  ...unexplained,
});
export type ReconciledDay = z.output<typeof reconciledDay>;

const daysTotal = z.strictObject({ ...unexplained, days: count, reconciledDays: count });
export type DaysTotal = z.output<typeof daysTotal>;

export const reconciledReport = z.strictObject({
  ...period,
  days: z.array(reconciledDay).describe('Those with an order, a statement or an open discrepancy'),
  parties: z.array(daysTotal.extend(party)),
  total: daysTotal.describe('A day counts as reconciled if it is for every party'),
});
export type ReconciledReport = z.output<typeof reconciledReport>;

const amounts = z.strictObject({
  count,
  lossFen: fen.describe('The sum of the negative amounts'),
  gainFen: fen.describe('The sum of the positive ones'),
  withoutAmount: count,
});
export type DiscrepancyAmounts = z.output<typeof amounts>;

export const discrepancyTotals = amounts.extend({ open: count, unexplainedFen });
export type DiscrepancyTotals = z.output<typeof discrepancyTotals>;

export const discrepancySelection = amounts.extend({
  confirm: string.describe('Stands for exactly these discrepancies, at these amounts'),
});
export type DiscrepancySelection = z.output<typeof discrepancySelection>;

export const closingReport = z.strictObject({
  ...{ closed: z.array(string), notOpen: z.array(string) },
  changed: z.array(string).describe('Left open, since their amount changed while the others were closed'),
});
export type ClosingReport = z.output<typeof closingReport>;
