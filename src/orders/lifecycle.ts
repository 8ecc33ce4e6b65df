// The life of an order. docs/orders.md has the same rules as a diagram and a table.
import type { CallbackAnswer } from '../platforms/platform.js';
import {
  CONTINUE,
  type Call,
  type Interruption,
  type Lifecycle,
  type Moment,
  type Next,
  type Settlement,
} from '../retry/lifecycle.js';
import { delayBeforeRetry } from '../retry/policy.js';
import type { SupplierAnswer } from '../suppliers/supplier.js';
import { looksMispriced } from './admission.js';
import { wasHeldUpByUs } from './deadline.js';
import { platformDestination, supplierDestination } from './destination.js';
import { beyondDoubt, doubtAbout, heldInDoubt, type OrderDoubt } from './doubt.js';
import { callbackEvent, supplierEvent } from './events.js';
import {
  openRequestOf,
  PREVIOUS_SYSTEM,
  revised,
  type Order,
  type Route,
  type SupplierRequest,
} from './order.js';
import { askedWaitMs, costsNoRetry, wasPutOff } from './put-off.js';
import { newRequestId } from './request-id.js';
import type { OrderRules } from './rules.js';
import {
  cardsGiven,
  closeRequest,
  exhausted,
  parked,
  parkedAfterSetback,
  repointed,
  unconfigured,
  type Decision,
} from './settlements.js';
import { OrderStatus } from './status.js';
import { afterCall, mayStillRun, supplierCall } from './supplier-calls.js';
import { callbackTask, type OrderOutcome, type OrderTask } from './task.js';
import { charged, failed, notified } from './transitions.js';

type Begun = Call<Order, OrderTask> | Settlement<Order>;

const UNDERPAID = 'it pays less than half of the listed price';

export class OrderLifecycle implements Lifecycle<Order, OrderTask, OrderOutcome> {
  constructor(private readonly currentRules: () => OrderRules) {}

  begin(order: Order, moment: Moment): Begun {
    switch (order.status) {
      case OrderStatus.RECEIVED:
        return this.beginRecharge(order, moment);
      case OrderStatus.CHARGING:
        return this.beginCheck(order, moment);
      case OrderStatus.CHARGED:
      case OrderStatus.FAILED:
        return this.beginCallback(order);
      case OrderStatus.CHARGED_NOTIFIED:
      case OrderStatus.FAILED_NOTIFIED:
        return { subject: order, history: [], next: { action: 'done' } };
    }
  }

  settle(
    order: Order,
    outcome: OrderOutcome | Interruption,
    moment: Moment,
    isWoken: boolean,
  ): Settlement<Order> {
    // The worker holds each outcome to the schema of its step, so the status tells which sort this is.
    if (order.status === OrderStatus.CHARGING) {
      const answer = outcome as SupplierAnswer | Interruption;
      const event = supplierEvent(openRequestOf(order), answer);
      if (isWoken) event.wasWoken = true;
      return { history: [event], ...this.settleRequest(order, answer, moment, isWoken) };
    }
    const answer = outcome as CallbackAnswer | Interruption;
    return { history: [callbackEvent(order, answer)], ...this.settleCallback(order, answer, moment) };
  }

  private get rules(): OrderRules {
    return this.currentRules();
  }

  // RECEIVED: choose a supplier, and store the request before it is sent.

  private beginRecharge(order: Order, moment: Moment): Begun {
    const { round, deadlineAt, hold, listedAs, isUnderpaid } = order.progress;
    if (hold !== undefined) return parked(order, hold);
    const routes = this.rules.routesOf(order);
    const [preferred] = routes;
    if (!preferred) return unconfigured(order, 'none of its suppliers is configured');
    const doubt = doubtAbout(order, moment.standing);
    if (doubt) return heldInDoubt(order, doubt, supplierDestination(preferred.supplier));
    if (listedAs)
      return parked(
        order,
        `an imported file lists it as ${listedAs}`,
        supplierDestination(preferred.supplier),
      );
    if (isUnderpaid ?? looksMispriced(order, this.rules))
      return parked(
        revised(order, { isUnderpaid: true }),
        UNDERPAID,
        supplierDestination(preferred.supplier),
      );
    if (moment.steadyNow >= deadlineAt) {
      return wasHeldUpByUs(order, moment)
        ? parked(order, 'the order deadline passed while budan could not work on it')
        : exhausted(order, 'deadline-passed', moment);
    }

    const route = routes.find(
      ({ supplier }) => !round.tried.includes(supplier) && moment.isAvailable(supplierDestination(supplier)),
    );
    if (!route && round.tried.length > 0) return this.endRound(order, preferred, moment);

    const request = this.newRequest(order, route ?? preferred, moment);
    return { expiresAt: deadlineAt, ...supplierCall(order, request) };
  }

