import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../input/input-error.js';
import { BudanError, type ErrorListener } from './errors.js';
import { toJson } from './json.js';
import type { RecordOutbox } from './record-outbox.js';
import { Redaction } from './redaction.js';
import type { RetryPolicy } from './retry-policy.js';
import { snapshotOf, type Sealer } from './sealing.js';

/** How long a failure is kept from its caller, who may end the process on hearing of it, while it is being stored. */
const STORE_FAILURE_WITHIN_MS = 1000;
const MAX_TEXT_LENGTH = 1000;

export interface CallOptions<This, Args extends unknown[], Result> {
  /** Whom the call is to or from. */
  provider: string;
  /** With `provider`, names the function that a re-push runs. Keep it stable. */
  operation: string;
  /** By default `out`. */
  direction?: 'in' | 'out';
  description?: string | ((...args: Args) => string);
  /** Names of fields, at any depth and in any letter case, and positions of arguments, from 0. */
  redact?: (string | number)[];
  /** By default, whatever is not thrown is a success. */
  isSuccess?: (result: Awaited<Result>) => boolean | Promise<boolean>;
  /** Retry without waiting for a person. Only for a call that is safe to repeat. */
  automatic?: boolean;
  /** Its `maxRetries` caps automatic retries and re-pushes together. */
  retry?: RetryPolicy;
  /** Rebuilds arguments that are instances of classes, which come back as plain objects. */
  restore?: (...copies: never[]) => Args;
  /** Runs after each retry or re-push, in place of the caller who is no longer there. */
  onResult?: (this: This, outcome: RepushOutcome<Awaited<Result>>, ...args: Args) => unknown;
}

export type RepushOutcome<Result> =
  | { succeeded: true; result: Result }
  /** It has a result if `isSuccess` rejected one. */
  | { succeeded: false; error: unknown; result?: Result };

type Judged<Result> = RepushOutcome<Awaited<Result>>;

export interface Recording {
  outbox: RecordOutbox;
  sealer: Sealer;
  onError: ErrorListener;
}

export interface CallPayload {
  arguments: unknown;
  /** One that `isSuccess` rejected. */
  result?: unknown;
  sealed?: string;
  /** Why there is no seal on a failure. */
  unsealed?: string;
}

/** What is noted before the function runs. */
interface Beginning {
  redaction: Redaction;
  shownArgs: unknown;
  description: string | undefined;
  snapshot: Buffer | BudanError;
  startedAt: number;
}

/** One function whose calls are recorded, and can be made again. */
export class RecordedCall<This, Args extends unknown[], Result> {
  readonly topic: string;
  private hasWarned = false;

  constructor(
    private readonly fn: (this: This, ...args: Args) => Result,
    private readonly options: CallOptions<This, Args, Result>,
    private readonly recording: Recording,
  ) {
    if (!options.provider || !options.operation)
      throw new BudanError('a recorded call needs a provider and an operation');
    this.topic = `call:${options.provider}:${options.operation}`;
  }

  /** The first attempt. The caller gets the function's own result or error, whatever becomes of the record. */
  runInPlace(self: This, args: Args): Result {
    const beginning = this.begin(args);
    const onThrow = (error: unknown): Promise<void> => this.record(beginning, { succeeded: false, error });
    const onReturn = (result: Awaited<Result>): Promise<void> => {
      const outcome = this.judge(result);
      // Recorded in this very turn if it can be, since the caller may exit in it.
      return outcome instanceof Promise
        ? outcome.then((late) => this.record(beginning, late))
        : this.record(beginning, outcome);
    };

    let result: Result;
    try {
      result = this.fn.apply(self, args);
    } catch (error) {
      void onThrow(error);
      throw error;
    }
    if (!isThenable(result)) {
      void onReturn(result as Awaited<Result>);
      return result;
    }
    // Adopted once, since some thenables do their work on each `then`.
    const promise = Promise.resolve(result);
    return promise.then(onReturn, onThrow).then(() => promise) as Result;
  }

  /** A retry or a re-push. Resolves to what is stored as its result, and rejects if it failed. */
  async runAgain(
    target: (...args: Args) => This,
    { sealed, unsealed }: CallPayload,
    id: string,
  ): Promise<unknown> {
    if (sealed === undefined)
      throw new BudanError(`it cannot be re-pushed: ${unsealed ?? 'it has no arguments'}`);
    const { restore, onResult } = this.options;
    const copies = this.recording.sealer.open(sealed, this.labelOf(id));
    const args = restore ? restore(...(copies as never[])) : (copies as Args);
    const self = target(...args);
    const redaction = this.redactionFor(args);
    const outcome = await new Promise<Awaited<Result>>((resolve) =>
      resolve(this.fn.apply(self, args) as Awaited<Result>),
    ).then(
      (result) => this.judge(result),
      (error: unknown): Judged<Result> => ({ succeeded: false, error }),
    );
    redaction.learn(outcome);

    let handlerError: string | undefined;
    try {
      await onResult?.call(self, outcome, ...args);
    } catch (error) {
      // Failing the message would have the call made again, although it went well.
      handlerError = textOf(error, redaction);
      this.recording.onError(
        new BudanError(`onResult of ${this.topic} threw for record ${id}: ${handlerError}`),
      );
    }
    if (!outcome.succeeded) throw new BudanError(describeFailure(outcome, redaction));
    const result = redaction.show(outcome.result);
    return handlerError === undefined ? result : { result, handlerError };
  }

