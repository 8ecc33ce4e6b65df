import { hash } from 'node:crypto';
import type { Config } from '../config/schema.js';
import { withDefaults, type WrittenPolicy } from '../config/retry-policy.js';
import type { RawJson } from '../input/raw-json.js';
import { newId } from '../retry/ids.js';
import type { Moment } from '../retry/lifecycle.js';
import type { RetryPolicy } from '../retry/policy.js';
import { DatabaseUnavailableError } from '../store/database-errors.js';
import type { MessageStore, Sending } from '../store/message-store.js';
import type { Message, Outcome, RecordedCall } from './message.js';
import type { MessageRunner } from './message-runner.js';

/** A message that has waited this long for its turn to be stored is answered "send again". */
const QUEUE_WITHIN_MS = 5000;
/** Doubling for ever would soon amount to giving up. */
const UNLIMITED_MAX_DELAY_MS = 3_600_000;

/** A well-formed message from an authenticated app. */
export interface Posting {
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
  ranInPlace?: { call: RecordedCall; outcome: Outcome };
}

export type Verdict =
  | { verdict: 'accepted'; recipients: string[]; isRepeat: boolean }
  /** We hold another message under this id. */
  | { verdict: 'conflict' }
  /** Nothing is stored. */
  | { verdict: 'refused'; reason: string };

/** Takes messages in: one commit stores the id, the content and a delivery for each recipient. */
export class PostOffice {
  constructor(
    private readonly store: MessageStore,
    private readonly runner: MessageRunner,
    private readonly config: () => Config,
  ) {}

  /** A repeat gets the same verdict, whatever the configuration says by now. */
  async post(posting: Posting): Promise<Verdict> {
    const digest = digestOf(posting);
    const recipients = recipientsOf(posting, this.config());
    const refusal = objectionTo(posting, recipients, this.config());
    let held: Sending | undefined;
    let cancelTimer: (() => void) | undefined;

    const writing = this.runner.write(async (stepperAt) => {
      const admitted = await this.store.admit(
        { from: posting.from, id: posting.id, digest },
        (withdraw) => (cancelTimer = this.runner.surroundings.clock.after(QUEUE_WITHIN_MS, withdraw)),
        (time) => {
          if (refusal !== undefined || this.runner.surroundings.destinations.isHalted) return [];
          const stepper = stepperAt(time);
          return this.deliveriesOf(posting, recipients, stepper.moment).map((message) =>
            stepper.start(message.deliveryId, message, posting.ranInPlace?.outcome),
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
    posting: Posting,
    recipients: string[],
    { now, steadyNow, random }: Moment,
  ): Message[] {
    const { id, from, topic, payload, instance = null, delayMs = 0, retry, traceId, ranInPlace } = posting;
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
function digestOf({ topic, to, instance, payload, ranInPlace }: Posting): string {
  return hash(
    'sha256',
    JSON.stringify([topic, to, instance, ranInPlace?.outcome.status]) + payload.canonical(),
    'base64url',
  );
}

function recipientsOf({ to, topic }: Posting, { apps }: Config): string[] {
  if (to !== undefined) return [to];
  return [...apps].filter(([, { topics }]) => topics.includes(topic)).map(([name]) => name);
}

function objectionTo(
  { topic, instance }: Posting,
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
