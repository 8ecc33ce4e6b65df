import type { TranscriptEntry } from '../../lib/http/transcript.js';
import type { Logger } from '../../lib/logging/logger.js';
import { newTraceparent } from '../../lib/logging/trace.js';
import type { Clock } from '../../lib/time/clock.js';

/** What depends on whom a call goes to. */
export interface CallOptions {
  /** The URL of the proxy that requests go through, if any. */
  readonly proxy?: string;
  /** For a platform whose token budan renews: the one that is valid now. */
  readonly accessToken?: string;
  /** If given, the HTTP client adds each request to it. */
  readonly transcript?: TranscriptEntry[];
}

/** What a strategy, a supplier or a platform is given for one call. */
export interface CallContext extends CallOptions {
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
  attempt: { endsAt: number; retryCount: number; options?: CallOptions },
  runtime: { log: Logger; clock: Clock },
  bindings: { traceId: string },
): CallContext {
  return new LazyCallContext(attempt, runtime, bindings);
}

/** Most calls use neither the signal nor the log, and both are costly to make. */
class LazyCallContext implements CallContext {
  /** The object's own, so that a copy has them too, but shared: getters made for each call keep it from being collected young. */
  static readonly #getters: PropertyDescriptorMap = {
    deadlineAt: {
      enumerable: true,
      get(this: LazyCallContext): number {
        return this.#runtime.clock.now() + this.#leftMs;
      },
    },
    signal: {
      enumerable: true,
      get(this: LazyCallContext): AbortSignal {
        const leftMs = this.#leftMs;
        // A timer that is overdue has not fired yet, and the request would be sent before it does.
        return leftMs > 0 ? (this.#signal ??= AbortSignal.timeout(leftMs)) : AbortSignal.abort();
      },
    },
    log: {
      enumerable: true,
      get(this: LazyCallContext): Logger {
        return (this.#log ??= this.#runtime.log.child(this.#bindings));
      },
    },
  };

  declare readonly deadlineAt: number;
  declare readonly signal: AbortSignal;
  declare readonly log: Logger;
  readonly traceparent: string;
  readonly retryCount: number;
  readonly proxy: CallOptions['proxy'];
  readonly accessToken: CallOptions['accessToken'];
  readonly transcript: CallOptions['transcript'];
  readonly #endsAt: number;
  readonly #runtime: { log: Logger; clock: Clock };
  readonly #bindings: object;
  #signal: AbortSignal | undefined;
  #log: Logger | undefined;

  constructor(
    { endsAt, retryCount, options }: { endsAt: number; retryCount: number; options?: CallOptions },
    runtime: { log: Logger; clock: Clock },
    bindings: { traceId: string },
  ) {
    this.traceparent = newTraceparent(bindings.traceId);
    this.retryCount = retryCount;
    this.proxy = options?.proxy;
    this.accessToken = options?.accessToken;
    this.transcript = options?.transcript;
    this.#endsAt = endsAt;
    this.#runtime = runtime;
    this.#bindings = bindings;
    Object.defineProperties(this, LazyCallContext.#getters);
  }

  get #leftMs(): number {
    return this.#endsAt - this.#runtime.clock.monotonic();
  }
}
