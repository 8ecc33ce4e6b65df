import type { Logger } from '../logging/logger.js';
import type { Store } from '../store/store.js';
import { supplierDestination } from './destination.js';
import type { OrderRules } from './rules.js';

const PAGE_SIZE = 200;

/**
 * Says so if requests are open at a supplier that the configuration dropped or repointed, and has the lifecycle
 * look at those orders now, which parks them. One with a call in flight is parked when its next call falls due.
 */
export async function parkStrandedRequests(
  { orderTallies, orderSearch }: Store,
  rules: OrderRules,
  log: Logger,
  reconsider: (orderIds: string[]) => Promise<unknown>,
): Promise<void> {
  for (const { supplier, identity, count } of await orderTallies.openRequests()) {
    const configured = rules.suppliers.get(supplier);
    if (configured?.identity === identity) continue;
    const change = configured ? 'repointed' : 'dropped';
    log.error(
      { supplier, openRequests: count },
      `requests are open at a supplier that the configuration ${change}; their orders are parked`,
    );

    const filter = { supplierIdentity: identity };
    for (let afterId: string | undefined = ''; afterId !== undefined;) {
      const page = await orderSearch.recordPage(filter, {
        destination: supplierDestination(supplier),
        afterId,
        limit: PAGE_SIZE,
      });
      await reconsider(page.map(({ id }) => id));
      afterId = page.at(-1)?.id;
    }
  }
}
