import { messageOf } from '../input/input-error.js';
import type { Moment } from '../retry/lifecycle.js';
import type { Change } from '../retry/record.js';
import type { OrderNumber, OrderStore } from '../store/order-store.js';
import type { OnQueued } from '../store/shared-commits.js';
import { within } from '../time/clock.js';
import {
  admissionOf,
  barredOrder,
  newOrder,
  type Admission,
  type Arrival,
  type BarredAs,
  type Lookup,
} from './admission.js';
import { orderConflict } from './discrepancy.js';
import type { RaiseDiscrepancy } from './discrepancy-log.js';
import type { Order } from './order.js';
import type { OrderRules } from './rules.js';
import type { OrderRunner } from './order-runner.js';

/** Platforms want an answer within 500 ms. The rest is left for the network and a busy event loop. */
const ANSWER_WITHIN_MS = 380;
const SEND_AGAIN = { verdict: 'send-again' } as const;

/** Takes orders in, and answers in time whatever the database does. */
export class Intake {
  private fullDestinations: ReadonlySet<string> = new Set();

  constructor(
    private readonly orders: OrderStore,
    private readonly runner: OrderRunner,
    private readonly rules: () => OrderRules,
    private readonly raise: RaiseDiscrepancy,
  ) {}

  submit(arrival: Arrival): Promise<Admission> {
    return this.inTime(arrival, async (onQueued) => {
      const { order, isRepeat } = await this.admit(arrival, onQueued, (moment) =>
        newOrder(arrival, this.rules(), moment),
      );
      const admission = admissionOf(order, arrival, isRepeat);
      if (admission.verdict === 'conflict' && arrival.isConflictADiscrepancy)
        await this.raise(order, orderConflict(order, arrival));
      return admission;
    });
  }

  bar(number: OrderNumber & { traceId: string }, refusal: BarredAs): Promise<Lookup> {
    return this.inTime(number, async (onQueued) => {
      const { order } = await this.admit(number, onQueued, (moment) =>
        barredOrder(number, refusal, this.rules(), moment),
      );
      return { verdict: 'found', order };
    });
  }

  find(platform: string, outOrderId: string): Promise<Lookup> {
    return this.inTime({ platform, outOrderId }, async () => {
      const order = await this.orders.find(platform, outOrderId);
      return order ? { verdict: 'found', order } : { verdict: 'unknown' };
    });
  }

  /** Notes where the backlog has passed its limit. New orders that would wait there are not taken. */
  async measureBacklog(): Promise<void> {
    const { records } = this.runner;
    const full = new Set<string>();
    for (const destination of await records.destinations()) {
      if (await records.hasNewRecords(destination, this.rules().config.maxBacklog)) full.add(destination);
    }
    this.fullDestinations = full;
  }

  /** The order that has this number by the end of the commit. */
  private async admit(
    number: OrderNumber,
    onQueued: OnQueued,
    create: (moment: Moment) => Order,
  ): Promise<{ order: Order; isRepeat: boolean }> {
    let held: Order | undefined;
    const [created] = await this.runner.write(async (stepperAt) => {
      const outcome = await this.orders.admit(number, onQueued, (time) => {
        const stepper = stepperAt(time);
        const order = create(stepper.moment);
        const change = stepper.start(order.id, order);
        return this.wouldOverfill(change) ? undefined : change;
      });
      held = outcome.held;
      return outcome.created ? [outcome.created] : [];
    });

    const order = held ?? created?.subject;
    if (!order) throw new Error('the backlog is at its limit');
    return { order, isRepeat: held !== undefined };
  }

  private wouldOverfill({ record }: Change<Order>): boolean {
    return record.lane === 'new' && this.fullDestinations.has(record.destination);
  }

  private async inTime<Verdict>(
    { platform, outOrderId, traceId }: OrderNumber & { traceId?: string },
    work: (onQueued: OnQueued) => Promise<Verdict>,
  ): Promise<Verdict | typeof SEND_AGAIN> {
    const { clock, log } = this.runner.surroundings;
    let withdraw: (() => void) | undefined;
    try {
      return await within(
        clock,
        ANSWER_WITHIN_MS,
        work((given) => (withdraw = given)),
        () => {
          withdraw?.();
          throw new Error('the database is too slow');
        },
      );
    } catch (error) {
      log.warn(
        { traceId, platform, outOrderId, cause: messageOf(error) },
        'asked the platform to send again',
      );
      return SEND_AGAIN;
    }
  }
}
