// The life of an order. docs/orders.md has the same rules as a diagram and a table.
import {
  CONTINUE,
  type Call,
  type Interruption,
  type Lifecycle,
  type Next,
  type Settlement,
  type StepContext,
} from '../../engine/records/lifecycle.js';
import { delayBeforeRetry } from '../../engine/records/policy.js';
import type { RouteConditions } from '../routing/routing.js';
import { beginCallback, settleCallback } from './callbacks.js';
import { answerOfStock, lacksCards } from './card-orders.js';
import { supplierDestination } from './destination.js';
import { beyondDoubt, doubtAbout, heldInDoubt, type OrderDoubt } from './doubt.js';
import { callbackEvent, supplierEvent } from './events.js';
import { markIfLate } from './late-success.js';
import {
  openRequestOf,
  PREVIOUS_SYSTEM,
  revised,
  type Order,
  type Route,
  type SupplierRequest,
} from './order.js';
import { parkedAtLoss, preferredRoute, waiting, waitingOutPause } from './obstacles.js';
import type { CallbackAnswer } from './platform.js';
import { askedWaitMs, wasPutOff } from './put-off.js';
import { newRequestId } from './request-id.js';
import { heldForReversal } from './reversal.js';
import { explain, firstSkipped, NO_CONDITIONS, planFor } from './route-choice.js';
import type { OrderRules } from './rules.js';
import {
  closeRequest,
  exhausted,
  parked,
  parkedAfterCall,
  unconfigured,
  type StepResult,
} from './settlements.js';
import { OrderStatus } from './status.js';
import { charged, failed } from './status-changes.js';
import type { SupplierAnswer } from './supplier.js';
import { afterCall, mayStillRun, supplierCall } from './supplier-calls.js';
import type { OrderOutcome, OrderTask } from './task.js';
import { isTooLateToSend } from './time-limit.js';

type Begun = Call<Order, OrderTask> | Settlement<Order>;

export class OrderLifecycle implements Lifecycle<Order, OrderTask, OrderOutcome> {
  readonly mindsLockouts = true;

  constructor(
    private readonly currentRules: () => OrderRules,
    private readonly routeConditions: () => RouteConditions = () => NO_CONDITIONS,
  ) {}

  begin(order: Order, context: StepContext): Begun {
    switch (order.status) {
      case OrderStatus.RECEIVED:
        return this.beginRecharge(order, context);
      case OrderStatus.CHARGING:
        return this.beginCheck(order, context);
      case OrderStatus.CHARGED:
      case OrderStatus.FAILED:
        return (
          markIfLate(order, context) ?? heldForReversal(order) ?? beginCallback(order, this.rules, context)
        );
      case OrderStatus.CHARGED_NOTIFIED:
      case OrderStatus.FAILED_NOTIFIED:
        if (order.progress.reversal?.notice === 'due') return beginCallback(order, this.rules, context);
        return markIfLate(order, context) ?? { subject: order, history: [], next: { action: 'done' } };
    }
  }

  settle(
    order: Order,
    outcome: OrderOutcome | Interruption,
    context: StepContext,
    isWoken: boolean,
  ): Settlement<Order> {
    // The worker holds each outcome to the schema of its step, so the status tells which sort this is.
    if (order.status === OrderStatus.CHARGING) {
      const request = openRequestOf(order);
      const given = outcome as SupplierAnswer | Interruption;
      const answer = request.isStock ? answerOfStock(order, given) : given;
      const event = supplierEvent(request, answer);
      if (isWoken) event.wasWoken = true;
      return { history: [event], ...this.settleRequest(order, answer, context, isWoken) };
    }
    const answer = outcome as CallbackAnswer | Interruption;
    return { history: [callbackEvent(order, answer)], ...settleCallback(order, answer, this.rules, context) };
  }

  private get rules(): OrderRules {
    return this.currentRules();
  }

  // RECEIVED: unless one of `obstacles.ts` is in the way, choose a supplier, and store the request before it is sent.

