import type { Logger } from '../logging/logger.js';
import { newTraceparent } from '../logging/trace.js';

/** What a strategy or a supplier is given for one call. */
export interface CallContext {
  /** Epoch milliseconds. Send nothing later than this: the order may have moved on. */
  readonly deadlineAt: number;
  /** Aborts at `deadlineAt`. */
  readonly signal: AbortSignal;
  /** The W3C header that continues the order's trace. */
  readonly traceparent: string;
  /** Adds the trace id to each line, masks `account` fields and removes configured secrets. */
  readonly log: Logger;
  readonly retryCount: number;
}

/** Most calls use neither the signal nor the log, and both are costly to make. */
export class LazyCallContext implements CallContext {
  readonly deadlineAt: number;
  readonly retryCount: number;
  readonly traceparent: string;
  #signal: AbortSignal | undefined;
  #log: Logger | undefined;
  readonly #createLog: () => Logger;

  constructor(
    { deadlineAt, retryCount }: Pick<CallContext, 'deadlineAt' | 'retryCount'>,
    logger: Logger,
    bindings: { traceId: string },
  ) {
    this.deadlineAt = deadlineAt;
    this.retryCount = retryCount;
    this.traceparent = newTraceparent(bindings.traceId);
    this.#createLog = () => logger.child(bindings);
  }

  get signal(): AbortSignal {
    return (this.#signal ??= AbortSignal.timeout(Math.max(0, this.deadlineAt - Date.now())));
  }

  get log(): Logger {
    return (this.#log ??= this.#createLog());
  }
}
