// The life of a message. docs/messages.md has the same rules.
import { LONGEST_HOLD_MS, type Health } from '../../engine/destinations/gate.js';
import type {
  Call,
  Interruption,
  Lifecycle,
  Next,
  Settlement,
  StepContext,
} from '../../engine/records/lifecycle.js';
import { delayBeforeRetry } from '../../engine/records/policy.js';
import type { ParkedQueue } from '../../engine/records/queue.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { appDestination, pullQueueOf, type DeliveryOutcome, type Message, type PushTask } from './message.js';

/** Before a delivery that never began is made again. */
const RESTART_MS = 1000;

export class MessageLifecycle implements Lifecycle<Message, PushTask, DeliveryOutcome> {
  constructor(private readonly apps: () => ReadonlyMap<string, { push?: object }>) {}

  begin(message: Message, { steadyNow }: StepContext): Call<Message, PushTask> | Settlement<Message> {
    const { deliveryId, id, from, to, topic, payload, instance, terms, progress } = message;
    const instead = (next: Next): Settlement<Message> => ({ subject: message, history: [], next });
    const app = this.apps().get(to);
    if (!app) return instead(park(message, { code: 'unconfigured', party: 'app', name: to }, 'unconfigured'));
    if (app.push && instance !== null)
      return instead(park(message, { code: 'no-longer-pulls', app: to }, 'unconfigured'));
    if (terms.call && progress.wasConfirmedLate)
      return instead(park(message, { code: 'call-confirmed-late', app: to }));
    if (steadyNow < progress.notBefore) return instead(this.retry(message, progress.notBefore - steadyNow));

    const [{ resends }, { traceId }] = [progress, terms];
    const task = { deliveryId, id, from, to, topic, payload, resends, traceId };
    return {
      subject: message,
      destination: appDestination(to),
      task,
      hasFailedBefore: progress.failures > 0,
      pullQueue: app.push ? undefined : pullQueueOf(message),
    };
  }

  settle(
    message: Message,
    outcome: DeliveryOutcome | Interruption,
    context: StepContext,
  ): Settlement<Message> {
    const { progress } = message;
    const { status: answer, message: cause } = outcome;
    const durationMs = 'durationMs' in outcome ? outcome.durationMs : undefined;
    const event = message.terms.call && progress.attempts === 0 ? 'call' : 'delivery';
    const history = [{ event, answer, message: cause, durationMs }];
    if (outcome.status === 'not-started')
      return { subject: message, history, next: this.retry(message, RESTART_MS) };

    const attempts = progress.attempts + 1;
    if (outcome.status === 'confirmed') {
      const result = outcome.result ?? null;
      const subject: Message = {
        ...message,
        ending: 'confirmed',
        result,
        progress: { ...progress, attempts },
      };
      return { subject, history, next: { action: 'done' } };
    }

    const failures = progress.failures + 1;
    const lastError =
      outcome.status === 'lost' && progress.wasConfirmedLate ? progress.lastError : outcome.message;
    const subject = { ...message, progress: { ...progress, attempts, failures, lastError } };
    const next = this.afterFailure(subject, outcome.status === 'failed' ? outcome : {}, context);
    return { subject, history, next, needsRetry: true };
  }

  private afterFailure(
    message: Message,
    { needsPerson, retryAfterMs = 0 }: { needsPerson?: boolean; retryAfterMs?: number },
    { random }: StepContext,
  ): Next {
    const { to, terms, progress } = message;
    if (isSpent(message))
      return park(message, { code: terms.call ? 'call-failed-at-cap' : 'deliveries-spent', app: to });
    if (terms.call?.isAutomatic === false) return park(message, { code: 'call-failed', app: to });
    if (needsPerson) return park(message, { code: 'app-asked', app: to });
    const delayMs = delayBeforeRetry(terms.policy, progress.failures, random);
    return this.retry(message, Math.max(delayMs, Math.ceil(Math.min(retryAfterMs, LONGEST_HOLD_MS))));
  }

  private retry(message: Message, delayMs: number): Next {
    const pullQueue = this.apps().get(message.to)?.push ? undefined : pullQueueOf(message);
    return { action: 'retry', destination: appDestination(message.to), delayMs, pullQueue };
  }
}

export function isSpent({ terms, progress }: Pick<Message, 'terms' | 'progress'>): boolean {
  return progress.failures > terms.policy.maxRetries;
}

function park({ to }: Message, reason: Reason, queue?: ParkedQueue): Next {
  return { action: 'park', destination: appDestination(to), reason, queue };
}

export function appHealthOf(outcome: DeliveryOutcome | Interruption): Health {
  if (outcome.status !== 'confirmed' && outcome.status !== 'failed') return {};
  const { durationMs } = outcome;
  if (outcome.status === 'confirmed') return { durationMs, verdict: 'up' };
  const { message: cause, isAppDown, isUnreachable, retryAfterMs: holdMs } = outcome;
  if (isUnreachable) return { cause, durationMs, verdict: 'unreachable' };
  return { cause, durationMs, holdMs, verdict: holdMs ? undefined : isAppDown ? 'failing' : 'up' };
}