  private beginRecharge(order: Order, context: StepContext): Begun {
    const plan = planFor(order, this.rules, this.routeConditions());
    const preferred = preferredRoute(order, plan, this.rules, context);
    if ('next' in preferred) return preferred;

    const { round, deadlineAt } = order.progress;
    const untried = plan.routes.find(
      ({ supplier }) => !round.tried.includes(supplier) && context.isAvailable(supplierDestination(supplier)),
    );
    if (!untried && round.tried.length > 0)
      return this.endRound(order, preferred, firstSkipped(plan, 'route-at-loss'), context);
    const route = untried ?? plan.routes[0];
    if (!route) return waitingOutPause(order, preferred, context);

    const request = this.newRequest(order, route, context);
    request.routing = explain(route, plan, order, context);
    return { expiresAt: deadlineAt, ...supplierCall(order, request, this.rules) };
  }

  private newRequest(order: Order, route: Route, { now, steadyNow, random }: StepContext): SupplierRequest {
    const previous = order.progress.request;
    const supplier = this.rules.suppliers.get(route.supplier);
    return {
      supplier: route.supplier,
      code: route.code,
      id: newRequestId(order.id, random),
      identity: supplier?.identity ?? '',
      step: 'send',
      sentAt: now,
      lastSentBy: steadyNow + this.rules.config.leaseMs,
      wasRepeated: false,
      queries: 0,
      didLastCallFail: previous?.supplier === route.supplier ? previous.didLastCallFail : undefined,
      supplierOrderId: undefined,
      costFen: undefined,
      expectedCostFen: route.costFen && route.costFen * order.quantity,
      routing: undefined,
      isStock: supplier?.isStock || undefined,
      cardCount: undefined,
    };
  }

  private endRound(
    order: Order,
    preferred: Route,
    atLoss: Route | undefined,
    context: StepContext,
  ): Settlement<Order> {
    const policy = this.rules.policiesOf(order).recharge;
    const { wasDeclined, isForced } = order.progress.round;
    const declinedRounds = order.progress.declinedRounds + (wasDeclined && !isForced ? 1 : 0);
    const subject = revised(order, { declinedRounds, round: { tried: [], wasDeclined: false } });
    if (order.terms.isTest) return exhausted(subject, 'test-declined', context);
    if (declinedRounds > policy.maxRetries)
      return atLoss ? parkedAtLoss(subject, atLoss) : exhausted(subject, 'retries-spent', context);
    return waiting(subject, preferred, delayBeforeRetry(policy, Math.max(1, declinedRounds), context.random));
  }

  // CHARGING: a request may be at the supplier, so only the supplier's word moves the order.

  private beginCheck(order: Order, context: StepContext): Begun {
    const { steadyNow, trust } = context;
    const request = openRequestOf(order);
    if (request.hasCards) return parked(order, { code: 'cards-given', supplier: request.supplier });
    if (request.supplier === PREVIOUS_SYSTEM) return parked(order, { code: 'imported-open' });
    const supplier = this.rules.suppliers.get(request.supplier);
    if (!supplier)
      return unconfigured(order, { code: 'unconfigured', party: 'supplier', name: request.supplier });
    const isRepointed = supplier.identity !== request.identity;
    if (isRepointed && !(request.mayAskElsewhere && supplier.canQuery))
      return unconfigured(order, { code: 'repointed', supplier: request.supplier });

    const doubt = doubtAbout(order, trust);
    const lastSentBy = steadyNow + this.rules.config.leaseMs;
    const repeat = { ...request, step: 'repeat', lastSentBy, wasRepeated: true } as const;
    const queries = request.queries + 1;
    const mayRepeat = supplier.deduplicates && !isRepointed && !doubt && !isTooLateToSend(order, context);
    if (request.step === 'repeat' && mayRepeat && supplier.canQuery)
      return supplierCall(order, repeat, this.rules);
    const asked = { at: steadyNow, epoch: trust.epoch };
    if (supplier.canQuery)
      return supplierCall(order, { ...request, step: 'query', queries, asked }, this.rules);
    if (order.progress.hold !== undefined) return parked(order, order.progress.hold);
    if (doubt) return heldInDoubt(order, doubt, supplierDestination(request.supplier));
    if (mayRepeat) return supplierCall(order, { ...repeat, queries }, this.rules);
    return parked(order, {
      code: supplier.deduplicates ? 'too-late-to-repeat' : 'cannot-query',
      supplier: request.supplier,
    });
  }

