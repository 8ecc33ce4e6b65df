// Exports with a row for each order or discrepancy. The period is a column, since a title would trip programs that read them.
import { CHINESE_STATUSES } from '../../domain/orders/status-words.js';
import type { DiscrepancyView } from '../../domain/views/books.js';
import type { OrderView } from '../../domain/views/orders.js';
import { pagesOf } from '../../lib/pages.js';
import { describeReason, type Reason } from '../../lib/reasons/reason.js';
import { termIn, type Language } from '../../lib/reasons/terms.js';
import { timeFormatter } from '../../lib/time/zoned-time.js';
import type { ServiceContext } from '../operations/context.js';
import { orderFilterOf, readOrders, type OrderQuery } from '../orders/queries.js';
import { discrepancyFilterOf, listDiscrepancies, type DiscrepancyQuery } from './discrepancies.js';
import { asTheyAre, inLanguage, inYuan } from './export-columns.js';
import { describePeriod, type Export } from './export-period.js';
import { today } from './period.js';

const PAGE_SIZE = 1000;

/** `orders import` reads it, in either language. */
export async function orderExport(
  context: ServiceContext,
  query: OrderQuery,
  language: Language,
): Promise<Export<OrderView>> {
  const filter = await orderFilterOf(context, query);
  const time = timeFormatter(context.config.timezone);
  const period = {
    since: query.since === undefined ? undefined : time(query.since).replace(' 00:00:00', ''),
    until: query.until === undefined ? await today(context) : time(query.until).replace(' 23:59:59', ''),
  };
  const periodText = describePeriod(period, language);
  const say = (reason: Reason | null): string | null => reason && describeReason(reason, language);
  return {
    period,
    columns: inLanguage<OrderView>(language, [
      ...asTheyAre<OrderView>('platform', 'outOrderId', 'product', 'account', 'quantity'),
      ['status', ({ status }) => (language === 'zh' ? CHINESE_STATUSES[status] : status)],
      ['failure', ({ failureCode }) => say(failureCode)],
      ['parkedReason', ({ parkedReasonCode }) => say(parkedReasonCode)],
      ...asTheyAre<OrderView>('supplier', 'requestId', 'supplierOrderId'),
      ...inYuan<OrderView>('priceFen', 'costFen'),
      ['receivedAt', ({ receivedAt }) => time(receivedAt)],
      ['updatedAt', ({ updatedAt }) => time(updatedAt)],
      ...asTheyAre<OrderView>('retryCount', 'orderId'),
      ['reversedAt', ({ reversal }) => reversal && time(reversal.at)],
      ['costFrom', ({ isCostStated }) => (isCostStated ? termIn(language, 'statement') : null)],
      ['period', () => periodText],
    ]),
    pages: pagesOf(PAGE_SIZE, (last) => readOrders(context, filter, PAGE_SIZE, last?.orderId)),
    hasMoreThan: (rows) => context.store.orderSearch.hasMoreThan(filter, rows),
  };
}

export async function discrepancyExport(
  context: ServiceContext,
  query: DiscrepancyQuery,
  language: Language,
): Promise<Export<DiscrepancyView>> {
  const time = timeFormatter(context.config.timezone);
  const period = { since: query.since, until: query.until ?? (await today(context)) };
  const periodText = describePeriod(period, language);
  return {
    period,
    columns: inLanguage<DiscrepancyView>(language, [
      ...asTheyAre<DiscrepancyView>('id'),
      ['kind', ({ kind }) => termIn(language, kind)],
      ...asTheyAre<DiscrepancyView>('supplier', 'requestId', 'platform', 'outOrderId'),
      ['message', ({ messageCode }) => describeReason(messageCode, language)],
      ...inYuan<DiscrepancyView>('listedFen', 'reportedFen'),
      ['foundAt', ({ foundAt }) => time(foundAt)],
      ['closedAt', ({ closed }) => closed && time(closed.at)],
      ['closedBy', ({ closed }) => closed?.actor],
      ['note', ({ closed }) => closed?.note],
      ...inYuan<DiscrepancyView>('amountFen'),
      ['day', ({ occurredAt }) => time(occurredAt).slice(0, 10)],
      ['period', () => periodText],
    ]),
    pages: pagesOf(PAGE_SIZE, (last) => listDiscrepancies(context, query, PAGE_SIZE, last)),
    hasMoreThan: async (rows) =>
      (await context.store.discrepancies.count(await discrepancyFilterOf(context, query))) > rows,
  };
}
