// A supplier takes a charge back. That is a fact added to the order: its status and what its platform heard never change.
import { operatorEvent, type Attribution } from '../../engine/records/attribution.js';
import {
  CONTINUE,
  KEEP,
  type Decision,
  type Settlement,
  type StepContext,
} from '../../engine/records/lifecycle.js';
import type { HistoryEvent } from '../../engine/records/record.js';
import { newId } from '../../lib/ids.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { platformDestination } from './destination.js';
import { mayBeOutOfDate } from './doubt.js';
import { freshProgress, revised, type Order, type Reversal, type Terms } from './order.js';
import type { OrderRules } from './rules.js';
import { parked } from './settlements.js';
import { OrderStatus, stateOf } from './status.js';
import { isTooLateToSend } from './time-limit.js';

/** What a rule must know beside the order. A finished order has no call in flight. */
export interface Circumstances extends StepContext {
  isInFlight: boolean;
}

/** What the supplier answers when it is asked about the charge just before a person's action. None, if it has no query call. */
export type SuppliersWord = 'stands' | 'taken-back' | 'unclear' | undefined;

type Request = Attribution & { said: SuppliersWord; notRefunded?: boolean };

/** `isConfirmed`: the supplier's answer to a query says so, which a notification or a person's word does not prove. */
export function reverse(
  order: Order,
  { isConfirmed, by }: { isConfirmed: boolean; by?: Attribution },
  rules: OrderRules,
  circumstances: Circumstances,
): Decision<Order> {
  if (stateOf(order.status) !== 'succeeded') return { code: 'not-charged', status: order.status };
  const { reversal } = order.progress;
  if (reversal && isConfirmed && !reversal.isConfirmed)
    return decided(revised(order, { reversal: { ...reversal, isConfirmed } }), [], circumstances);
  if (reversal) return { code: 'already-reversed' };
  if (circumstances.trust.isHalted) return { code: 'halted' };
  const isTold = isConfirmed && isReported(order) && rules.config.platforms.get(order.platform)?.reversals;
  const { supplier, id: requestId } = order.progress.request ?? {};
  const history = [
    ...(by ? [operatorEvent({ code: 'reverse' }, by)] : []),
    { event: 'reversal', supplier, requestId },
  ];
  const subject = revised(order, {
    callbacks: 0,
    wasReopened: order.status === OrderStatus.CHARGED_NOTIFIED || undefined,
    reversal: {
      at: circumstances.now,
      isConfirmed: isConfirmed || undefined,
      notice: isTold ? 'due' : undefined,
    },
  });
  return decided(subject, history, circumstances);
}

/** For a mistake that nobody has acted on. A person's word undoes a person's, and only the supplier's its own. */
export function withdrawReversal(
  order: Order,
  request: Request,
  rules: OrderRules,
  circumstances: Circumstances,
): Decision<Order> {
  const { reversal } = order.progress;
  if (!reversal) return { code: 'not-reversed' };
  if (reversal.remedy ?? reversal.notice) return { code: 'reversal-acted-on' };
  if (circumstances.trust.isHalted) return { code: 'halted' };
  if (request.said === 'taken-back' || (reversal.isConfirmed && request.said !== 'stands'))
    return { code: 'reversal-confirmed' };
  // The callback that follows may carry cards.
  const isToBeTold = order.status === OrderStatus.CHARGED && !request.notRefunded;
  const risk = isToBeTold ? riskOfSecondRemedy(order, undefined, rules, circumstances) : undefined;
  if (risk) return risk;
  const history = [operatorEvent({ code: 'unreverse' }, request)];
  return decided(revised(order, { reversal: undefined }), history, circumstances);
}

export function objectionOfSupplier({ progress }: Order, said: SuppliersWord): Reason | undefined {
  if (said !== 'stands') return undefined;
  return { code: 'supplier-says', supplier: progress.request?.supplier ?? '', answer: 'charged' };
}

/** The buyer has nothing, so a platform that has not heard "succeeded" must not hear it now. */
export function heldForReversal(order: Order): Settlement<Order> | undefined {
  const { reversal } = order.progress;
  if (!reversal || reversal.isMadeGood) return undefined;
  return parked(
    order,
    { code: reversal.remedy ? 'being-made-good' : 'reversed' },
    platformDestination(order.platform),
  );
}

/** The answer to a platform's query, which says no more than a callback would. */
export function stateForPlatform(order: Order): ReturnType<typeof stateOf> {
  const isWithheld =
    order.status === OrderStatus.CHARGED ? heldForReversal(order) : order.progress.reversal?.isNeverTold;
  return isWithheld ? 'processing' : stateOf(order.status);
}

/** A platform that sees a reversal may refund the buyer, so one that is being made good is not news to give. */
export function isReversedForPlatform({ progress: { reversal } }: Order): boolean {
  return reversal !== undefined && (reversal.remedy !== 'charged-again' || reversal.notice === 'told');
}

/** Marks the order. Its `replacement` is made in a commit of its own, so the action may be repeated until that exists. */
export function chargeAgain(
  order: Order,
  replacement: Order | undefined,
  request: Request,
  rules: OrderRules,
  circumstances: Circumstances,
): Decision<Order> {
  const { reversal } = order.progress;
  if (!reversal) return { code: 'not-reversed' };
  if (reversal.remedy === 'refunded') return { code: 'already-refunded' };
  if (replacement) return { code: 'already-charged-again', outOrderId: replacement.outOrderId };
  if (order.terms.deliversCards) return { code: 'cards-need-callback' };
  if (circumstances.trust.isHalted) return { code: 'halted' };
  const objection =
    objectionOfSupplier(order, request.said) ??
    (request.notRefunded ? undefined : riskOfSecondRemedy(order, request.said, rules, circumstances));
  if (objection) return objection;
  const history = [
    { ...operatorEvent({ code: 'charge-again' }, request), outOrderId: replacementNumberOf(order) },
  ];
  return decided(withReversal(order, reversal, { remedy: 'charged-again' }), history, circumstances);
}

