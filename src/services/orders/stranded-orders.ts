import type { Store } from '../../adapters/store/store.js';
import { supplierDestination } from '../../domain/orders/destination.js';
import type { OrderRules } from '../../domain/orders/rules.js';
import type { OrderEngine } from './order-engine.js';

/** What a start or a reload means for orders whose supplier or platform has gone, changed or come back. */
export async function reviewStrandedOrders(
  { orderTallies, orderSearch }: Store,
  engine: OrderEngine,
  { suppliers }: OrderRules,
): Promise<void> {
  for (const { supplier, identity, count } of await orderTallies.openRequests()) {
    const configured = suppliers.get(supplier);
    if (configured?.identity === identity) continue;
    engine.runtime.log.error(
      { supplier, openRequests: count },
      `requests are open at a supplier that the configuration ${configured ? 'repointed' : 'dropped'}; their orders are parked`,
    );
    // The lifecycle parks them. One with a call in flight is parked when its next call falls due.
    const pages = engine.idsMatching(
      orderSearch,
      { supplierIdentity: identity },
      supplierDestination(supplier),
    );
    for await (const ids of pages) await engine.sweep.reconsider(ids);
  }
  // One whose deadline passed while it was parked is not failed behind the back of whoever attends to it.
  await engine.sweep.restore('unconfigured', (before, after) => before.status === after.status);
}