  private newRequest(order: Order, route: Route, { now, steadyNow, random }: Moment): SupplierRequest {
    const previous = order.progress.request;
    return {
      supplier: route.supplier,
      code: route.code,
      id: newRequestId(order.id, random),
      identity: this.rules.suppliers.get(route.supplier)?.identity ?? '',
      step: 'send',
      sentAt: now,
      lastSentBy: steadyNow + this.rules.config.leaseMs,
      wasRepeated: false,
      queries: 0,
      didLastCallFail: previous?.supplier === route.supplier ? previous.didLastCallFail : undefined,
      supplierOrderId: undefined,
      costFen: undefined,
    };
  }

  private endRound(order: Order, preferred: Route, moment: Moment): Settlement<Order> {
    const policy = this.rules.config.retry.recharge;
    const { wasDeclined, isForced } = order.progress.round;
    const declinedRounds = order.progress.declinedRounds + (wasDeclined && !isForced ? 1 : 0);
    const subject = revised(order, { declinedRounds, round: { tried: [], wasDeclined: false } });
    if (declinedRounds > policy.maxRetries) return exhausted(subject, 'retries-spent', moment);

    const delayMs = delayBeforeRetry(policy, Math.max(1, declinedRounds), moment.random);
    const destination = supplierDestination(preferred.supplier);
    return {
      subject,
      history: [],
      next: { action: 'retry', destination, delayMs, expiresAt: order.progress.deadlineAt },
    };
  }

  // CHARGING: a request may be at the supplier, so only the supplier's word moves the order.

  private beginCheck(order: Order, { steadyNow, standing }: Moment): Begun {
    const request = openRequestOf(order);
    if (request.hasCards) return parked(order, cardsGiven(request));
    if (request.supplier === PREVIOUS_SYSTEM)
      return parked(order, 'it was imported, and the previous system may have charged it');
    const supplier = this.rules.suppliers.get(request.supplier);
    if (!supplier) return unconfigured(order, `supplier ${request.supplier} is no longer configured`);
    const isRepointed = supplier.identity !== request.identity;
    if (isRepointed && !(request.mayAskElsewhere && supplier.canQuery))
      return unconfigured(order, repointed(request));

    const doubt = doubtAbout(order, standing);
    const lastSentBy = steadyNow + this.rules.config.leaseMs;
    const repeat = { ...request, step: 'repeat', lastSentBy, wasRepeated: true } as const;
    const queries = request.queries + 1;
    if (request.step === 'repeat' && supplier.deduplicates && supplier.canQuery && !isRepointed && !doubt)
      return supplierCall(order, repeat);
    const asked = { at: steadyNow, epoch: standing.epoch };
    if (supplier.canQuery) return supplierCall(order, { ...request, step: 'query', queries, asked });
    if (order.progress.hold !== undefined) return parked(order, order.progress.hold);
    if (doubt) return heldInDoubt(order, doubt, supplierDestination(request.supplier));
    if (supplier.deduplicates) return supplierCall(order, { ...repeat, queries });
    return parked(order, `supplier ${request.supplier} gave no result and cannot be asked for one`);
  }

  private settleRequest(
    before: Order,
    answer: SupplierAnswer | Interruption,
    moment: Moment,
    isWoken: boolean,
  ): Decision {
    const { step } = openRequestOf(before);
    const request = afterCall(openRequestOf(before), answer, moment);
    const order = revised(before, { request });
    const stay = (): Decision => this.stay(order, answer, moment, isWoken);
    const doubt = doubtAbout(order, moment.standing);
    if (doubt && step !== 'send' && answer.status !== 'charged')
      return this.settleInDoubt(order, answer, doubt, moment, isWoken);

    switch (answer.status) {
      case 'charged':
        if (request.hasCards)
          return { subject: order, next: { action: 'park', reason: cardsGiven(request) } };
        return { subject: charged(order, moment.now), next: CONTINUE };
      case 'declined':
        // It speaks of this copy only: the first may have been charged.
        if (step === 'repeat') return stay();
        // `unavailable` speaks of the query, not of the request.
        if (step === 'query' && (answer.reason === 'unavailable' || mayStillRun(request, this.rules)))
          return stay();
        if (answer.reason === 'final' && !doubt)
          return { subject: failed(order, 'account-declined', moment.now), next: CONTINUE };
        return closeRequest(order, answer.reason === 'try-another');
      case 'not-sent':
      case 'not-started':
        return step === 'send' ? closeRequest(order, false) : stay();
      case 'not-found':
        return (step === 'query' ? this.settleNotFound(order, moment, isWoken) : undefined) ?? stay();
      case 'pending':
      case 'unknown':
      case 'lost':
        return stay();
    }
  }

