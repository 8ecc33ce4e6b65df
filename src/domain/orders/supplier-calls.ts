// What is stored of a request before a call to its supplier, and after it.
import type { Call, Interruption, StepContext } from '../../engine/records/lifecycle.js';
import { supplierDestination } from './destination.js';
import { healthOf } from './health.js';
import { revised, type Order, type SupplierRequest } from './order.js';
import { costsNoRetry } from './put-off.js';
import { maxCostOf } from './route-choice.js';
import type { OrderRules } from './rules.js';
import { OrderStatus } from './status.js';
import type { SupplierAnswer } from './supplier.js';
import { supplierTask, type OrderTask } from './task.js';
import { sendEndsBy } from './time-limit.js';

export function supplierCall(
  order: Order,
  request: SupplierRequest,
  rules: OrderRules,
): Call<Order, OrderTask> {
  const destination = supplierDestination(request.supplier);
  return {
    subject: revised(order, { request }, OrderStatus.CHARGING),
    destination,
    task: supplierTask(order, request, maxCostOf(order, rules)),
    hasFailedBefore: request.didLastCallFail ?? false,
    endsBy: request.step === 'query' ? undefined : sendEndsBy(order, request.supplier, rules),
  };
}

export function afterCall(
  request: SupplierRequest,
  answer: SupplierAnswer | Interruption,
  { now, steadyNow }: StepContext,
): SupplierRequest {
  const {
    supplierOrderId = request.supplierOrderId,
    costFen = request.costFen,
    cardCount = request.cardCount,
    hasCards,
  } = answer as SupplierAnswer;
  const isFreeQuery = request.step === 'query' && costsNoRetry(answer, request.sentAt, now);
  return {
    ...request,
    step: 'query',
    lastSentBy: request.step === 'query' ? request.lastSentBy : Math.min(request.lastSentBy, steadyNow),
    queries: request.queries - (isFreeQuery ? 1 : 0),
    didLastCallFail: healthOf(answer, request).verdict === 'failing' || undefined,
    supplierOrderId,
    costFen,
    routing: undefined,
    cardCount,
    hasCards: answer.status === 'charged' ? hasCards : undefined,
  };
}

export function mayHaveCopies(
  { supplier, wasRepeated }: SupplierRequest,
  { suppliers }: OrderRules,
): boolean {
  return wasRepeated ?? suppliers.get(supplier)?.deduplicates ?? false;
}

/** A supplier may run an id again after it failed, so a copy that was still on its way at the query could be charged. */
export function mayStillRun(request: SupplierRequest, rules: OrderRules): boolean {
  const quietAt = request.lastSentBy + rules.quietPeriodOf(request.supplier);
  return mayHaveCopies(request, rules) && (request.asked?.at ?? 0) < quietAt;
}
