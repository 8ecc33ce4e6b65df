import type { Config } from '../src/config/schema.js';
import { identifier, oneOrMany } from '../src/input/fields.js';
import { validate } from '../src/input/input-error.js';
import {
  accountSpellings,
  refuseSenselessFilter,
  statusTerms,
  type OrderFilter,
} from '../src/orders/filter.js';
import { repush } from '../src/orders/interventions.js';
import type { OrderEngine } from '../src/orders/order-runner.js';
import { forced } from '../src/orders/transitions.js';
import { passParameters } from '../src/retry/engine.js';
import type { Job, JobContext } from '../src/retry/job.js';
import type { PassReport } from '../src/retry/pass.js';
import type { OrderSearch } from '../src/store/order-search.js';
import { timeBound } from '../src/time/zoned-time.js';

const parametersIn = (zone: string) =>
  passParameters.extend({
    outOrderId: oneOrMany(identifier).optional(),
    platform: identifier.optional(),
    supplier: identifier.optional(),
    account: accountSpellings.optional(),
    status: statusTerms.optional(),
    startTime: timeBound(zone, 'start').optional(),
    endTime: timeBound(zone, 'end').optional(),
  });

/** Reads the retry records and has the runner work them, each with the strategy of its order's status. */
export class RetryFailedOrders implements Job {
  constructor(
    private readonly config: () => Config,
    private readonly search: OrderSearch,
    private readonly engine: OrderEngine,
  ) {}

  get parameters(): ReturnType<typeof parametersIn> {
    return parametersIn(this.config().timezone);
  }

  tick(): Promise<void> {
    return this.engine.tick();
  }

  async run(given: unknown, context: JobContext): Promise<PassReport & { notFound?: string[] }> {
    const { search } = this;
    const parameters = validate(this.parameters, given, 'the parameters');
    const filter: OrderFilter = {
      outOrderIds: parameters.outOrderId,
      platform: parameters.platform,
      supplier: parameters.supplier,
      accounts: parameters.account,
      statuses: parameters.status,
      receivedFrom: parameters.startTime,
      receivedUntil: parameters.endTime,
      retriesBelow: parameters.retryTimesLimit,
    };
    await refuseSenselessFilter(filter, this.config(), (named) => search.hasAny(named));

    const report = await this.engine.run(
      {
        search,
        filter,
        // Whoever parked an order may be topping it up by hand.
        exceptions: parameters.includeParked && !filter.outOrderIds ? { isNotHeld: true } : {},
        force: forced,
        revive: (order, moment) => repush(order, { actor: context.actor }, moment),
      },
      parameters,
      context,
    );
    const notFound = filter.outOrderIds ? await search.unknownNumbers(filter.outOrderIds) : [];
    return notFound.length > 0 ? { ...report, notFound } : report;
  }
}