  /** A request that is still pending was never closed, so nothing can have followed it but repeats. */
  private settleInDoubt(
    order: Order,
    answer: SupplierAnswer | Interruption,
    doubt: OrderDoubt,
    moment: Moment,
    isWoken: boolean,
  ): Decision {
    const request = openRequestOf(order);
    const isNews = doubt.cause !== 'passing' && (request.asked?.epoch ?? 0) >= doubt.beforeEpoch;
    if (isNews && answer.status === 'pending') {
      const lastSentBy = Math.max(request.lastSentBy, doubt.since);
      const mayHaveBeenRepeated = this.rules.suppliers.get(request.supplier)?.deduplicates;
      const known = mayHaveBeenRepeated
        ? revised(order, { request: { ...request, lastSentBy, wasRepeated: true } })
        : order;
      return this.stay(beyondDoubt(known, moment), answer, moment, isWoken);
    }
    if (!isNews || isWoken || wasPutOff(answer) || order.progress.hold !== undefined)
      return this.stay(order, answer, moment, isWoken);
    const { subject, next } = heldInDoubt(order, doubt, supplierDestination(request.supplier));
    return { subject, next, wasSetback: true };
  }

  /** The request may still be on its way, so "not found" never closes it. */
  private settleNotFound(order: Order, { steadyNow }: Moment, isWoken: boolean): Decision | undefined {
    const request = openRequestOf(order);
    const supplier = this.rules.suppliers.get(request.supplier);
    if (supplier?.identity !== request.identity)
      return { subject: order, next: unconfigured(order, repointed(request)).next, wasSetback: true };
    if (order.progress.hold !== undefined) return undefined;
    if (supplier.deduplicates) {
      return {
        subject: revised(order, { request: { ...request, step: 'repeat' } }),
        next: CONTINUE,
        wasSetback: true,
      };
    }
    if (isWoken || steadyNow < request.lastSentBy + this.rules.config.quietPeriodMs) return undefined;
    return parkedAfterSetback(
      order,
      `supplier ${request.supplier} does not know the request, and might charge a repeat twice`,
    );
  }

  private stay(
    order: Order,
    answer: SupplierAnswer | Interruption,
    moment: Moment,
    isWoken: boolean,
  ): Decision {
    const { supplier, queries } = openRequestOf(order);
    const policy = this.rules.config.retry.check;
    const decide = (next: Next): Decision => ({ subject: order, next, wasSetback: true });
    if (isWoken) return decide(CONTINUE);
    if (order.progress.hold !== undefined) return decide({ action: 'park', reason: order.progress.hold });
    if (queries >= policy.maxRetries)
      return decide({
        action: 'park',
        reason: `supplier ${supplier} gave no result, and the check retries are spent`,
      });

    const delayMs = Math.max(delayBeforeRetry(policy, queries + 1, moment.random), askedWaitMs(answer));
    return decide({ action: 'retry', destination: supplierDestination(supplier), delayMs });
  }

  // CHARGED and FAILED: the result is fixed, and only the platform is left to tell.

  private beginCallback(order: Order): Begun {
    if (!this.rules.config.platforms.has(order.platform))
      return unconfigured(order, `platform ${order.platform} is no longer configured`);
    const subject = revised(order, { callbacks: order.progress.callbacks + 1 });
    return {
      subject,
      destination: platformDestination(order.platform),
      task: callbackTask(order),
      hasFailedBefore: order.progress.didLastCallbackFail,
    };
  }

  private settleCallback(order: Order, answer: CallbackAnswer | Interruption, moment: Moment): Decision {
    if (answer.status === 'delivered') return { subject: notified(order), next: { action: 'done' } };

    const policy = this.rules.config.retry.callback;
    const isFree =
      answer.status === 'unavailable' ||
      costsNoRetry(answer, order.progress.settledAt ?? order.receivedAt, moment.now);
    const callbacks = order.progress.callbacks - (isFree ? 1 : 0);
    const subject = revised(order, { callbacks, didLastCallbackFail: true });
    if (callbacks > policy.maxRetries) {
      return parkedAfterSetback(
        subject,
        `platform ${order.platform} took no callback, and the callback retries are spent`,
      );
    }
    const delayMs = Math.max(
      delayBeforeRetry(policy, isFree ? 1 : callbacks, moment.random),
      askedWaitMs(answer),
    );
    return {
      subject,
      next: { action: 'retry', destination: platformDestination(order.platform), delayMs },
      wasSetback: true,
    };
  }
}
