// The life of a message. docs/messages.md has the same rules.
import { LONGEST_HOLD_MS } from '../retry/gate.js';
import type { ParkedLane } from '../retry/lane.js';
import type { Call, Interruption, Lifecycle, Moment, Next, Settlement } from '../retry/lifecycle.js';
import { delayBeforeRetry } from '../retry/policy.js';
import type { AppSettings } from './app-settings.js';
import { appDestination, trayOf, type Message, type Outcome, type PushTask } from './message.js';

/** Before a delivery that never began is made again. */
const RESTART_MS = 1000;

export class MessageLifecycle implements Lifecycle<Message, PushTask, Outcome> {
  constructor(private readonly apps: () => ReadonlyMap<string, AppSettings>) {}

  begin(message: Message, { steadyNow }: Moment): Call<Message, PushTask> | Settlement<Message> {
    const { deliveryId, id, from, to, topic, payload, instance, terms, progress } = message;
    const instead = (next: Next): Settlement<Message> => ({ subject: message, history: [], next });
    const app = this.apps().get(to);
    if (!app) return instead(park(message, `app ${to} is no longer configured`, 'unconfigured'));
    if (app.push && instance !== null)
      return instead(
        park(message, `it is tied to an instance, and app ${to} no longer pulls`, 'unconfigured'),
      );
    if (terms.call && progress.wasConfirmedLate)
      return instead(park(message, `a call of app ${to} succeeded after its lease`));
    if (steadyNow < progress.notBefore) return instead(this.retry(message, progress.notBefore - steadyNow));

    const task = {
      deliveryId,
      id,
      from,
      to,
      topic,
      payload,
      resends: progress.resends,
      traceId: terms.traceId,
    };
    return {
      subject: message,
      destination: appDestination(to),
      task,
      hasFailedBefore: progress.failures > 0,
      tray: app.push ? undefined : trayOf(message),
    };
  }

  settle(message: Message, outcome: Outcome | Interruption, moment: Moment): Settlement<Message> {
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
    const subject = {
      ...message,
      progress: {
        ...progress,
        attempts,
        failures,
        lastError:
          outcome.status === 'lost' && progress.wasConfirmedLate ? progress.lastError : outcome.message,
      },
    };
    const next = this.afterFailure(subject, outcome.status === 'failed' ? outcome : {}, moment);
    return { subject, history, next, wasSetback: true };
  }

  private afterFailure(
    message: Message,
    { needsPerson, retryAfterMs = 0 }: { needsPerson?: boolean; retryAfterMs?: number },
    { random }: Moment,
  ): Next {
    const { to, terms, progress } = message;
    if (isSpent(message)) return parkAsSpent(message);
    if (terms.call?.isAutomatic === false)
      return park(message, `a call of app ${to} failed, and waits for a re-push`);
    if (needsPerson) return park(message, `app ${to} asked for a person to look at it`);
    const delayMs = delayBeforeRetry(terms.policy, progress.failures, random);
    return this.retry(message, Math.max(delayMs, Math.ceil(Math.min(retryAfterMs, LONGEST_HOLD_MS))));
  }

  private retry(message: Message, delayMs: number): Next {
    const tray = this.apps().get(message.to)?.push ? undefined : trayOf(message);
    return { action: 'retry', destination: appDestination(message.to), delayMs, tray };
  }
}

export function isSpent({ terms, progress }: Message): boolean {
  return progress.failures > terms.policy.maxRetries;
}

function parkAsSpent(message: Message): Next {
  const { to, terms } = message;
  return park(
    message,
    terms.call
      ? `a call of app ${to} failed, and has reached its cap on retries`
      : `app ${to} did not confirm it, and the retries are spent`,
  );
}

function park({ to }: Message, reason: string, lane?: ParkedLane): Next {
  return { action: 'park', destination: appDestination(to), reason, lane };
}
