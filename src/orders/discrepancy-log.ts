import type { Logger } from '../logging/logger.js';
import type { DiscrepancyStore } from '../store/discrepancy-store.js';
import type { Discrepancy } from './discrepancy.js';
import type { Order } from './order.js';

export type RaiseDiscrepancy = (order: Order, discrepancy: Discrepancy) => Promise<void>;

export function discrepancyRaiser(store: DiscrepancyStore, log: Logger): RaiseDiscrepancy {
  return async ({ traceId, platform, outOrderId }, discrepancy) => {
    const { id, kind, supplier } = discrepancy;
    if (await store.add(discrepancy))
      log.error({ traceId, platform, outOrderId, supplier, kind, id }, 'discrepancy found');
  };
}
