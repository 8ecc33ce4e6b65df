import type { OrderNumber } from '../../adapters/store/orders/order-store.js';
import type { Store } from '../../adapters/store/store.js';
import {
  admissionOf,
  barredOrder,
  newOrder,
  type Admission,
  type Arrival,
  type BarredAs,
  type Cancellation,
  type Lookup,
} from '../../domain/orders/admission.js';
import type { Card } from '../../domain/orders/card.js';
import { orderConflict } from '../../domain/orders/discrepancy.js';
import { quotaOf, type DailyLimit, type Quota } from '../../domain/orders/limits.js';
import type { Order } from '../../domain/orders/order.js';
import { cancelByPlatform, cancelEvent, cancelledBeforeArrival } from '../../domain/orders/cancel.js';
import type { OrderRules } from '../../domain/orders/rules.js';
import { stateOf } from '../../domain/orders/status.js';
import type { StepContext } from '../../engine/records/lifecycle.js';
import type { Change, HistoryEvent } from '../../engine/records/record.js';
import { messageOf } from '../../lib/errors.js';
import { warnThrottled } from '../../lib/logging/throttle.js';
import { within } from '../../lib/time/clock.js';
import type { Setup } from '../operations/context.js';
import { raiseDiscrepancy } from './raise-discrepancy.js';
import { stateForPlatform } from '../../domain/orders/reversal.js';
import type { OrderEngine } from './order-engine.js';

/** Platforms want an answer within 500 ms. The rest is left for the network and a busy event loop. */
const ANSWER_WITHIN_MS = 380;
/** A queue this long and this slow is no burst. Joining it would only mean hearing "send again" later. */
const OVERLOAD = { waiting: 256, oldestMs: 100 };
/** A full backlog is costly to count and slow to drain, so the higher its limit, the longer a count stands. */
const RECOUNT = { ordersPerMs: 10, maxMs: 10_000 };
const SEND_AGAIN = { verdict: 'send-again' } as const;

type Create = (context: StepContext, exceeded?: DailyLimit) => Order;

/** One request's wait for the database. */
interface Wait {
  isOver: boolean;
  withdraw?: () => void;
}

/** Takes orders in, and answers in time whatever the database does. */
export class OrderIntake {
  /** Admissions whose commit may yet land, even if they were answered "send again". */
  private readonly unfinished: { number: OrderNumber; since: number }[] = [];
  private turnedAway = 0;
  /** By platform: the configuration under which its amount for the day was last added up afresh. */
  private readonly countedUnder = new Map<string, OrderRules>();
  /** With the time at which each was last counted. */
  private fullDestinations: ReadonlyMap<string, number> = new Map();

  constructor(
    private readonly store: Store,
    private readonly engine: OrderEngine,
    private readonly setup: () => Setup,
  ) {}

  submit(arrival: Arrival): Promise<Admission> {
    if (this.isOverloaded) {
      this.turnedAway++;
      return Promise.resolve(SEND_AGAIN);
    }
    return this.inTime(arrival, async (wait) => {
      const { rules } = this.setup();
      const quota = quotaOf(arrival, rules);
      const create: Create = (context, exceeded) => newOrder(arrival, rules, context, exceeded);
      const limits = quota && { quota, isCounted: this.countedUnder.get(arrival.platform) === rules };
      const { order, isRepeat } = await this.admit(arrival, wait, create, [], limits);
      if (quota) this.countedUnder.set(arrival.platform, rules);
      const admission = admissionOf(order, arrival, isRepeat);
      if (admission.verdict === 'conflict' && arrival.isConflictADiscrepancy)
        await raiseDiscrepancy(this.store, this.engine.runtime.log, order, orderConflict(order, arrival));
      return admission;
    });
  }

  bar(number: OrderNumber & { traceId: string }, refusal: BarredAs): Promise<Lookup> {
    return this.inTime(number, async (wait) => {
      const { order } = await this.admit(number, wait, (context) =>
        barredOrder(number, refusal, this.setup().rules, context),
      );
      return { verdict: 'found', order };
    });
  }

  cancel(number: OrderNumber & { traceId: string }): Promise<Cancellation> {
    return this.inTime(number, async (wait): Promise<Cancellation> => {
      const find = (): Promise<Order | undefined> =>
        this.store.orders.find(number.platform, number.outOrderId);
      const create = (context: StepContext): Order =>
        cancelledBeforeArrival(number, this.setup().rules, context);
      const held = (await find()) ?? (await this.admit(number, wait, create, [cancelEvent(number)])).order;
      if (stateOf(held.status) !== 'processing') return { verdict: 'found', order: held };

      await this.engine.intervene([held.id], ({ subject }, context) => cancelByPlatform(subject, context));
      const order = await find();
      return order ? { verdict: 'found', order } : SEND_AGAIN;
    });
  }

