import { pagesOf } from '../retry/pages.js';
import type { Store } from '../store/store.js';
import { supplierDestination } from './destination.js';
import type { OrderEngine } from './order-runner.js';
import type { OrderRules } from './rules.js';

const PAGE_SIZE = 200;

/** What a start or a reload means for orders whose supplier or platform has gone, changed or come back. */
export async function reviewStrandedOrders(
  { orderTallies, orderSearch }: Store,
  { runner, sweep }: OrderEngine,
  { suppliers }: OrderRules,
): Promise<void> {
  for (const { supplier, identity, count } of await orderTallies.openRequests()) {
    const configured = suppliers.get(supplier);
    if (configured?.identity === identity) continue;
    runner.surroundings.log.error(
      { supplier, openRequests: count },
      `requests are open at a supplier that the configuration ${configured ? 'repointed' : 'dropped'}; their orders are parked`,
    );
    const destination = supplierDestination(supplier);
    const pages = pagesOf(PAGE_SIZE, (range) =>
      orderSearch.recordPage({ supplierIdentity: identity }, { destination, ...range }),
    );
    // The lifecycle parks them. One with a call in flight is parked when its next call falls due.
    for await (const page of pages) await sweep.reconsider(page.map(({ id }) => id));
  }
  // One whose deadline passed while it was parked is not failed behind the back of whoever attends to it.
  await sweep.restore('unconfigured', (before, after) => before.status === after.status);
}
