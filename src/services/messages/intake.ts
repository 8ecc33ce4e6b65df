import { hash } from 'node:crypto';
import { withDefaults, type WrittenPolicy } from '../../adapters/settings/retry-policy.js';
import type { Config } from '../../adapters/settings/schema.js';
import type { MessageStore, Sending } from '../../adapters/store/messages/message-store.js';
import type { DeliveryOutcome, Message, RecordedCall } from '../../domain/messages/message.js';
import { DatabaseUnavailableError } from '../../engine/records/database-errors.js';
import type { StepContext } from '../../engine/records/lifecycle.js';
import type { RetryPolicy } from '../../engine/records/policy.js';
import { newId } from '../../lib/ids.js';
import type { RawJson } from '../../lib/input/raw-json.js';
import type { MessageEngine } from './message-engine.js';

/** A message that has waited this long for its turn to be stored is answered "send again". */
const QUEUE_WITHIN_MS = 5000;
/** Doubling for ever would soon amount to giving up. */
const UNLIMITED_MAX_DELAY_MS = 3_600_000;

/** A well-formed message from an authenticated app. */
export interface MessageSubmission {
  id: string;
  from: string;
  topic: string;
  payload: RawJson;
  to?: string;
  instance?: string;
  delayMs?: number;
  retry?: WrittenPolicy;
  traceId: string;
  /** For a recorded call: what it was, and how its first attempt went. */
  ranInPlace?: { call: RecordedCall; outcome: DeliveryOutcome };
}

export type MessageAdmission =
  | { verdict: 'accepted'; recipients: string[]; isRepeat: boolean }
  /** We hold another message under this id. */
  | { verdict: 'conflict' }
  /** Nothing is stored. */
  | { verdict: 'refused'; reason: string };

/** Takes messages in: one commit stores the id, the content and a delivery for each recipient. */
export class MessageIntake {
  constructor(
    private readonly store: MessageStore,
    private readonly engine: MessageEngine,
    private readonly config: () => Config,
  ) {}

  /** A repeat gets the same verdict, whatever the configuration says by now. */
  async submit(submission: MessageSubmission): Promise<MessageAdmission> {
    const digest = digestOf(submission);
    const recipients = recipientsOf(submission, this.config());
    const refusal = objectionTo(submission, recipients, this.config());
    let held: Sending | undefined;
    let cancelTimer: (() => void) | undefined;

    const writing = this.engine.enqueue(async (admit) => {
      const admitted = await this.store.admit(
        { from: submission.from, id: submission.id, digest },
        (withdraw) => (cancelTimer = this.engine.runtime.clock.after(QUEUE_WITHIN_MS, withdraw)),
        (time) => {
          if (refusal !== undefined || this.engine.runtime.destinations.isHalted) return [];
          const outcome = submission.ranInPlace?.outcome;
          return admit(time, (context) =>
            this.deliveriesOf(submission, recipients, context).map((subject) => ({
              id: subject.deliveryId,
              subject,
              outcome,
            })),
          );
        },
      );
      held = admitted.held;
      return admitted.created;
    });
    const created = await writing.finally(() => cancelTimer?.());

    if (held)
      return held.digest === digest
        ? { verdict: 'accepted', recipients: held.recipients, isRepeat: true }
        : { verdict: 'conflict' };
    if (refusal === undefined && created.length === 0)
      throw new DatabaseUnavailableError('it must not be worked on');
    return refusal === undefined
      ? { verdict: 'accepted', recipients, isRepeat: false }
      : { verdict: 'refused', reason: refusal };
  }

  private deliveriesOf(
    submission: MessageSubmission,
    recipients: string[],
    { now, steadyNow, random }: StepContext,
  ): Message[] {
    const { id, from, topic, payload, instance = null, delayMs = 0, retry, traceId, ranInPlace } = submission;
    const sendingId = newId(now, random);
    const terms = { sentAt: now, traceId, policy: policyOf(retry, this.config()), call: ranInPlace?.call };
    return recipients.map((to) => ({
      deliveryId: newId(now, random),
      sendingId,
      id,
      from,
      to,
      topic,
      instance,
      terms,
      progress: {
        notBefore: delayMs > 0 ? steadyNow + delayMs : 0,
        attempts: 0,
        failures: 0,
        lastError: null,
      },
      ending: null,
      payload: payload.text,
      result: null,
    }));
  }
}

/** Leaves out the delay and the policy, which a sender may work out afresh for each copy. */
function digestOf({ topic, to, instance, payload, ranInPlace }: MessageSubmission): string {
  return hash(
    'sha256',
    JSON.stringify([topic, to, instance, ranInPlace?.outcome.status]) + payload.canonical(),
    'base64url',
  );
}

function recipientsOf({ to, topic }: MessageSubmission, { apps }: Config): string[] {
  if (to !== undefined) return [to];
  return [...apps].filter(([, { topics }]) => topics.includes(topic)).map(([name]) => name);
}

function objectionTo(
  { topic, instance }: MessageSubmission,
  recipients: string[],
  { apps }: Config,
): string | undefined {
  if (recipients.length === 0) return `no app subscribes to ${topic}; give "to", or add the topic to an app`;
  for (const name of recipients) {
    const app = apps.get(name);
    if (!app) return `there is no app ${name}`;
    if (app.push && instance !== undefined) return `app ${name} is pushed to, so it has no instances`;
  }
  return undefined;
}

function policyOf(written: WrittenPolicy | undefined, { retry }: Config): RetryPolicy {
  const policy = written ? withDefaults(written, retry.message) : retry.message;
  if (policy.maxRetries !== Infinity || policy.maxDelayMs !== undefined) return policy;
  return { ...policy, maxDelayMs: Math.max(policy.delayMs, UNLIMITED_MAX_DELAY_MS) };
}
