// CHARGED and FAILED: the result is fixed, and only the platform is left to tell.
import {
  CONTINUE,
  type Call,
  type Interruption,
  type Settlement,
  type StepContext,
} from '../../engine/records/lifecycle.js';
import { delayBeforeRetry } from '../../engine/records/policy.js';
import { platformDestination } from './destination.js';
import { lockedOut } from './lockout.js';
import { revised, type Order } from './order.js';
import type { CallbackAnswer } from './platform.js';
import { askedWaitMs, costsNoRetry } from './put-off.js';
import { isReported } from './reversal.js';
import type { OrderRules } from './rules.js';
import { parkedAfterCall, unconfigured, type StepResult } from './settlements.js';
import { notified } from './status-changes.js';
import { callbackTask, type OrderTask } from './task.js';

export function beginCallback(
  order: Order,
  rules: OrderRules,
  context: StepContext,
): Call<Order, OrderTask> | Settlement<Order> {
  if (!isReported(order)) return { subject: notified(order), history: [], next: CONTINUE };
  if (!rules.config.platforms.has(order.platform))
    return unconfigured(order, { code: 'unconfigured', party: 'platform', name: order.platform });
  const destination = platformDestination(order.platform);
  const lockout = context.isLockedOut(destination) ? lockedOut(order, rules, context) : undefined;
  if (lockout) return lockout;
  const subject = revised(order, { callbacks: order.progress.callbacks + 1 });
  return {
    subject,
    destination,
    task: callbackTask(order),
    hasFailedBefore: order.progress.didLastCallbackFail,
  };
}

export function settleCallback(
  order: Order,
  answer: CallbackAnswer | Interruption,
  rules: OrderRules,
  context: StepContext,
): StepResult {
  if (answer.status === 'delivered') return { subject: notified(order), next: CONTINUE };

  const policy = rules.policiesOf(order).callback;
  const isFree =
    answer.status === 'unavailable' ||
    costsNoRetry(answer, order.progress.settledAt ?? order.receivedAt, context.now);
  const callbacks = order.progress.callbacks - (isFree ? 1 : 0);
  let { lockedOutAt } = order.progress;
  if (answer.status === 'unavailable') lockedOutAt ??= context.steadyNow;
  // The platform looked at this callback, so the credentials work.
  if (answer.status === 'rejected') lockedOutAt = undefined;
  const subject = revised(order, { callbacks, didLastCallbackFail: true, lockedOutAt });
  const lockout = answer.status === 'unavailable' ? lockedOut(subject, rules, context) : undefined;
  if (lockout) return { subject, next: lockout.next, needsRetry: true };
  if (callbacks > policy.maxRetries) {
    return parkedAfterCall(subject, { code: 'callbacks-spent', platform: order.platform });
  }
  const delayMs = Math.max(
    delayBeforeRetry(policy, isFree ? 1 : callbacks, context.random),
    askedWaitMs(answer),
  );
  return {
    subject,
    next: { action: 'retry', destination: platformDestination(order.platform), delayMs },
    needsRetry: true,
  };
}
