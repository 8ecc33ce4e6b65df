import type { Store } from '../../adapters/store/store.js';
import type { ListPage, ListQuery } from '../../domain/orders/supplier.js';
import type { StatementLine } from '../../domain/statements/listing.js';
import { OrderList } from '../../domain/statements/order-list.js';
import type { ReconciliationReport } from '../../domain/views/statements.js';
import type { JobContext } from '../../engine/job.js';
import type { Runtime } from '../../engine/runner.js';
import { ExpectedError, InputError, reasonOf, RefusedError } from '../../lib/reasons/errors.js';
import { sleep } from '../../lib/time/clock.js';
import { spanOfDays } from '../../lib/time/zoned-time.js';
import type { Setup } from '../operations/context.js';
import { callParty } from '../operations/party-calls.js';
import { bookingsOf } from './bookings.js';
import type { Reconciler } from './reconciler.js';
import type { ReconciliationRequest } from './request.js';
import type { LineSink } from './source.js';

const LOOK_FOR_STOP_MS = 200;

/** Reconciles a day with the list of orders that its supplier gives, in place of a file. */
export class StatementFetcher {
  constructor(
    private readonly setup: () => Setup,
    private readonly store: Store,
    private readonly reconciler: Reconciler,
    private readonly runtime: Runtime,
  ) {}

  canFetch({
    supplier = '',
    date,
    until = date,
  }: Pick<ReconciliationRequest, 'supplier' | 'date' | 'until'>): boolean {
    return until === date && this.setup().rules.suppliers.get(supplier)?.canList === true;
  }

  /** `beforeStoring` is called once the day has been read, and may throw to store nothing. */
  async reconcile(
    request: ReconciliationRequest,
    context: JobContext,
    beforeStoring?: () => Promise<void>,
  ): Promise<ReconciliationReport> {
    const { supplier, date: day, until = day, dryRun } = request;
    if (supplier === undefined || until !== day) throw new InputError({ code: 'fetch-one-day' });
    if (!this.canFetch(request)) throw new InputError({ code: 'cannot-list', supplier });

    const list = new OrderList(day, spanOfDays(day, day, this.setup().config.timezone));
    const read = async (sink: LineSink): Promise<void> => {
      await sink.add(this.linesOf(list, supplier, context.signal));
      await beforeStoring?.();
    };
    const source = { name: `${supplier}-${day}`, isFetched: true, read } as const;
    const report = await this.reconciler.reconcile(source, request, context);
    if (!dryRun)
      await this.store.fetches.note({ supplier, day }, list.hasPending ? 'has-pending' : 'fetched');
    return report;
  }

  private async *linesOf(
    list: OrderList,
    supplier: string,
    signal?: AbortSignal,
  ): AsyncIterable<StatementLine[]> {
    const setup = this.setup();
    const { clock, destinations } = this.runtime;
    const gapMs = 1000 / (setup.config.suppliers.get(supplier)?.ratePerSecond ?? Infinity);
    // After a reload, the next page could come from another account.
    const isInterrupted = (): boolean =>
      signal?.aborted === true || destinations.isStopped || this.setup() !== setup;

    for (let query = list.query, dueAt = 0; query; query = list.query) {
      while (clock.monotonic() < dueAt && !isInterrupted())
        await sleep(clock, Math.min(LOOK_FOR_STOP_MS, dueAt - clock.monotonic()));
      dueAt = clock.monotonic() + gapMs;
      let lines: StatementLine[];
      try {
        if (isInterrupted()) throw new ExpectedError({ code: 'fetch-interrupted' });
        lines = list.add(await askForPage(setup, supplier, query));
      } catch (error) {
        const { day, page } = query;
        throw new RefusedError({ code: 'fetch-failed', supplier, day, page, cause: reasonOf(error) });
      }
      const own = await this.withoutOthersRequests(supplier, lines);
      if (own.length > 0) yield own;
    }
  }

  /** Suppliers that share an account each list the requests of all. */
  private async withoutOthersRequests(name: string, lines: StatementLine[]): Promise<StatementLine[]> {
    const requestIds = lines.map(({ requestId }) => requestId);
    const bookings = await bookingsOf(this.store, { side: 'supplier', name }, requestIds);
    return lines.filter((_, place) => !bookings[place]?.isForeign);
  }
}

/** The worker has checked the page. */
async function askForPage(setup: Setup, name: string, query: ListQuery): Promise<ListPage> {
  const outcome = await callParty(setup, { group: 'suppliers', name, method: 'list', args: [query] });
  if (outcome.status !== 'returned') throw new Error(outcome.message);
  return outcome.value as ListPage;
}
