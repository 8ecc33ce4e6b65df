import type { RetryPolicy } from '../../engine/records/policy.js';
import { PULL_PREFIX, type PullQueue } from '../../engine/records/queue.js';
import { identifier } from '../../lib/input/fields.js';

/** One message on its way to one app. A message to a topic becomes one of these for each subscriber. */
export interface Message extends MessageSummary {
  /** JSON, exactly as the sender wrote it. */
  payload: string;
  /** JSON: what the app gave with its confirmation. */
  result: string | null;
}

export interface MessageSummary {
  /** Ours, and so that of the retry record. */
  deliveryId: string;
  /** Ours, for what the deliveries of one message share. */
  sendingId: string;
  /** The sender's. */
  id: string;
  from: string;
  to: string;
  topic: string;
  /** Only a puller that names this instance gets it. */
  instance: string | null;
  terms: Terms;
  progress: Progress;
  ending: Ending | null;
}

export type Ending = 'confirmed' | 'discarded';

/** Fixed when the message is sent. */
export interface Terms {
  sentAt: number;
  traceId: string;
  policy: RetryPolicy;
  /** Present on a recorded call. */
  call?: RecordedCall;
}

export interface RecordedCall {
  provider: string;
  direction: 'in' | 'out';
  operation: string;
  description?: string;
  /** Of the first attempt, which ran in place. */
  durationMs: number;
  /** Otherwise each failure waits for a person. */
  isAutomatic: boolean;
}

export interface Progress {
  notBefore: number;
  /** Those that ended, well or badly. */
  attempts: number;
  /** What the policy counts. A resend clears it, except on a recorded call. */
  failures: number;
  lastError: string | null;
  /** The app confirmed it with a stale receipt, so it has been handled. */
  wasConfirmedLate?: true;
  /** How often a person has had it delivered again after it was confirmed. */
  resends?: number;
  /** Of its retry record when it last finished. A resend counts on from there, so that no version is used twice. */
  finalVersion?: number;
}

export type DeliveryOutcome = (
  | { status: 'confirmed'; result?: string; message?: undefined }
  | {
      status: 'failed';
      message: string;
      /** Other messages would probably have failed too. */
      isAppDown?: boolean;
      /** No connection could be made. */
      isUnreachable?: boolean;
      /** The app says that a retry would do no good, or would not be safe. */
      needsPerson?: boolean;
      retryAfterMs?: number;
    }
) & { durationMs?: number };

/** What an app is given. */
export type Envelope = Pick<Message, 'id' | 'from' | 'topic' | 'payload'> & Pick<Progress, 'resends'>;

export type PushTask = Envelope & Pick<Message, 'deliveryId' | 'to'> & { traceId: string };

/** A topic or an instance's name. Being one line, neither can hold the tab that parts them in a queue's name. */
export const label = identifier.refine((text) => text === text.trim(), 'must not begin or end with a space');

const APP = 'app:';

export function appDestination(name: string): string {
  return APP + name;
}

/** Each instance and topic has a queue of its own, so a backlog that nobody pulls is in no puller's way. */
export function pullQueueOf({ instance, topic }: Pick<Message, 'instance' | 'topic'>): PullQueue {
  return `${PULL_PREFIX}${instance ?? ''}\t${topic}`;
}

/** JSON, with the payload as it was sent. */
export function formatEnvelope({ id, from, topic, payload, resends }: Envelope, more?: object): string {
  return `${JSON.stringify({ id, from, topic, resends, ...more }).slice(0, -1)},"payload":${payload}}`;
}