  private settleRequest(
    before: Order,
    answer: SupplierAnswer | Interruption,
    context: StepContext,
    isWoken: boolean,
  ): StepResult {
    const { step } = openRequestOf(before);
    const request = afterCall(openRequestOf(before), answer, context);
    const order = revised(before, { request });
    order.reservedCards &&= undefined;
    const stay = (): StepResult => this.stay(order, answer, context, isWoken);
    const doubt = doubtAbout(order, context.trust);
    if (doubt && step !== 'send' && answer.status !== 'charged')
      return this.settleInDoubt(order, answer, doubt, context, isWoken);

    switch (answer.status) {
      case 'charged':
        if (request.hasCards)
          return {
            subject: order,
            next: { action: 'park', reason: { code: 'cards-given', supplier: request.supplier } },
          };
        // Some suppliers hand the cards out a little later.
        return lacksCards(order) ? stay() : { subject: charged(order, context.now), next: CONTINUE };
      case 'declined':
        // It speaks of this copy only: the first may have been charged.
        if (step === 'repeat') return stay();
        // `unavailable` speaks of the query, not of the request.
        if (step === 'query' && (answer.reason === 'unavailable' || mayStillRun(request, this.rules)))
          return stay();
        if (answer.reason === 'final' && !doubt)
          return { subject: failed(order, 'account-declined', context.now), next: CONTINUE };
        return closeRequest(order, answer.reason === 'try-another');
      case 'not-sent':
      case 'not-started':
        return step === 'send' ? closeRequest(order, false) : stay();
      case 'not-found':
        return (step === 'query' ? this.settleNotFound(order, context, isWoken) : undefined) ?? stay();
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
    context: StepContext,
    isWoken: boolean,
  ): StepResult {
    const request = openRequestOf(order);
    const isNews = doubt.cause !== 'passing' && (request.asked?.epoch ?? 0) >= doubt.beforeEpoch;
    if (isNews && answer.status === 'pending') {
      const lastSentBy = Math.max(request.lastSentBy, doubt.since);
      const mayHaveBeenRepeated = this.rules.suppliers.get(request.supplier)?.deduplicates;
      const known = mayHaveBeenRepeated
        ? revised(order, { request: { ...request, lastSentBy, wasRepeated: true } })
        : order;
      return this.stay(beyondDoubt(known, context), answer, context, isWoken);
    }
    if (!isNews || isWoken || wasPutOff(answer) || order.progress.hold !== undefined)
      return this.stay(order, answer, context, isWoken);
    const { subject, next } = heldInDoubt(order, doubt, supplierDestination(request.supplier));
    return { subject, next, needsRetry: true };
  }

  /** The request may still be on its way, so "not found" never closes it. */
  private settleNotFound(order: Order, context: StepContext, isWoken: boolean): StepResult | undefined {
    const request = openRequestOf(order);
    const supplier = this.rules.suppliers.get(request.supplier);
    if (supplier?.identity !== request.identity)
      return {
        subject: order,
        next: unconfigured(order, { code: 'repointed', supplier: request.supplier }).next,
        needsRetry: true,
      };
    if (order.progress.hold !== undefined) return undefined;
    if (supplier.deduplicates && !isTooLateToSend(order, context)) {
      return {
        subject: revised(order, { request: { ...request, step: 'repeat' } }),
        next: CONTINUE,
        needsRetry: true,
      };
    }
    if (isWoken || context.steadyNow < request.lastSentBy + supplier.quietPeriodMs) return undefined;
    const code = supplier.deduplicates ? 'too-late-to-repeat' : 'request-unknown';
    return parkedAfterCall(order, { code, supplier: request.supplier });
  }

  private stay(
    order: Order,
    answer: SupplierAnswer | Interruption,
    context: StepContext,
    isWoken: boolean,
  ): StepResult {
    const { supplier, queries } = openRequestOf(order);
    const policy = this.rules.policiesOf(order).check;
    const decide = (next: Next): StepResult => ({ subject: order, next, needsRetry: true });
    if (isWoken) return decide(CONTINUE);
    if (order.progress.hold !== undefined) return decide({ action: 'park', reason: order.progress.hold });
    if (queries >= policy.maxRetries)
      return decide({
        action: 'park',
        reason: { code: answer.status === 'charged' ? 'cards-missing' : 'checks-spent', supplier },
      });

    const delayMs = Math.max(delayBeforeRetry(policy, queries + 1, context.random), askedWaitMs(answer));
    return decide({ action: 'retry', destination: supplierDestination(supplier), delayMs });
  }
}
