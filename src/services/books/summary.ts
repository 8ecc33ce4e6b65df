import { z } from 'zod';
import { covers, type Statement } from '../../domain/statements/statement.js';
import type {
  KnownSales,
  PlatformFees,
  Sales,
  SummaryReport,
  SummaryRow,
} from '../../domain/views/reports.js';
import { oneOf } from '../../lib/input/fields.js';
import { worded, type Reason } from '../../lib/reasons/reason.js';
import { groupsOf, sumOf, sumsOf } from '../../lib/sums.js';
import { daysBetween, spanOfDays, type DaySpan } from '../../lib/time/zoned-time.js';
import type { ServiceContext } from '../operations/context.js';
import { periodFields, periodOf } from './period.js';

const FIGURES: (keyof Sales)[] = [
  ...(['orders', 'succeeded', 'reversed', 'failed', 'unfinished'] as const),
  ...(['revenueFen', 'costFen', 'marginFen', 'withoutMargin', 'withoutPrice', 'withoutCost'] as const),
];

export const summaryQuery = z.strictObject({ by: oneOf('day', 'month').default('day'), ...periodFields });
export type SummaryQuery = z.output<typeof summaryQuery>;

export async function summarise(context: ServiceContext, query: SummaryQuery): Promise<SummaryReport> {
  const { since, until } = await periodOf(context, query);
  const rows = await summaryRows(context, { by: query.by, since, until });
  const total = sumsOf(rows, FIGURES);
  const statements = await context.store.statements.list({ since, until });
  const bills = statements.filter(({ party }) => party.side === 'platform').reverse();
  const isWithin = (bill: Statement): boolean => covers({ firstDay: since, lastDay: until }, bill);

  const notes: Reason[] = bills
    .filter((bill) => !isWithin(bill))
    .map(({ party, firstDay, lastDay }) => ({
      code: 'bill-partly-in-period',
      platform: party.name,
      firstDay,
      lastDay,
    }));
  if (total.withoutMargin > 0) notes.unshift({ code: 'orders-without-margin', orders: total.withoutMargin });
  notes.push(...(await differencesOf(context, spanOfDays(since, until, context.config.timezone))));
  return {
    since,
    until,
    rows: rows.map((row) => ({ ...row, ...whatIsKnown(row) })),
    total: whatIsKnown(total),
    fees: feesOf(bills.filter(isWithin)),
    notes: notes.map((note) => worded('note', note)),
  };
}

/** Orders belong to the day on which they arrived. */
export async function summaryRows(context: ServiceContext, query: SummaryQuery): Promise<SummaryRow[]> {
  const { store, config } = context;
  const parts: SummaryRow[] = [];
  // A day at a time, so that no read keeps the connection from the console for long.
  for (const day of (await periodOf(context, query)).days) {
    const period = query.by === 'day' ? day : day.slice(0, 7);
    for (const sales of await store.orderTallies.sales(spanOfDays(day, day, config.timezone)))
      parts.push({ period, ...sales });
  }
  return groupsOf(parts, ({ period, platform, supplier, product }) => [
    period,
    platform,
    supplier,
    product,
  ]).map((group) => ({ ...group[0], ...sumsOf(group, FIGURES) }));
}

/** A shortfall is left out, since a statement shows the same money. */
async function differencesOf({ store }: ServiceContext, { from, until }: DaySpan): Promise<Reason[]> {
  const tallies = await store.bookTallies.discrepancies({
    includeClosed: true,
    occurredFrom: from,
    occurredUntil: until,
  });
  const sums = sumsOf(
    tallies.filter(({ kind }) => kind !== 'balance-shortfall'),
    ['lossFen', 'gainFen'],
  );
  return sums.lossFen === 0 && sums.gainFen === 0 ? [] : [{ code: 'differences-apart', ...sums }];
}

/** A sum over no known amount is not zero. */
function whatIsKnown(sales: Sales): KnownSales {
  const unless = (unknown: number, sumFen: number): number | null =>
    unknown > 0 && unknown === sales.succeeded ? null : sumFen;
  return {
    ...sales,
    revenueFen: unless(sales.withoutPrice, sales.revenueFen),
    costFen: unless(sales.withoutCost, sales.costFen),
    marginFen: unless(sales.withoutMargin, sales.marginFen),
  };
}

function feesOf(bills: Statement[]): PlatformFees[] {
  return groupsOf(bills, ({ party }) => [party.name]).map((group) => ({
    platform: group[0].party.name,
    billedDays: sumOf(group, ({ firstDay, lastDay }) => daysBetween(firstDay, lastDay, Infinity).length),
    ...sumsOf(
      group.flatMap(({ totals }) => totals ?? []),
      ['feeFen', 'otherFen'],
    ),
  }));
}