  private begin(args: Args): Beginning {
    const { description, redact = [] } = this.options;
    const redaction = this.redactionFor(args);
    const shownArgs = redaction.show(
      args.map((value, position) => (redact.includes(position) ? '[redacted]' : value)),
    );
    let described: string | undefined;
    try {
      described = typeof description === 'function' ? description(...args) : description;
    } catch (error) {
      described = `the description threw: ${messageOf(error)}`;
    }
    return {
      redaction,
      shownArgs,
      description: described,
      snapshot: this.snapshot(args),
      startedAt: performance.now(),
    };
  }

  /** Says at the first call, not at the first failure, that a re-push will not be possible. */
  private snapshot(args: Args): Buffer | BudanError {
    try {
      return snapshotOf(args, { mayLoseClasses: this.options.restore !== undefined });
    } catch (error) {
      const reason = error instanceof BudanError ? error : new BudanError('an argument cannot be read');
      if (!this.hasWarned)
        this.recording.onError(new BudanError(`${this.topic} cannot be re-pushed: ${reason.message}`));
      this.hasWarned = true;
      return reason;
    }
  }

  private judge(result: Awaited<Result>): Judged<Result> | Promise<Judged<Result>> {
    const failure = (error: unknown): Judged<Result> => ({ succeeded: false, result, error });
    const given = (isSuccess: boolean): Judged<Result> =>
      isSuccess
        ? { succeeded: true, result }
        : failure(new BudanError('the success test rejected the result'));
    try {
      const verdict = this.options.isSuccess ? this.options.isSuccess(result) : true;
      return isThenable(verdict) ? Promise.resolve(verdict).then(given, failure) : given(verdict as boolean);
    } catch (error) {
      return failure(error);
    }
  }

  private async record(beginning: Beginning, outcome: RepushOutcome<unknown>): Promise<void> {
    const { provider, operation, direction = 'out', automatic = false, retry } = this.options;
    const { redaction, description } = beginning;
    redaction.learn(outcome);
    const id = randomUUID();
    const result = redaction.show(outcome.result);
    const payload: CallPayload = outcome.succeeded
      ? { arguments: beginning.shownArgs }
      : { arguments: beginning.shownArgs, result, ...this.seal(beginning.snapshot, id) };
    const stored = this.recording.outbox.add(
      toJson({
        ...{ id, topic: this.topic, provider, direction, operation, retry, payload },
        description: description && textOf(description, redaction),
        durationMs: Math.round(performance.now() - beginning.startedAt),
        automatic: automatic && payload.unsealed === undefined,
        ...(outcome.succeeded ? { result } : { error: describeFailure(outcome, redaction) }),
      }),
      { isFailure: !outcome.succeeded },
    );
    if (!outcome.succeeded)
      await Promise.race([stored, sleep(STORE_FAILURE_WITHIN_MS, undefined, { ref: false })]);
  }

  private seal(snapshot: Buffer | BudanError, id: string): Pick<CallPayload, 'sealed' | 'unsealed'> {
    if (snapshot instanceof BudanError) return { unsealed: snapshot.message };
    try {
      return { sealed: this.recording.sealer.seal(snapshot, this.labelOf(id)) };
    } catch (error) {
      this.recording.onError(
        new BudanError(`record ${id} of ${this.topic} cannot be re-pushed: ${messageOf(error)}`),
      );
      return { unsealed: messageOf(error) };
    }
  }

  private labelOf(id: string): string {
    return `${this.topic}\n${id}`;
  }

  private redactionFor(args: Args): Redaction {
    const { redact = [] } = this.options;
    const names = redact.filter((name) => typeof name === 'string');
    return new Redaction(
      names,
      args,
      args.filter((_, position) => redact.includes(position)),
    );
  }
}

function describeFailure(outcome: { error: unknown; result?: unknown }, redaction: Redaction): string {
  const shownResult = 'result' in outcome ? `: ${toJson(redaction.show(outcome.result))}` : '';
  return (textOf(outcome.error, redaction) + shownResult).slice(0, MAX_TEXT_LENGTH);
}

function textOf(error: unknown, redaction: Redaction): string {
  return redaction.scrub(messageOf(error)).slice(0, MAX_TEXT_LENGTH);
}

function isThenable(value: unknown): boolean {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === 'function';
}
