import { z } from 'zod';
import type { Config } from '../src/config/schema.js';
import { identifier, oneOrMany, wholeNumber } from '../src/input/fields.js';
import { validate } from '../src/input/input-error.js';
import {
  accountSpellings,
  refuseSenselessFilter,
  statusTerms,
  type OrderFilter,
} from '../src/orders/filter.js';
import { repush } from '../src/orders/interventions.js';
import type { Order } from '../src/orders/order.js';
import type { OrderRunner } from '../src/orders/order-runner.js';
import type { OrderOutcome, OrderTask } from '../src/orders/task.js';
import type { Backlog } from '../src/retry/backlog.js';
import type { Job, JobContext } from '../src/retry/job.js';
import { Pass, type PassReport } from '../src/retry/pass.js';
import { isParked } from '../src/retry/record.js';
import type { Sweep } from '../src/retry/sweep.js';
import type { RecordFilter } from '../src/store/order-search.js';
import type { Store } from '../src/store/store.js';
import { timeBound } from '../src/time/zoned-time.js';

const switchedOn = z.boolean('must be true or false').default(false);

const parametersIn = (zone: string) =>
  z.strictObject({
    outOrderId: oneOrMany(identifier).optional(),
    platform: identifier.optional(),
    supplier: identifier.optional(),
    account: accountSpellings.optional(),
    status: statusTerms.optional(),
    startTime: timeBound(zone, 'start').optional(),
    endTime: timeBound(zone, 'end').optional(),
    retryTimesLimit: wholeNumber(0, 1_000_000_000).optional(),
    pageSize: wholeNumber(1, 1000).default(100),
    limit: wholeNumber(0, 1_000_000_000).optional(),
    ignoreDueTime: switchedOn,
    includeParked: switchedOn,
    dryRun: switchedOn,
  });
type Parameters = z.output<ReturnType<typeof parametersIn>>;

/** Reads the retry records and has the runner work them, each with the strategy of its order's status. */
export class RetryFailedOrders implements Job {
  constructor(
    private readonly config: () => Config,
    private readonly store: Store,
    private readonly runner: OrderRunner,
    private readonly backlog: Backlog<Order, OrderTask, OrderOutcome>,
    private readonly sweep: Sweep<Order, OrderTask, OrderOutcome>,
  ) {}

  /** Only sets the due work going. If it waited for the results, one slow supplier would hold up the next beat. */
  async tick(): Promise<void> {
    await this.backlog.takeUpDue({ waitsForJob: true });
    await this.sweep.run();
  }

  async run(given: unknown, context: JobContext): Promise<PassReport & { notFound?: string[] }> {
    const parameters = validate(parametersIn(this.config().timezone), given, 'the parameters');
    const filter = filterOf(parameters);
    await refuseSenselessFilter(filter, this.config(), (named) => this.store.orderSearch.hasAny(named));

    const isNarrowed = Object.values(filter).some((value) => value !== undefined);
    const isEverything = !isNarrowed && !parameters.dryRun && parameters.limit === undefined;
    // A re-push would only undo the sweep's parking.
    const parkedBySweep = isEverything && !parameters.includeParked ? await this.sweepAndCountParked() : 0;

    const report = await this.pass(filter, isNarrowed, parameters, context);
    const notFound = await this.unknownNumbers(filter);
    return {
      ...report,
      selected: report.selected + parkedBySweep,
      parked: report.parked + parkedBySweep,
      ...(notFound.length > 0 && { notFound }),
    };
  }

  private async unknownNumbers({ outOrderIds }: OrderFilter): Promise<string[]> {
    if (!outOrderIds) return [];
    const known = new Set(await this.store.orderSearch.knownNumbers(outOrderIds));
    return outOrderIds.filter((number) => !known.has(number));
  }

  private async sweepAndCountParked(): Promise<number> {
    let parked = 0;
    await this.sweep.run((change) => (parked += change && isParked(change.record) ? 1 : 0));
    return parked;
  }

  private async pass(
    filter: OrderFilter,
    isNarrowed: boolean,
    parameters: Parameters,
    context: JobContext,
  ): Promise<PassReport> {
    const { pageSize, limit = Infinity, ignoreDueTime, includeParked, dryRun } = parameters;
    const { orderSearch, orderRecords } = this.store;
    const startedAt = await this.store.now();
    const isOnlyDueWork = !isNarrowed && !ignoreDueTime && !includeParked;
    const selection: RecordFilter = isOnlyDueWork ? { dueBy: startedAt } : filter;

    const pass = new Pass(this.runner, {
      readPage: (page) => orderSearch.recordPage(selection, page),
      revive: includeParked ? (order, moment) => repush(order, { actor: context.actor }, moment) : undefined,
      signal: context.signal,
      ...{ isNarrowed, startedAt, pageSize, limit, ignoreDueTime, dryRun },
    });
    if (context.onProgress && !dryRun) {
      const total = await orderSearch.countRecords(selection);
      pass.on('progress', ({ finished, rescheduled, parked, skipped }) =>
        context.onProgress?.(finished + rescheduled + parked + skipped, Math.min(total, limit + skipped)),
      );
    }
    return pass.run(await orderRecords.destinations());
  }
}

function filterOf(parameters: Parameters): OrderFilter {
  return {
    outOrderIds: parameters.outOrderId,
    platform: parameters.platform,
    supplier: parameters.supplier,
    accounts: parameters.account,
    statuses: parameters.status,
    receivedFrom: parameters.startTime,
    receivedUntil: parameters.endTime,
    retriesBelow: parameters.retryTimesLimit,
  };
}
