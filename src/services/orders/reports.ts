import { z } from 'zod';
import type { SheetColumn, Table } from '../../adapters/sheets/write-sheet.js';
import type { DiscrepancyView, SummaryRow } from '../../domain/views/books.js';
import type { OrderView } from '../../domain/views/orders.js';
import { InputError } from '../../lib/errors.js';
import { oneOf } from '../../lib/input/fields.js';
import { pagesOf } from '../../lib/pages.js';
import { calendarDay, dayOf, daysBetween, spanOfDays, timeFormatter } from '../../lib/time/zoned-time.js';
import type { ServiceContext } from '../operations/context.js';
import { listDiscrepancies } from './discrepancies.js';
import { listOrders, orderFilterOf, type OrderQuery } from './queries.js';

const PAGE_SIZE = 1000;
const MAX_SUMMARY_DAYS = 1100;

export const summaryQuery = z.strictObject({
  by: oneOf('day', 'month').default('day'),
  since: calendarDay.optional().describe('By default, the first of the month'),
  until: calendarDay.optional().describe('By default, today'),
});

/** Orders belong to the day on which they arrived. */
export async function summarise(
  { store, config: { timezone } }: ServiceContext,
  query: z.output<typeof summaryQuery>,
): Promise<SummaryRow[]> {
  const { by, until = dayOf(await store.now(), timezone), since = `${until.slice(0, 7)}-01` } = query;
  const days = daysBetween(since, until, MAX_SUMMARY_DAYS + 1);
  if (days.length === 0) throw new InputError('the range ends before it starts');
  if (days.length > MAX_SUMMARY_DAYS)
    throw new InputError(`a summary covers at most ${MAX_SUMMARY_DAYS} days`);

  // A day at a time, so that no read keeps the connection from the console for long.
  const rows = new Map<string, SummaryRow>();
  for (const day of days) {
    const period = by === 'day' ? day : day.slice(0, 7);
    for (const { platform, supplier, product, ...figures } of await store.orderTallies.sales(
      spanOfDays(day, day, timezone),
    )) {
      const key = JSON.stringify([period, platform, supplier, product]);
      const earlier = rows.get(key);
      for (const name of Object.keys(figures) as (keyof typeof figures)[])
        figures[name] += earlier?.[name] ?? 0;
      rows.set(key, { period, platform, supplier, product, ...figures });
    }
  }
  return [...rows].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, row]) => row);
}

export const SUMMARY_COLUMNS: SheetColumn<SummaryRow>[] = [
  ...asTheyAre<SummaryRow>('period', 'platform', 'supplier', 'product'),
  ...asTheyAre<SummaryRow>('orders', 'succeeded', 'failed', 'unfinished'),
  ...inYuan<SummaryRow>('revenueFen', 'costFen', 'marginFen'),
  ...asTheyAre<SummaryRow>('withoutMargin', 'reversed'),
];

/** Its headers are those that `orders import` reads. */
export function orderTable(context: ServiceContext, query: OrderQuery): Table<OrderView> {
  const time = timeFormatter(context.config.timezone);
  return {
    columns: [
      ...asTheyAre<OrderView>('platform', 'outOrderId', 'product', 'account', 'quantity', 'status'),
      ...asTheyAre<OrderView>('failure', 'parkedReason'),
      ...asTheyAre<OrderView>('supplier', 'requestId', 'supplierOrderId'),
      ...inYuan<OrderView>('priceFen', 'costFen'),
      ['receivedAt', ({ receivedAt }) => time(receivedAt)],
      ['updatedAt', ({ updatedAt }) => time(updatedAt)],
      ...asTheyAre<OrderView>('retryCount', 'orderId'),
      ['reversedAt', ({ reversal }) => reversal && time(reversal.at)],
    ],
    pages: pagesOf(PAGE_SIZE, (last) => listOrders(context, query, PAGE_SIZE, last?.orderId)),
    hasMoreThan: async (rows) =>
      context.store.orderSearch.hasMoreThan(await orderFilterOf(context, query), rows),
  };
}

export function discrepancyTable(
  { store, config }: ServiceContext,
  includeClosed: boolean,
): Table<DiscrepancyView> {
  const time = timeFormatter(config.timezone);
  return {
    columns: [
      ...asTheyAre<DiscrepancyView>('id', 'kind', 'supplier', 'requestId', 'platform', 'outOrderId'),
      ...asTheyAre<DiscrepancyView>('message'),
      ...inYuan<DiscrepancyView>('listedFen', 'reportedFen'),
      ['foundAt', ({ foundAt }) => time(foundAt)],
      ['closedAt', ({ closed }) => closed && time(closed.at)],
      ['closedBy', ({ closed }) => closed?.actor],
      ['note', ({ closed }) => closed?.note],
    ],
    pages: pagesOf(PAGE_SIZE, (last) =>
      listDiscrepancies({ store, config }, { includeClosed, limit: PAGE_SIZE, before: last }),
    ),
    hasMoreThan: async (rows) => (await store.discrepancies.count(includeClosed)) > rows,
  };
}

function asTheyAre<Item>(...names: (keyof Item & string)[]): SheetColumn<Item>[] {
  return names.map((name) => [name, (item) => item[name] as string | number | null | undefined]);
}

function inYuan<Item>(...names: (keyof Item & `${string}Fen`)[]): SheetColumn<Item>[] {
  return names.map((name) => [
    name.replace(/Fen$/, 'Yuan'),
    (item) => (typeof item[name] === 'number' ? item[name] / 100 : null),
  ]);
}
