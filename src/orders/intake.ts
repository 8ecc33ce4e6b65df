import { messageOf } from '../input/input-error.js';
import { warnSparingly } from '../logging/sparing.js';
import type { Moment } from '../retry/lifecycle.js';
import type { Change } from '../retry/record.js';
import type { OrderNumber, OrderStore } from '../store/order-store.js';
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
/** A queue this long and this slow is no burst. Joining it would only mean hearing "send again" later. */
const OVERLOAD = { waiting: 256, oldestMs: 100 };
/** A full backlog is costly to count and slow to drain, so the higher its limit, the longer a count stands. */
const RECOUNT = { ordersPerMs: 10, maxMs: 10_000 };
const SEND_AGAIN = { verdict: 'send-again' } as const;

/** One request's wait for the database. */
interface Wait {
  isOver: boolean;
  withdraw?: () => void;
}

/** Takes orders in, and answers in time whatever the database does. */
export class Intake {
  /** Admissions whose commit may yet land, even if they were answered "send again". */
  private readonly unfinished: { number: OrderNumber; since: number }[] = [];
  private turnedAway = 0;
  /** With the time at which each was last counted. */
  private fullDestinations: ReadonlyMap<string, number> = new Map();

  constructor(
    private readonly orders: OrderStore,
    private readonly runner: OrderRunner,
    private readonly rules: () => OrderRules,
    private readonly raise: RaiseDiscrepancy,
  ) {}

  submit(arrival: Arrival): Promise<Admission> {
    if (this.isOverloaded) {
      this.turnedAway++;
      return Promise.resolve(SEND_AGAIN);
    }
    return this.inTime(arrival, async (wait) => {
      const { order, isRepeat } = await this.admit(arrival, wait, (moment) =>
        newOrder(arrival, this.rules(), moment),
      );
      const admission = admissionOf(order, arrival, isRepeat);
      if (admission.verdict === 'conflict' && arrival.isConflictADiscrepancy)
        await this.raise(order, orderConflict(order, arrival));
      return admission;
    });
  }

  bar(number: OrderNumber & { traceId: string }, refusal: BarredAs): Promise<Lookup> {
    return this.inTime(number, async (wait) => {
      const { order } = await this.admit(number, wait, (moment) =>
        barredOrder(number, refusal, this.rules(), moment),
      );
      return { verdict: 'found', order };
    });
  }

  find(platform: string, outOrderId: string): Promise<Lookup> {
    return this.inTime({ platform, outOrderId }, async () => {
      const mayYetLand = this.unfinished.some(
        ({ number }) => number.platform === platform && number.outOrderId === outOrderId,
      );
      const order = await this.orders.find(platform, outOrderId);
      if (order) return { verdict: 'found', order };
      return mayYetLand ? SEND_AGAIN : { verdict: 'unknown' };
    });
  }

  /** Notes where the backlog has passed its limit. New orders that would wait there are not taken. */
  async measureBacklog(): Promise<void> {
    const { records, surroundings } = this.runner;
    if (this.turnedAway > 0)
      surroundings.log.warn({ count: this.turnedAway }, 'overloaded; asked for orders to be sent again');
    this.turnedAway = 0;
    const { maxBacklog } = this.rules().config;
    const now = surroundings.clock.monotonic();
    const full = new Map<string, number>();
    for (const destination of await records.destinations()) {
      const countedAt = this.fullDestinations.get(destination) ?? -Infinity;
      if (now - countedAt < Math.min(maxBacklog / RECOUNT.ordersPerMs, RECOUNT.maxMs))
        full.set(destination, countedAt);
      else if (await records.hasNewRecords(destination, maxBacklog)) full.set(destination, now);
    }
    this.fullDestinations = full;
  }

  private get isOverloaded(): boolean {
    const [oldest] = this.unfinished;
    return (
      oldest !== undefined &&
      this.unfinished.length >= OVERLOAD.waiting &&
      this.runner.surroundings.clock.monotonic() - oldest.since > OVERLOAD.oldestMs
    );
  }

  /** The order that has this number by the end of the commit. */
  private async admit(
    number: OrderNumber,
    wait: Wait,
    create: (moment: Moment) => Order,
  ): Promise<{ order: Order; isRepeat: boolean }> {
    let held: Order | undefined;
    let obstacle = 'the backlog is at its limit';
    const writing = this.runner.write(async (stepperAt) => {
      const outcome = await this.orders.admit(
        number,
        (withdraw) => (wait.withdraw = withdraw),
        (time) => {
          if (time.standing.isHalted) obstacle = 'the database must not be worked on; see `budan status`';
          if (wait.isOver || time.standing.isHalted) return undefined;
          const stepper = stepperAt(time);
          const order = create(stepper.moment);
          const change = stepper.start(order.id, order);
          return this.wouldOverfill(change) ? undefined : change;
        },
      );
      held = outcome.held;
      return outcome.created ? [outcome.created] : [];
    });
    const admission = { number, since: this.runner.surroundings.clock.monotonic() };
    this.unfinished.push(admission);
    const [created] = await writing.finally(() =>
      this.unfinished.splice(this.unfinished.indexOf(admission), 1),
    );

    const order = held ?? created?.subject;
    if (!order) throw new Error(obstacle);
    return { order, isRepeat: held !== undefined };
  }

  private wouldOverfill({ record }: Change<Order>): boolean {
    return record.lane === 'new' && this.fullDestinations.has(record.destination);
  }

  private async inTime<Verdict>(
    { platform, outOrderId, traceId }: OrderNumber & { traceId?: string },
    work: (wait: Wait) => Promise<Verdict>,
  ): Promise<Verdict | typeof SEND_AGAIN> {
    const { clock, log } = this.runner.surroundings;
    const wait: Wait = { isOver: false };
    try {
      return await within(clock, ANSWER_WITHIN_MS, work(wait), () => {
        wait.isOver = true;
        wait.withdraw?.();
        throw new Error('the database is too slow');
      });
    } catch (error) {
      warnSparingly(
        log,
        { traceId, platform, outOrderId, cause: messageOf(error) },
        'asked the platform to send again',
      );
      return SEND_AGAIN;
    }
  }
}
