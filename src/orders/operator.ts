import pLimit from 'p-limit';
import { messageOf } from '../input/input-error.js';
import { CONTINUE, type Moment, type Settlement } from '../retry/lifecycle.js';
import { isParked, type Entry } from '../retry/record.js';
import {
  CHANGED_MEANWHILE,
  hasChangedSince,
  operatorEvent,
  type Signature,
  type Versions,
} from '../retry/signature.js';
import type { StoredOrder } from '../store/order-search.js';
import type { Store } from '../store/store.js';
import { sleep } from '../time/clock.js';
import { supplierEvent } from './events.js';
import {
  cancel,
  needsSuppliersWord,
  objectionTo,
  park,
  repush,
  resolve,
  type Evidence,
  type Resolution,
} from './interventions.js';
import { wasPutOff } from './lifecycle.js';
import { openRequestOf, type Order } from './order.js';
import type { OrderRunner } from './order-runner.js';
import type { OrderRules } from './rules.js';
import { OrderStatus } from './status.js';
import type { SupplierInquiry } from './supplier-inquiry.js';

/** These queries pass by the supplier's pause and breaker, so they are kept few. */
const QUERIES_AT_ONCE = 4;
const ORDERS_PER_COMMIT = 50;
/** Leaves SQLite's one write lock to intake for a while. */
const PAUSE_BETWEEN_COMMITS_MS = 20;

export interface Intervention extends Signature {
  dryRun: boolean;
  /** Overrules what the supplier said earlier, though not what it says now. */
  force?: boolean;
  versions?: Versions;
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

  /** What the job does with `includeParked` and `ignoreDueTime`, without waiting for the calls. */
  repush(orders: StoredOrder[], intervention: Intervention): Promise<Ruling[]> {
    const decide: Decide = ({ subject, record }, moment) => {
      if (record.token !== null) return 'a call is in flight';
      if (isParked(record))
        return hasChangedSince(intervention.versions, record)
          ? CHANGED_MEANWHILE
          : repush(subject, intervention, moment);
      return { subject, history: [operatorEvent('re-pushed', intervention)], next: CONTINUE };
    };
    return this.ruleOnAll(orders, intervention, () => Promise.resolve(decide));
  }

  park(orders: StoredOrder[], intervention: Intervention): Promise<Ruling[]> {
    const decide: Decide = ({ subject, record }) =>
      record.parkedReason === subject.progress.hold
        ? 'an operator has already parked it'
        : park(subject, intervention);
    return this.ruleOnAll(orders, intervention, () => Promise.resolve(decide));
  }

  cancel(orders: StoredOrder[], intervention: Intervention): Promise<Ruling[]> {
    const decide: Decide = ({ subject, record }, moment) =>
      isParked(record) && subject.status === OrderStatus.CHARGING
        ? 'a request may be at its supplier; resolve it instead'
        : cancel(subject, intervention, moment);
    return this.ruleOnAll(orders, intervention, () => Promise.resolve(decide));
  }

  resolve(orders: StoredOrder[], resolution: Resolution, intervention: Intervention): Promise<Ruling[]> {
    return this.ruleOnAll(orders, intervention, async ({ order, record: seen }) => {
      if (!seen || !isParked(seen)) return () => 'it is not parked';
      if (hasChangedSince(intervention.versions, seen)) return () => CHANGED_MEANWHILE;
      const evidence = needsSuppliersWord(order, resolution)
        ? await this.gatherEvidence(order, intervention)
        : undefined;
      if (evidence?.answer && wasPutOff(evidence.answer))
        return () => 'the supplier could not be asked just now; try again';
      return ({ subject, record }, moment) => {
        // The supplier's answer and the person's word are about the order as it was seen.
        if (record.version !== seen.version) return CHANGED_MEANWHILE;
        return (
          objectionTo(subject, resolution, evidence) ?? resolve(subject, resolution, intervention, moment)
        );
      };
    });
  }

  private async gatherEvidence(order: Order, { actor, dryRun, force }: Intervention): Promise<Evidence> {
    const { config, suppliers } = this.rules();
    const request = { ...openRequestOf(order), step: 'query' } as const;
    const askedAt = await this.store.now();
    const answer = await this.inquiry.ask(order, request);
    if (answer && !dryRun)
      await this.store.history.append(order.id, { ...supplierEvent(request, answer), actor });
    return {
      askedAt,
      quietPeriodMs: config.quietPeriodMs,
      answer,
      isRepointed: suppliers.get(request.supplier)?.identity !== request.identity,
      history: force ? [] : await this.store.history.of(order.id),
    };
  }

  private async ruleOnAll(
    orders: StoredOrder[],
    { dryRun }: Intervention,
    prepare: (stored: StoredOrder) => Promise<Decide>,
  ): Promise<Ruling[]> {
    const queries = pLimit(QUERIES_AT_ONCE);
    const rulings: Ruling[] = [];
    for (let first = 0; first < orders.length; first += ORDERS_PER_COMMIT) {
      if (first > 0) await sleep(this.runner.surroundings.clock, PAUSE_BETWEEN_COMMITS_MS);
      const batch = orders.slice(first, first + ORDERS_PER_COMMIT);
      try {
        if (this.runner.surroundings.destinations.isStopped) throw new Error('budan is stopping');
        const deciders = await queries.map(
          batch,
          async (stored) => [stored.order.id, await prepare(stored)] as const,
        );
        const refusals = await this.commit(new Map(deciders), dryRun);
        rulings.push(...batch.map((stored) => ruling(stored, refusals.get(stored.order.id))));
      } catch (error) {
        // What was done so far must still be reported.
        return [
          ...rulings,
          ...orders.slice(first).map((stored) => ruling(stored, `${messageOf(error)}; look at it again`)),
        ];
      }
    }
    return rulings;
  }

  /** Resolves to the refusals, by order id. */
  private async commit(deciders: Map<string, Decide>, dryRun: boolean): Promise<Map<string, string>> {
    const ids = [...deciders.keys()];
    let refusals = new Map<string, string>();
    await this.runner.revise(
      { by: 'id', ids },
      (entries, stepper) => {
        refusals = new Map(ids.map((id) => [id, 'it is finished']));
        return entries.flatMap((entry) => {
          const decision = deciders.get(entry.record.id)?.(entry, stepper.moment) ?? 'it was not selected';
          if (typeof decision === 'string') refusals.set(entry.record.id, decision);
          else refusals.delete(entry.record.id);
          return typeof decision === 'string' || dryRun ? [] : stepper.apply(entry, decision);
        });
      },
      { mayClaim: false },
    );
    return refusals;
  }
}

function ruling({ order: { platform, outOrderId } }: StoredOrder, refusal: string | undefined): Ruling {
  return { platform, outOrderId, refusal };
}
