// The life of an order. docs/orders.md has the same rules as a diagram and a table.
import type { CallbackAnswer, Failure } from '../platforms/platform.js';
import { LONGEST_HOLD_MS } from '../retry/gate.js';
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
import { DAY_MS } from '../time/duration.js';
import { platformDestination, supplierDestination } from './destination.js';
import { callbackEvent, FAILURE_TEXTS, supplierEvent } from './events.js';
import {
  openRequestOf,
  PREVIOUS_SYSTEM,
  revised,
  type Order,
  type Route,
  type SupplierRequest,
} from './order.js';
import { newRequestId } from './request-id.js';
import type { OrderRules } from './rules.js';
import { OrderStatus } from './status.js';
import { callbackTask, supplierTask, type OrderOutcome, type OrderTask } from './task.js';

type Begun = Call<Order, OrderTask> | Settlement<Order>;
type Decision = Omit<Settlement<Order>, 'history'>;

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
    const { round, deadlineAt, hold } = order.progress;
    if (hold !== undefined) return parked(order, hold);
    const routes = this.rules.routesOf(order);
    const [preferred] = routes;
    if (!preferred) return unconfigured(order, 'none of its suppliers is configured');
    if (moment.now >= deadlineAt) return exhausted(order, 'deadline-passed', moment);

    const route = routes.find(
      ({ supplier }) => !round.tried.includes(supplier) && moment.isAvailable(supplierDestination(supplier)),
    );
    if (!route && round.tried.length > 0) return this.endRound(order, preferred, moment);

    const request = this.newRequest(order, route ?? preferred, moment);
    return { expiresAt: deadlineAt, ...supplierCall(order, request) };
  }

  private newRequest(order: Order, route: Route, { now, random }: Moment): SupplierRequest {
    return {
      supplier: route.supplier,
      code: route.code,
      id: newRequestId(order.id, random),
      identity: this.rules.suppliers.get(route.supplier)?.identity ?? '',
      step: 'send',
      sentAt: now,
      lastSentBy: now + this.rules.config.leaseMs,
      queries: 0,
      supplierOrderId: undefined,
      costFen: undefined,
    };
  }

  private endRound(order: Order, preferred: Route, moment: Moment): Settlement<Order> {
    const policy = this.rules.config.retry.recharge;
    const declinedRounds = order.progress.declinedRounds + (order.progress.round.wasDeclined ? 1 : 0);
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

  private beginCheck(order: Order, { now }: Moment): Begun {
    const request = openRequestOf(order);
    if (request.supplier === PREVIOUS_SYSTEM)
      return parked(order, 'it was imported, and the previous system may have charged it');
    const supplier = this.rules.suppliers.get(request.supplier);
    if (!supplier) return unconfigured(order, `supplier ${request.supplier} is no longer configured`);
    const isRepointed = supplier.identity !== request.identity;
    if (isRepointed && !(request.mayAskElsewhere && supplier.canQuery))
      return unconfigured(order, repointed(request));

    const repeat = { ...request, step: 'repeat', lastSentBy: now + this.rules.config.leaseMs } as const;
    const queries = request.queries + 1;
    if (request.step === 'repeat' && supplier.deduplicates && supplier.canQuery && !isRepointed)
      return supplierCall(order, repeat);
    if (supplier.canQuery) return supplierCall(order, { ...request, step: 'query', queries });
    if (order.progress.hold !== undefined) return parked(order, order.progress.hold);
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
    const order = revised(before, { request: afterCall(openRequestOf(before), answer, moment.now) });
    const stay = (): Decision => this.stay(order, answer, moment, isWoken);

    switch (answer.status) {
      case 'charged':
        return { subject: charged(order, moment.now), next: CONTINUE };
      case 'declined':
        // It speaks of this copy only: the first may have been charged.
        if (step === 'repeat') return stay();
        if (answer.reason === 'final')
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

  /** The request may still be on its way, so "not found" never closes it. */
  private settleNotFound(order: Order, { now }: Moment, isWoken: boolean): Decision | undefined {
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
    if (isWoken || now < request.lastSentBy + this.rules.config.quietPeriodMs) return undefined;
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
    return { subject, destination: platformDestination(order.platform), task: callbackTask(order) };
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

export function charged(order: Order, now: number): Order {
  return revised(order, { settledAt: now }, OrderStatus.CHARGED);
}

export function failed(order: Order, failure: Failure, now: number): Order {
  return revised(order, { settledAt: now, failure }, OrderStatus.FAILED);
}

export function notified(order: Order): Order {
  const status =
    order.status === OrderStatus.CHARGED ? OrderStatus.CHARGED_NOTIFIED : OrderStatus.FAILED_NOTIFIED;
  return revised(order, { didLastCallbackFail: false }, status);
}

function supplierCall(order: Order, request: SupplierRequest): Call<Order, OrderTask> {
  const destination = supplierDestination(request.supplier);
  return {
    subject: revised(order, { request }, OrderStatus.CHARGING),
    destination,
    task: supplierTask(order, request),
  };
}

function afterCall(
  request: SupplierRequest,
  answer: SupplierAnswer | Interruption,
  now: number,
): SupplierRequest {
  const { supplierOrderId = request.supplierOrderId, costFen = request.costFen } = answer as SupplierAnswer;
  const isFreeQuery = request.step === 'query' && costsNoRetry(answer, request.sentAt, now);
  return {
    ...request,
    step: 'query',
    lastSentBy: request.step === 'query' ? request.lastSentBy : Math.min(request.lastSentBy, now),
    queries: request.queries - (isFreeQuery ? 1 : 0),
    supplierOrderId,
    costFen,
  };
}

function closeRequest(order: Order, wasDeclined: boolean): Decision {
  const { round } = order.progress;
  const tried = [...round.tried, openRequestOf(order).supplier];
  const subject = revised(
    order,
    { round: { tried, wasDeclined: round.wasDeclined || wasDeclined } },
    OrderStatus.RECEIVED,
  );
  return { subject, next: CONTINUE, wasSetback: true };
}

function exhausted(order: Order, failure: Failure, { now }: Moment): Settlement<Order> {
  const message = FAILURE_TEXTS[failure];
  if (order.terms.whenExhausted === 'park') return parked(order, message);
  return { subject: failed(order, failure, now), history: [{ event: 'failed', message }], next: CONTINUE };
}

function parked(order: Order, reason: string): Settlement<Order> {
  return { subject: order, history: [], next: { action: 'park', reason } };
}

function parkedAfterSetback(order: Order, reason: string): Decision {
  return { subject: order, next: { action: 'park', reason }, wasSetback: true };
}

function unconfigured(order: Order, reason: string): Settlement<Order> {
  return { subject: order, history: [], next: { action: 'park', reason, awaitsConfiguration: true } };
}

function repointed({ supplier }: SupplierRequest): string {
  return `supplier ${supplier} has been repointed since the request was sent`;
}

/** Being put off is no attempt of the order's own. After a day it counts, or the order might never end. */
function costsNoRetry(answer: OrderOutcome | Interruption, since: number, now: number): boolean {
  return wasPutOff(answer) && now - since < DAY_MS;
}

export function wasPutOff(answer: OrderOutcome | Interruption): boolean {
  return answer.status === 'not-started' || askedWaitMs(answer) > 0;
}

function askedWaitMs(answer: OrderOutcome | Interruption): number {
  return Math.ceil(
    Math.min(('retryAfterMs' in answer ? answer.retryAfterMs : undefined) ?? 0, LONGEST_HOLD_MS),
  );
}
