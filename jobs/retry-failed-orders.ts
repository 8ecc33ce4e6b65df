import type { z } from 'zod';
import { accountSpellings, statusTerms, type OrderFilter } from '../src/domain/orders/filter.js';
import { revive } from '../src/domain/orders/interventions.js';
import type { Order } from '../src/domain/orders/order.js';
import { forced } from '../src/domain/orders/status-changes.js';
import type { Selection } from '../src/engine/engine.js';
import { runParameters, type Job, type JobContext } from '../src/engine/job.js';
import type { RunReport } from '../src/engine/run-tally.js';
import { identifier, oneOrMany } from '../src/lib/input/fields.js';
import { timeBound } from '../src/lib/time/zoned-time.js';
import { orderFilterOf } from '../src/services/orders/queries.js';
import type { Services } from '../src/services/services.js';

const parametersIn = (zone: string) =>
  runParameters.extend({
    outOrderId: oneOrMany(identifier).optional(),
    platform: identifier.optional(),
    supplier: identifier.optional(),
    account: accountSpellings.optional(),
    status: statusTerms.optional(),
    startTime: timeBound(zone, 'start').optional(),
    endTime: timeBound(zone, 'end').optional(),
  });

type Schema = ReturnType<typeof parametersIn>;

/**
 * Reads the retry-record table, and has each order worked by the `FailedOrderStrategy` of its status.
 * The timer and an operator both start a `RetryRun`; docs/architecture.md follows it from there.
 */
export default class RetryFailedOrders implements Job<Schema> {
  constructor(private readonly services: Services) {}

  get parameters(): Schema {
    return parametersIn(this.services.config.timezone);
  }

  tick(): Promise<void> {
    return this.services.orderEngine.runDue();
  }

  bePunctual(beatMs: number): { stop(): void } {
    return this.services.orderEngine.timer.bePunctual(beatMs);
  }

  async run(parameters: z.output<Schema>, context: JobContext): Promise<RunReport & { notFound?: string[] }> {
    const { orderEngine, store } = this.services;
    const { outOrderId, startTime: since, endTime: until, retryTimesLimit, includeParked } = parameters;
    const selection: Selection<Order, OrderFilter> = {
      search: store.orderSearch,
      filter: {
        ...(await orderFilterOf(this.services, { ...parameters, since, until })),
        retriesBelow: retryTimesLimit,
      },
      // Whoever parked an order may be topping it up by hand.
      exceptions: includeParked && !outOrderId ? { isHeld: false } : {},
      force: forced,
      revive: (order, step) => revive(order, { actor: context.actor }, step),
    };
    const report = await orderEngine.run(selection, parameters, context);
    const notFound = outOrderId ? await store.orderSearch.unknownNumbers(outOrderId) : [];
    return notFound.length > 0 ? { ...report, notFound } : report;
  }
}