  find(platform: string, outOrderId: string): Promise<Lookup> {
    return this.inTime({ platform, outOrderId }, async () => {
      const mayYetLand = this.unfinished.some(
        ({ number }) => number.platform === platform && number.outOrderId === outOrderId,
      );
      const order = await this.store.orders.find(platform, outOrderId);
      if (order) return { verdict: 'found', order };
      return mayYetLand ? SEND_AGAIN : { verdict: 'unknown' };
    });
  }

  /** A platform hears that an order for cards succeeded only together with them. Reading them counts toward the same time limit. */
  async withCards<Verdict extends Admission | Lookup>(
    ask: () => Promise<Verdict>,
    readCards: (order: Order) => Promise<Card[] | undefined>,
  ): Promise<(Verdict | typeof SEND_AGAIN) & { cards?: Card[] }> {
    const { clock } = this.engine.runtime;
    const endsAt = clock.monotonic() + ANSWER_WITHIN_MS;
    const verdict = await ask();
    if (verdict.verdict !== 'accepted' && verdict.verdict !== 'found') return verdict;
    const { order } = verdict;
    if (!order.terms.deliversCards || stateForPlatform(order) !== 'succeeded') return verdict;
    const read = async (): Promise<Verdict & { cards: Card[] }> => {
      const cards = await readCards(order);
      if (cards?.length !== order.quantity) throw new Error('its cards are not stored');
      return { ...verdict, cards };
    };
    return this.inTime(order, read, Math.max(0, endsAt - clock.monotonic()));
  }

  /** For an order that no platform is waiting on. */
  async place(
    number: OrderNumber,
    create: (context: StepContext) => Order,
    history: HistoryEvent[],
  ): Promise<void> {
    await this.admit(number, { isOver: false }, create, history);
  }

  /** Notes where the backlog has passed its limit. New orders that would wait there are not taken. */
  async measureBacklog(): Promise<void> {
    const [records, { runtime }] = [this.store.orderRecords, this.engine];
    if (this.turnedAway > 0)
      runtime.log.warn({ count: this.turnedAway }, 'overloaded; asked for orders to be sent again');
    this.turnedAway = 0;
    const { maxBacklog } = this.setup().config;
    const now = runtime.clock.monotonic();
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
      this.engine.runtime.clock.monotonic() - oldest.since > OVERLOAD.oldestMs
    );
  }

  /** The order that has this number by the end of the commit. */
  private async admit(
    number: OrderNumber,
    wait: Wait,
    create: Create,
    history: HistoryEvent[] = [],
    limits?: { quota: Quota; isCounted: boolean },
  ): Promise<{ order: Order; isRepeat: boolean }> {
    let held: Order | undefined;
    let obstacle = 'the backlog is at its limit';
    const writing = this.engine.enqueue(async (admit) => {
      const outcome = await this.store.orders.admit(
        number,
        (withdraw) => (wait.withdraw = withdraw),
        (time, exceeded) => {
          if (time.trust.isHalted) obstacle = 'the database must not be worked on; see `budan status`';
          if (wait.isOver || time.trust.isHalted) return undefined;
          return admit(time, (context) => [newSubject(create(context, exceeded), history)]).find(
            (change) => !this.wouldOverfill(change),
          );
        },
        limits,
      );
      held = outcome.held;
      return outcome.created ? [outcome.created] : [];
    });

    const admission = { number, since: this.engine.runtime.clock.monotonic() };
    this.unfinished.push(admission);
    const [created] = await writing.finally(() =>
      this.unfinished.splice(this.unfinished.indexOf(admission), 1),
    );

    const order = held ?? created?.subject;
    if (!order) throw new Error(obstacle);
    return { order, isRepeat: held !== undefined };
  }

  private wouldOverfill({ record }: Change<Order>): boolean {
    return record.queue === 'new' && this.fullDestinations.has(record.destination);
  }

  private async inTime<Verdict>(
    { platform, outOrderId, traceId }: OrderNumber & { traceId?: string },
    work: (wait: Wait) => Promise<Verdict>,
    limitMs = ANSWER_WITHIN_MS,
  ): Promise<Verdict | typeof SEND_AGAIN> {
    const { clock, log } = this.engine.runtime;
    const wait: Wait = { isOver: false };
    try {
      return await within(clock, limitMs, work(wait), () => {
        wait.isOver = true;
        wait.withdraw?.();
        throw new Error('the database is too slow');
      });
    } catch (error) {
      warnThrottled(
        log,
        { traceId, platform, outOrderId, cause: messageOf(error) },
        'asked the platform to send again',
      );
      return SEND_AGAIN;
    }
  }
}

function newSubject(
  order: Order,
  history: HistoryEvent[],
): { id: string; subject: Order; history: HistoryEvent[] } {
  return { id: order.id, subject: order, history };
}
