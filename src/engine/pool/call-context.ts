import type { Logger } from '../../lib/logging/logger.js';
import { newTraceparent } from '../../lib/logging/trace.js';
import type { Clock } from '../../lib/time/clock.js';

/** What a strategy or a supplier is given for one call. */
export interface CallContext {
  /** Epoch milliseconds. Send nothing later than this: the order may have moved on. */
  readonly deadlineAt: number;
  /** Aborts at `deadlineAt`. */
  readonly signal: AbortSignal;
  /** The W3C header that continues the order's trace. */
  readonly traceparent: string;
  /** Adds the trace id to each line, masks `account` fields and removes secrets. */
  readonly log: Logger;
  readonly retryCount: number;
}

/** `endsAt` is by the monotonic clock, so that a step of the wall clock neither cuts a call short nor prolongs it. */
export function createCallContext(
  { endsAt, retryCount }: { endsAt: number; retryCount: number },
  { log: logger, clock }: { log: Logger; clock: Clock },
  bindings: { traceId: string },
): CallContext {
  // Most calls use neither, and both are costly to make. The getters are the object's own, so a copy has them too.
  let signal: AbortSignal | undefined;
  let log: Logger | undefined;
  return {
    get deadlineAt() {
      return clock.now() + endsAt - clock.monotonic();
    },
    retryCount,
    traceparent: newTraceparent(bindings.traceId),
    get signal() {
      const leftMs = endsAt - clock.monotonic();
      // A timer that is overdue has not fired yet, and the request would be sent before it does.
      return leftMs > 0 ? (signal ??= AbortSignal.timeout(leftMs)) : AbortSignal.abort();
    },
    get log() {
      return (log ??= logger.child(bindings));
    },
  };
}
