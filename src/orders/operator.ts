import pLimit from 'p-limit';
import type { Interruption, Moment, Settlement } from '../retry/lifecycle.js';
import { isParked, type Entry, type HistoryEvent } from '../retry/record.js';
import type { StoredOrder } from '../store/order-search.js';
import type { Store } from '../store/store.js';
import type { SupplierAnswer } from '../suppliers/supplier.js';
import { supplierEvent, type Signature } from './events.js';
import { needsSuppliersWord, objectionTo, resolve, type Resolution } from './interventions.js';
import { openRequestOf, type Order } from './order.js';
import type { OrderRunner, PerformOrderTask } from './order-runner.js';
import type { OrderRules } from './rules.js';
import { supplierTask } from './task.js';

/** These queries pass by the supplier's pause and breaker, so they are kept few. */
const QUERIES_AT_ONCE = 4;

export interface Intervention extends Signature {
  dryRun: boolean;
}

export interface Ruling {
  platform: string;
  outOrderId: string;
  /** Why nothing was done. Absent if it was done, or in a dry run would be. */
  refusal?: string;
}

/** A settlement to apply, or why not. */
type Decide = (entry: Entry<Order>, moment: Moment) => Settlement<Order> | string;

/** Carries out what a person decides. The calls that follow are left to the service or the job. */
export class Operator {
  constructor(
    private readonly store: Store,
    private readonly runner: OrderRunner,
    private readonly perform: PerformOrderTask,
    private readonly rules: () => OrderRules,
  ) {}

  resolve(orders: StoredOrder[], resolution: Resolution, intervention: Intervention): Promise<Ruling[]> {
    const queries = pLimit(QUERIES_AT_ONCE);
    return Promise.all(
      orders.map(async (stored) => {
        if (stored.record && !isParked(stored.record)) return ruling(stored, 'it is not parked');
        const mustAsk = needsSuppliersWord(stored.order, resolution);
        const answer = mustAsk ? await queries(() => this.askSupplier(stored, intervention)) : undefined;
        if (
          answer &&
          (answer.status === 'not-started' || ('retryAfterMs' in answer && answer.retryAfterMs))
        ) {
          return ruling(stored, 'the supplier could not be asked just now; try again');
        }

        const { quietPeriodMs } = this.rules().config;
        return this.rule(stored, intervention, ({ subject: order }, moment) => {
          const objection = objectionTo(order, resolution, { now: moment.now, quietPeriodMs, answer });
          return objection ?? resolve(order, resolution, intervention, moment);
        });
      }),
    );
  }

  private async askSupplier(
    { order, retryCount }: StoredOrder,
    { actor, dryRun }: Intervention,
  ): Promise<SupplierAnswer | Interruption | undefined> {
    const request = { ...openRequestOf(order), step: 'query' } as const;
    const rules = this.rules();
    if (!rules.suppliers.get(request.supplier)?.canQuery) return undefined;

    const leaseEndsAt = this.runner.surroundings.clock.now() + rules.config.leaseMs;
    const outcome = await this.perform(supplierTask(order, request), {
      subjectId: order.id,
      retryCount,
      leaseEndsAt,
    });
    const answer = outcome as SupplierAnswer | Interruption;
    const event: HistoryEvent = { ...supplierEvent(request, answer), actor };
    if (!dryRun) await this.store.history.append(order.id, event);
    return answer;
  }

  /** Writes only if the order is still as the operator saw it. */
  private async rule(stored: StoredOrder, { dryRun }: Intervention, decide: Decide): Promise<Ruling> {
    const { record: seen, order } = stored;
    if (!seen) return ruling(stored, `it is finished, as ${order.status}`);

    let refusal: string | undefined;
    await this.runner.write(
      (stepperAt) =>
        this.runner.records.revise({ by: 'id', ids: [seen.id] }, ([entry], time) => {
          const stepper = stepperAt(time);
          const isAsSeen = entry?.record.version === seen.version;
          const decision = isAsSeen
            ? decide(entry, stepper.moment)
            : 'it changed in the meantime; look at it again';
          refusal = typeof decision === 'string' ? decision : undefined;
          return !entry || typeof decision === 'string' || dryRun ? [] : [stepper.apply(entry, decision)];
        }),
      { mayClaim: false },
    );
    return ruling(stored, refusal);
  }
}

function ruling({ order: { platform, outOrderId } }: StoredOrder, refusal: string | undefined): Ruling {
  return { platform, outOrderId, refusal };
}
