import type { DiscrepancyPage } from '../../adapters/store/statements/discrepancy-store.js';
import type { Store } from '../../adapters/store/store.js';
import type { Discrepancy } from '../../domain/orders/discrepancy.js';
import type { Order } from '../../domain/orders/order.js';
import { differenceViewOf, type DiscrepancyView } from '../../domain/views/books.js';
import type { Attribution } from '../../engine/records/attribution.js';
import type { Logger } from '../../lib/logging/logger.js';
import type { ServiceContext } from '../operations/context.js';

export async function closeDiscrepancies(
  { store }: ServiceContext,
  ids: string[],
  attribution: Attribution,
): Promise<{ closed: string[]; notOpen: string[] }> {
  const report = { closed: [] as string[], notOpen: [] as string[] };
  for (const id of ids)
    report[(await store.discrepancies.close(id, attribution)) ? 'closed' : 'notOpen'].push(id);
  return report;
}

export async function raiseDiscrepancy(
  store: Store,
  log: Logger,
  order: Order,
  discrepancy: Discrepancy,
): Promise<void> {
  const [{ traceId, platform, outOrderId }, { id, kind, supplier }] = [order, discrepancy];
  if (await store.discrepancies.add(discrepancy))
    log.error({ traceId, platform, outOrderId, supplier, kind, id }, 'discrepancy found');
}

/** Newest first. */
export async function listDiscrepancies(
  { store }: ServiceContext,
  page: DiscrepancyPage,
): Promise<DiscrepancyView[]> {
  return (await store.discrepancies.list(page)).map(differenceViewOf);
}
