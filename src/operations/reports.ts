import { z } from 'zod';
import { oneOf } from '../input/fields.js';
import { InputError } from '../input/input-error.js';
import type { OrderView } from '../orders/view.js';
import type { SheetColumn, Table } from '../sheets/write-sheet.js';
import type { StoredDiscrepancy } from '../store/discrepancy-store.js';
import type { Sales } from '../store/order-tallies.js';
import { calendarDay, dayOf, daysBetween, spanOfDays, timeFormatter } from '../time/zoned-time.js';
import type { Books } from './context.js';
import { listOrders, type OrderQuery } from './orders.js';

const PAGE_SIZE = 1000;
const MAX_SUMMARY_DAYS = 1100;

export const summaryQuery = z.strictObject({
  by: oneOf('day', 'month').default('day'),
  since: calendarDay.optional().describe('By default, the first of the month'),
  until: calendarDay.optional().describe('By default, today'),
});

export type SummaryRow = Sales & { period: string };

/** Orders belong to the day on which they arrived. */
export async function summarise(
  { store, config: { timezone } }: Books,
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
  ...asTheyAre<SummaryRow>(
    'period',
    'platform',
    'supplier',
    'product',
    'orders',
    'succeeded',
    'failed',
    'unfinished',
  ),
  ...inYuan<SummaryRow>('revenueFen', 'costFen', 'marginFen'),
  ...asTheyAre<SummaryRow>('withoutMargin'),
];

/** Its headers are those that `orders import` reads. */
export function orderTable(books: Books, query: OrderQuery): Table<OrderView> {
  const time = timeFormatter(books.config.timezone);
  return {
    columns: [
      ...asTheyAre<OrderView>(
        'platform',
        'outOrderId',
        'product',
        'account',
        'quantity',
        'status',
        'failure',
        'parkedReason',
      ),
      ...asTheyAre<OrderView>('supplier', 'requestId', 'supplierOrderId'),
      ...inYuan<OrderView>('priceFen', 'costFen'),
      ['receivedAt', ({ receivedAt }) => time(receivedAt)],
      ['updatedAt', ({ updatedAt }) => time(updatedAt)],
      ...asTheyAre<OrderView>('retryCount', 'orderId'),
    ],
    pages: pagesAfter((last?: OrderView) => listOrders(books, query, PAGE_SIZE, last?.orderId)),
  };
}

export function discrepancyTable({ store, config }: Books, includeClosed: boolean): Table<StoredDiscrepancy> {
  const time = timeFormatter(config.timezone);
  return {
    columns: [
      ...asTheyAre<StoredDiscrepancy>(
        'id',
        'kind',
        'supplier',
        'requestId',
        'platform',
        'outOrderId',
        'message',
      ),
      ...inYuan<StoredDiscrepancy>('listedFen', 'reportedFen'),
      ['foundAt', ({ foundAt }) => time(foundAt)],
      ['closedAt', ({ closed }) => closed && time(closed.at)],
      ['closedBy', ({ closed }) => closed?.actor],
      ['note', ({ closed }) => closed?.note],
    ],
    pages: pagesAfter((last?: StoredDiscrepancy) =>
      store.discrepancies.list({ includeClosed, limit: PAGE_SIZE, before: last }),
    ),
  };
}

async function* pagesAfter<Item>(read: (last?: Item) => Promise<Item[]>): AsyncIterable<Item[]> {
  for (let page = await read(); page.length > 0; page = await read(page.at(-1))) yield page;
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
