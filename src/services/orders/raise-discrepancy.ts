import type { Store } from '../../adapters/store/store.js';
import type { Discrepancy } from '../../domain/orders/discrepancy.js';
import type { Order } from '../../domain/orders/order.js';
import type { Logger } from '../../lib/logging/logger.js';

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
