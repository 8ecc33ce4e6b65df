import pLimit from 'p-limit';
import { messageOf } from '../input/input-error.js';
import { CONTINUE, type Moment, type Settlement } from '../retry/lifecycle.js';
import { isParked, type Entry } from '../retry/record.js';
import { operatorEvent, type Signature } from '../retry/signature.js';
import {
  changedSince,
  seenVersions,
  staleness,
  type ChangeOfMeaning,
  type Versions,
} from '../retry/staleness.js';
import type { StoredOrder } from '../store/order-search.js';
import type { Store } from '../store/store.js';
import { sleep } from '../time/clock.js';
import { doubtAbout } from './doubt.js';
import { supplierEvent } from './events.js';
import {
  acceptPrice,
  advanceSince,
  cancel,
  needsConfirmation,
  needsSuppliersWord,
  objectionOfDoubt,
  objectionOfImport,
  objectionTo,
  objectionToFilter,
  objectionToRepush,
  objectionToUnseenHold,
  park,
  repush,
  resolve,
  type Evidence,
  type Resolution,
} from './interventions.js';
import { openRequestOf, type Order } from './order.js';
import type { OrderRunner } from './order-runner.js';
import { wasPutOff } from './put-off.js';
import type { OrderRules } from './rules.js';
import { OrderStatus } from './status.js';
import type { SupplierInquiry } from './supplier-inquiry.js';
import { forced } from './transitions.js';

/** These queries pass by the supplier's pause and breaker, so they are kept few. */
const QUERIES_AT_ONCE = 4;
const ORDERS_PER_COMMIT = 50;
/** Leaves SQLite's one write lock to intake for a while. */
const PAUSE_BETWEEN_COMMITS_MS = 20;
const UNDERPAID =
  'it pays less than half of the listed price; cancel it, or name it and accept that (--accept-price)';