/** Why the buyer may have the goods or a refund already. */
function riskOfSecondRemedy(
  order: Order,
  said: SuppliersWord,
  rules: OrderRules,
  context: StepContext,
): Reason | undefined {
  const { terms, progress, platform } = order;
  if (mayBeOutOfDate(order, context.trust)) return { code: 'confirm-no-forgotten-remedy' };
  if (said === 'unclear' && !progress.reversal?.isConfirmed) return { code: 'confirm-taken-back' };
  const mayBeTooLate = terms.isTimeLimitUnknown ?? isTooLateToSend(order, context);
  if (progress.isLateSuccess || (mayBeUnheard(order) && mayBeTooLate))
    return { code: 'confirm-late-not-refunded' };
  const mayKnow = progress.reversal?.notice !== undefined || rules.config.platforms.get(platform)?.reversals;
  return mayKnow && isReported(order) ? { code: 'confirm-reversal-not-refunded' } : undefined;
}

/** A replacement has a time limit only if the platform had not heard of the order that it makes good. */
function mayBeUnheard({ status, terms }: Order): boolean {
  return status === OrderStatus.CHARGED || terms.makesGood !== undefined;
}

/** budan moves no money: a person has refunded the buyer. A platform that has heard nothing is then told nothing. */
export function recordRefund(
  order: Order,
  replacement: Order | undefined,
  request: Request,
  circumstances: Circumstances,
): Decision<Order> {
  const { reversal } = order.progress;
  if (!reversal) return { code: 'not-reversed' };
  if (reversal.remedy === 'refunded') return { code: 'already-refunded' };
  if (reversal.remedy && !(replacement && cameToNothing(replacement)))
    return { code: 'already-charged-again', outOrderId: replacementNumberOf(order) };
  if (circumstances.isInFlight) return { code: 'in-flight' };
  // One that the platform has heard of may have been refunded whatever the supplier says now.
  const objection = reversal.notice ? undefined : objectionOfSupplier(order, request.said);
  if (objection) return objection;
  const isNeverTold = order.status === OrderStatus.CHARGED || undefined;
  const subject = {
    ...withReversal(order, reversal, { remedy: 'refunded', isNeverTold }),
    status: OrderStatus.CHARGED_NOTIFIED,
  };
  return { subject, history: [operatorEvent({ code: 'refund' }, request)], next: CONTINUE };
}

/** While its replacement's charge stands, the platform may hear that the order succeeded. */
export function madeGood(order: Order, replacement: Order | undefined): Order {
  const { reversal } = order.progress;
  if (!reversal || !replacement) return order;
  const isMadeGood =
    (stateOf(replacement.status) === 'succeeded' && !replacement.progress.reversal) || undefined;
  return isMadeGood === reversal.isMadeGood ? order : withReversal(order, reversal, { isMadeGood });
}

/** It follows from the order's id, and numbers are unique, so an order is charged again once at most. */
export function replacementNumberOf({ id }: Pick<Order, 'id'>): string {
  return `again-${id}`;
}

/** Its buyer has paid and must not be left with nothing unnoticed, so it is parked if no supplier takes it. */
export function replacementOf(
  order: Order,
  { notRefunded }: { notRefunded?: boolean },
  context: StepContext,
): Order {
  const { now, steadyNow, trust, random } = context;
  // A platform that has heard nothing still refunds at its limit, unless a person has seen that it did not.
  const isLimited = mayBeUnheard(order) && !(notRefunded && isTooLateToSend(order, context));
  const terms: Terms = {
    ...order.terms,
    ...{ makesGood: order.id, whenExhausted: 'park' },
    timeLimit: isLimited ? order.terms.timeLimit : undefined,
    ...{ isTimeLimitUnknown: undefined, isImported: undefined },
  };
  const isUnderpaid = order.progress.isUnderpaid === false ? false : undefined;
  return {
    ...order,
    ...{ id: newId(now, random), outOrderId: replacementNumberOf(order), receivedAt: now, terms },
    status: OrderStatus.RECEIVED,
    progress: { ...freshProgress(steadyNow, terms), epoch: trust.epoch, isUnderpaid },
  };
}

/** Whether a platform is told of the order at all. */
export function isReported({ terms }: Order): boolean {
  return !terms.isTest && terms.makesGood === undefined;
}

function cameToNothing({ status, progress }: Order): boolean {
  return stateOf(status) === 'failed' || progress.reversal?.remedy === 'refunded';
}

/** Once a person has dealt with it, a notice that is still due could only cause a second remedy. */
function withReversal(order: Order, reversal: Reversal, change: Partial<Reversal>): Order {
  const notice = reversal.notice === 'told' ? 'told' : undefined;
  return revised(order, { reversal: { ...reversal, notice, ...change } });
}

function decided(subject: Order, history: HistoryEvent[], { isInFlight }: Circumstances): Decision<Order> {
  return { subject, history, next: isInFlight ? KEEP : CONTINUE };
}
