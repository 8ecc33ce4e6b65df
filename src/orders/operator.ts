import pLimit from 'p-limit';
import type { Interruption, Moment, Settlement } from '../retry/lifecycle.js';
import { isParked, type Entry } from '../retry/record.js';
import type { StoredOrder } from '../store/order-search.js';
import type { Store } from '../store/store.js';
import type { SupplierAnswer } from '../suppliers/supplier.js';
import { supplierEvent, type Signature } from './events.js';
import { cancel, needsSuppliersWord, objectionTo, park, resolve, type Resolution } from './interventions.js';
import { wasPutOff } from './lifecycle.js';
import { openRequestOf, type Order } from './order.js';
import type { OrderRunner } from './order-runner.js';
import type { OrderRules } from './rules.js';
import type { SupplierInquiry } from './supplier-inquiry.js';

/** These queries pass by the supplier's pause and breaker, so they are kept few. */
const QUERIES_AT_ONCE = 4;

export interface Intervention extends Signature {
  dryRun: boolean;
  /** Overrules what the supplier said earlier, though not what it says now. */
  force?: boolean;
}

export interface Ruling {
  platform: string;
  outOrderId: string;
  /** Why nothing was done. Absent if it was done, or in a dry run would be. */
  refusal?: string;
}

/** A settlement to apply, or why not. It sees the order under its lock. */
type Decide = (entry: Entry<Order>, moment: Moment) => Settlement<Order> | string;

/** Carries out what a person decides. The calls that follow are left to the service or the job. */
export class Operator {
  constructor(
    private readonly runner: OrderRunner,
    private readonly store: Store,
    private readonly inquiry: SupplierInquiry,
    private readonly rules: () => OrderRules,
  ) {}

  park(orders: StoredOrder[], intervention: Intervention): Promise<Ruling[]> {
    const decide: Decide = ({ subject, record }) =>
      isParked(record) ? 'it is already parked' : park(subject, intervention);
    return Promise.all(orders.map((stored) => this.rule(stored, intervention, decide)));
  }

  cancel(orders: StoredOrder[], intervention: Intervention): Promise<Ruling[]> {
    const decide: Decide = ({ subject }, moment) => cancel(subject, intervention, moment);
    return Promise.all(orders.map((stored) => this.rule(stored, intervention, decide)));
  }

  async resolve(
    orders: StoredOrder[],
    resolution: Resolution,
    intervention: Intervention,
  ): Promise<Ruling[]> {
    // A request could still arrive after a query that was made within the quiet period, however late we commit.
    const now = await this.store.now();
    const queries = pLimit(QUERIES_AT_ONCE);
    return Promise.all(
      orders.map(async (stored) => {
        if (stored.record && !isParked(stored.record)) return ruling(stored, 'it is not parked');
        const mustAsk = needsSuppliersWord(stored.order, resolution);
        const answer = mustAsk
          ? await queries(() => this.askSupplier(stored.order, intervention))
          : undefined;
        if (answer && wasPutOff(answer))
          return ruling(stored, 'the supplier could not be asked just now; try again');

        const history =
          mustAsk && !intervention.force ? await queries(() => this.store.history.of(stored.order.id)) : [];
        const { quietPeriodMs } = this.rules().config;
        return this.rule(stored, intervention, ({ subject: order, record }, moment) => {
          // The supplier's answer and the person's word are about the order as it was seen.
          if (record.version !== stored.record?.version)
            return 'it changed in the meantime; look at it again';
          return (
            objectionTo(order, resolution, { now, quietPeriodMs, answer, history }) ??
            resolve(order, resolution, intervention, moment)
          );
        });
      }),
    );
  }

  private async askSupplier(
    order: Order,
    { actor, dryRun }: Intervention,
  ): Promise<SupplierAnswer | Interruption | undefined> {
    const request = { ...openRequestOf(order), step: 'query' } as const;
    const answer = await this.inquiry.ask(order, request);
    if (answer && !dryRun)
      await this.store.history.append(order.id, { ...supplierEvent(request, answer), actor });
    return answer;
  }

  private async rule(stored: StoredOrder, { dryRun }: Intervention, decide: Decide): Promise<Ruling> {
    let refusal: string | undefined;
    await this.runner.write(
      (stepperAt) =>
        this.runner.records.revise({ by: 'id', ids: [stored.order.id] }, ([entry], time) => {
          const stepper = stepperAt(time);
          const decision = entry ? decide(entry, stepper.moment) : 'it is finished';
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