export interface Intervention extends Signature {
  dryRun: boolean;
  /** Overrules an imported file, and what the supplier said earlier, though not what it says now. */
  force?: boolean;
  /** Confirms that orders which no supplier took were topped up by other means. */
  chargedElsewhere?: boolean;
  /** Confirms that the platform has not refunded orders that are in doubt. */
  notRefunded?: boolean;
  /** Lets orders go on that pay far less than the listed price. */
  acceptPrice?: boolean;
  /** The orders were picked neither by name nor by the reason that they are parked for. */
  isByFilter?: boolean;
  /** By default, those of the orders as they were selected. */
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

interface Action {
  /** Does the reading and asking that cannot be done under the lock. */
  prepare(stored: StoredOrder, seenVersion: number | undefined): Decide | Promise<Decide>;
  changeOfMeaning: ChangeOfMeaning<Order>;
  /** It ends an operator's hold with a result, or with a new charge. */
  settlesHolds?: true;
}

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
      const objection = objectionToRepush(subject, moment);
      if (objection !== undefined) return objection;
      if (subject.progress.isUnderpaid && subject.status === OrderStatus.RECEIVED) {
        return intervention.acceptPrice ? acceptPrice(subject, intervention, moment) : UNDERPAID;
      }
      if (isParked(record)) return repush(subject, intervention, moment);
      return {
        subject: forced(subject),
        history: [operatorEvent('re-pushed', intervention)],
        next: CONTINUE,
      };
    };
    // Making the next call sooner means the same whichever call it is.
    return this.ruleOnAll(orders, intervention, { prepare: () => decide, changeOfMeaning: () => undefined });
  }

  park(orders: StoredOrder[], intervention: Intervention): Promise<Ruling[]> {
    const decide: Decide = ({ subject, record }) =>
      record.parkedReason === subject.progress.hold
        ? 'an operator has already parked it'
        : park(subject, intervention, { isByFilter: intervention.isByFilter });
    return this.ruleOnAll(orders, intervention, { prepare: () => decide, changeOfMeaning: advanceSince });
  }

  cancel(orders: StoredOrder[], intervention: Intervention): Promise<Ruling[]> {
    const decide: Decide = ({ subject, record }, moment) =>
      isParked(record) && subject.status === OrderStatus.CHARGING
        ? 'a request may be at its supplier; resolve it instead'
        : cancel(subject, intervention, moment);
    const prepare: Action['prepare'] = async ({ order: { id, status, progress } }) => {
      const isUnseenHold =
        status === OrderStatus.RECEIVED && progress.hold !== undefined && !intervention.versions;
      const objection = isUnseenHold && objectionToUnseenHold(await this.store.history.of(id), intervention);
      return objection ? () => objection : decide;
    };
    return this.ruleOnAll(orders, intervention, {
      prepare,
      changeOfMeaning: advanceSince,
      settlesHolds: true,
    });
  }

  resolve(orders: StoredOrder[], resolution: Resolution, intervention: Intervention): Promise<Ruling[]> {
    const prepare: Action['prepare'] = async ({ order, record }, seenVersion) => {
      if (!record || !isParked(record) || record.version !== seenVersion) return () => 'it is not parked';
      const evidence = needsSuppliersWord(order, resolution)
        ? await this.gatherEvidence(order, intervention)
        : undefined;
      if (evidence?.answer && wasPutOff(evidence.answer))
        return () => 'the supplier could not be asked just now; try again';
      const { quietPeriodMs } = this.rules().config;
      return ({ subject }, moment) => {
        if (needsConfirmation(subject, resolution, moment) && !intervention.chargedElsewhere)
          return 'no supplier took it; if it was topped up by other means, confirm so (--charged-elsewhere)';
        if (
          resolution === 'not-charged' &&
          subject.progress.isUnderpaid &&
          !doubtAbout(subject, moment.standing)
        )
          return UNDERPAID;
        return (
          objectionTo(subject, resolution, evidence) ??
          (intervention.force ? undefined : objectionOfImport(subject, resolution)) ??
          objectionOfDoubt(subject, resolution, { ...intervention, quietPeriodMs }, moment) ??
          resolve(subject, resolution, intervention, moment)
        );
      };
    };
    // The supplier's answer and the person's word are about the order exactly as it was seen.
    const changeOfMeaning: Action['changeOfMeaning'] = (...since) =>
      advanceSince(...since) ?? 'budan took it up';
    return this.ruleOnAll(orders, intervention, { prepare, changeOfMeaning, settlesHolds: true });
  }

  private async gatherEvidence(order: Order, { actor, dryRun, force }: Intervention): Promise<Evidence> {
    const { config, suppliers } = this.rules();
    const request = { ...openRequestOf(order), step: 'query' } as const;
    const askedAt = await this.runner.records.steadyNow();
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
    intervention: Intervention,
    action: Action,
  ): Promise<Ruling[]> {
    const queries = pLimit(QUERIES_AT_ONCE);
    const rulings: Ruling[] = [];
    for (let first = 0; first < orders.length; first += ORDERS_PER_COMMIT) {
      if (first > 0) await sleep(this.runner.surroundings.clock, PAUSE_BETWEEN_COMMITS_MS);
      const batch = orders.slice(first, first + ORDERS_PER_COMMIT);
      try {
        if (this.runner.surroundings.destinations.isStopped) throw new Error('budan is stopping');
        const seen = seenVersions(
          intervention.versions,
          batch.map(({ order, record }) => [order.id, record?.version ?? 0]),
        );
        const deciders = await queries.map(
          batch,
          async (stored) =>
            [stored.order.id, await this.deciderFor(stored, seen, action, intervention)] as const,
        );
        const refusals = await this.commit(new Map(deciders), seen, intervention.dryRun);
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

  private async deciderFor(
    stored: StoredOrder,
    seen: Versions,
    action: Action,
    intervention: Intervention,
  ): Promise<Decide> {
    const { id, progress } = stored.order;
    const isHoldAtStake = action.settlesHolds && intervention.isByFilter && progress.hold !== undefined;
    const objection = isHoldAtStake
      ? objectionToFilter(await this.store.history.of(id), intervention)
      : undefined;
    const decide = objection === undefined ? await action.prepare(stored, seen[id]) : () => objection;
    return (entry, moment) => staleness(entry, seen, action.changeOfMeaning) ?? decide(entry, moment);
  }

  /** Resolves to the refusals, by order id. */
  private async commit(
    deciders: Map<string, Decide>,
    seen: Versions,
    dryRun: boolean,
  ): Promise<Map<string, string>> {
    const ids = [...deciders.keys()];
    const refusals = new Map<string, string>();
    let finishedIds = new Set<string>();
    await this.runner.revise(
      { by: 'id', ids, seen },
      (entries, stepper) => {
        refusals.clear();
        finishedIds = new Set(ids);
        return entries.flatMap((entry) => {
          const { id } = entry.record;
          finishedIds.delete(id);
          const decision = deciders.get(id)?.(entry, stepper.moment) ?? 'it was not selected';
          if (typeof decision === 'string') refusals.set(id, decision);
          return typeof decision === 'string' || dryRun ? [] : stepper.apply(entry, decision);
        });
      },
      { mayClaim: false },
    );
    for (const id of finishedIds)
      refusals.set(id, seen[id] ? changedSince(await this.store.history.of(id), seen[id]) : 'it is finished');
    return refusals;
  }
}

function ruling({ order: { platform, outOrderId } }: StoredOrder, refusal: string | undefined): Ruling {
  return { platform, outOrderId, refusal };
}
