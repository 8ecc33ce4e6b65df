import type { Logger } from '../logging/logger.js';
import { isParked, type RetryRecord } from '../retry/record.js';
import type { RecordFilter } from '../store/order-search.js';
import type { Store } from '../store/store.js';
import { supplierDestination } from './destination.js';
import { awaitsConfiguration } from './lifecycle.js';
import type { OrderRunner } from './order-runner.js';
import type { OrderRules } from './rules.js';

const PAGE_SIZE = 200;

/** What a start or a reload means for orders whose supplier or platform has gone, changed or come back. */
export class StrandedOrders {
  constructor(
    private readonly store: Store,
    private readonly runner: OrderRunner,
    private readonly reconsider: (orderIds: string[]) => Promise<unknown>,
    private readonly log: Logger,
  ) {}

  async review(rules: OrderRules): Promise<void> {
    await this.parkStranded(rules);
    await this.freeRestored();
  }

  /** The lifecycle parks them. One with a call in flight is parked when its next call falls due. */
  private async parkStranded({ suppliers }: OrderRules): Promise<void> {
    for (const { supplier, identity, count } of await this.store.orderTallies.openRequests()) {
      const configured = suppliers.get(supplier);
      if (configured?.identity === identity) continue;
      const change = configured ? 'repointed' : 'dropped';
      this.log.error(
        { supplier, openRequests: count },
        `requests are open at a supplier that the configuration ${change}; their orders are parked`,
      );
      for await (const page of this.pages({ supplierIdentity: identity }, supplierDestination(supplier))) {
        await this.reconsider(page.map(({ id }) => id));
      }
    }
  }

  /** While nodes are reloaded one by one, those that lag park the orders of a supplier that is new to them. */
  private async freeRestored(): Promise<void> {
    for (const destination of await this.runner.records.destinations()) {
      for await (const page of this.pages({ isParked: true }, destination)) {
        const ids = page.filter(({ parkedReason }) => awaitsConfiguration(parkedReason)).map(({ id }) => id);
        if (ids.length > 0) await this.free(ids);
      }
    }
  }

  private async free(ids: string[]): Promise<void> {
    await this.runner.write(
      (stepperAt) =>
        this.runner.records.revise({ by: 'id', ids }, (entries, time) =>
          entries
            .filter(({ record }) => awaitsConfiguration(record.parkedReason))
            .flatMap((entry) => {
              const change = stepperAt(time).hasten(entry);
              // One whose deadline passed while it was parked is not failed behind the back of whoever attends to it.
              return isParked(change.record) || change.subject.status !== entry.subject.status ? [] : change;
            }),
        ),
      { mayClaim: false },
    );
  }

  private async *pages(filter: RecordFilter, destination: string): AsyncIterable<RetryRecord[]> {
    for (let afterId: string | undefined = ''; afterId !== undefined;) {
      const page = await this.store.orderSearch.recordPage(filter, {
        destination,
        afterId,
        limit: PAGE_SIZE,
      });
      yield page;
      afterId = page.length === PAGE_SIZE ? page.at(-1)?.id : undefined;
    }
  }
}
