import { messageOf } from '../../lib/errors.js';
import { withoutSecrets, type TranscriptEntry } from '../../lib/http/transcript.js';
import type { Logger } from '../../lib/logging/logger.js';
import type { Redactor } from '../../lib/logging/redaction.js';
import { within, type Clock } from '../../lib/time/clock.js';
import type { Attempt, Interruption } from '../records/lifecycle.js';
import { createCallContext, type CallContext, type CallOptions } from './call-context.js';

/** Lets a call that times itself out say whether it had been sent. */
const GRACE_MS = 25;

export type WorkerAttempt = Omit<Attempt, 'subjectId'> & {
  /** False if the pool has taken the task back. */
  start: () => boolean;
  accessToken?: string;
};

export interface WorkerRuntime {
  log: Logger;
  redactor: Redactor;
  clock: Clock;
}

interface Answer {
  message?: string;
  durationMs?: number;
  transcript?: TranscriptEntry[];
}

export interface TimedCall<Outcome> {
  /** Undefined if the destination is not configured. */
  timeoutMs: number | undefined;
  options: CallOptions;
  /** For the log. */
  bindings: { traceId: string };
  make(call: CallContext): Promise<Outcome>;
  /** The outcome of a call that threw or took too long. */
  unknown(message: string): Outcome;
  /** What the outcome gets of the transcript, if not all of it. */
  keep?(transcript: TranscriptEntry[], outcome: Outcome): TranscriptEntry[] | undefined;
}

/** Makes a call on a worker. Whatever it does, the outcome is on time, and its message short and free of secrets. */
export async function callInTime<Outcome extends Answer>(
  call: TimedCall<Outcome>,
  { leaseEndsAt, retryCount, start }: WorkerAttempt,
  { log, redactor, clock }: WorkerRuntime,
): Promise<Outcome | Interruption> {
  const { timeoutMs, options } = call;
  if (timeoutMs === undefined)
    return { status: 'not-started', message: 'the destination is no longer configured' };
  const startedAt = clock.monotonic();
  const endsAt = startedAt + timeoutMs;
  if (endsAt > leaseEndsAt) return { status: 'not-started', message: 'too little of the lease was left' };
  if (!start()) return { status: 'not-started', message: 'the task was taken back' };

  const making = call
    .make(createCallContext({ endsAt, retryCount, options }, { log, clock }, call.bindings))
    .catch((error: unknown) => call.unknown(messageOf(error)));
  const outcome = await within(clock, timeoutMs + GRACE_MS, making, () => call.unknown('timed out'));
  outcome.durationMs = clock.monotonic() - startedAt;
  outcome.message &&= redactor.excerpt(outcome.message);
  const kept =
    options.transcript && (call.keep ? call.keep(options.transcript, outcome) : options.transcript);
  if (kept) outcome.transcript = kept.map((entry) => withoutSecrets(entry, redactor));
  return outcome;
}
