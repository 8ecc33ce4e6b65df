import { z } from 'zod';
import type { Config } from '../../adapters/settings/schema.js';
import { TEST_PLATFORM } from '../../domain/orders/test-order.js';
import { coversDay, type Party, type Statement } from '../../domain/statements/statement.js';
import type { DaysTotal, ReconciledDay, ReconciledReport } from '../../domain/views/reports.js';
import { groupsOf, sumsOf } from '../../lib/sums.js';
import { spanOfDays } from '../../lib/time/zoned-time.js';
import type { ServiceContext } from '../operations/context.js';
import { periodFields, periodOf, type Period, type PeriodQuery } from './period.js';
import { tallyDiscrepancies } from './unexplained.js';

const UNEXPLAINED = ['open', 'unexplainedFen', 'withoutAmount'] as const;
const FIGURES = ['orders', ...UNEXPLAINED] as const;
const NOTHING = sumsOf([], FIGURES);

/** Something that is known of one party on one day. */
type Entry = Omit<ReconciledDay, 'state'> & { statement?: Statement };

export const reconciledQuery = z.strictObject(periodFields);

/** How far each day is reconciled with each supplier and platform. */
export async function reconciledDays(context: ServiceContext, query: PeriodQuery): Promise<ReconciledReport> {
  const period = await periodOf(context, query);
  const entries = [
    ...(await orderEntries(context, period)),
    ...(await statementEntries(context, period)),
    ...(await discrepancyEntries(context, period)),
  ];
  const days = groupsOf(entries, (entry) => [entry.day, ...suppliersFirst(entry)]).map(reconciledDayOf);
  const parties = groupsOf(days, suppliersFirst).map((group) => ({
    ...{ party: group[0].party, name: group[0].name },
    ...totalOf(group),
  }));
  return { since: period.since, until: period.until, days, parties, total: totalOf(days) };
}

async function orderEntries({ store, config }: ServiceContext, { days }: Period): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const day of days)
    for (const { orders, ...party } of await store.orderTallies.byParty(
      spanOfDays(day, day, config.timezone),
    ))
      if (needsStatements(party, config)) entries.push({ ...entryOf(party, day), orders });
  return entries;
}

async function statementEntries({ store }: ServiceContext, { since, until, days }: Period): Promise<Entry[]> {
  return (await store.statements.list({ since, until })).flatMap((statement) =>
    days
      .filter((day) => coversDay(statement, day))
      .map((day) => ({ ...entryOf(statement.party, day), statement })),
  );
}

async function discrepancyEntries(context: ServiceContext, { since, until }: Period): Promise<Entry[]> {
  const span = spanOfDays(since, until, context.config.timezone);
  const filter = { includeClosed: false, occurredFrom: span.from, occurredUntil: span.until };
  return (await tallyDiscrepancies(context, filter)).map(
    ({ party, day, count, unexplainedFen, withoutAmount }) => ({
      ...entryOf(party, day),
      ...{ open: count, unexplainedFen, withoutAmount },
    }),
  );
}

function entryOf({ side, name }: Party, day: string): Entry {
  return { ...NOTHING, party: side, name, day };
}

function needsStatements({ side, name }: Party, { suppliers }: Config): boolean {
  return side === 'supplier' ? suppliers.get(name)?.type !== 'stock' : name !== TEST_PLATFORM;
}

function reconciledDayOf(entries: [Entry, ...Entry[]]): ReconciledDay {
  const [{ day, party, name }] = entries;
  const figures = sumsOf(entries, FIGURES);
  const statement = entries.find((entry) => entry.statement)?.statement;
  return { day, party, name, state: stateOf(figures, statement), ...figures };
}

function stateOf({ orders, open }: typeof NOTHING, statement?: Statement): ReconciledDay['state'] {
  if (statement ? !statement.isReviewed : orders > 0) return 'not-reconciled';
  if (open > 0) return 'has-discrepancies';
  return orders > 0 && statement?.heldCount ? 'awaiting' : 'reconciled';
}

function totalOf(cells: ReconciledDay[]): DaysTotal {
  const days = groupsOf(cells, ({ day }) => [day]);
  const reconciled = days.filter((group) => group.every(({ state }) => state === 'reconciled'));
  return { ...sumsOf(cells, UNEXPLAINED), days: days.length, reconciledDays: reconciled.length };
}

function suppliersFirst({ party, name }: Pick<Entry, 'party' | 'name'>): unknown[] {
  return [party === 'platform', name];
}
