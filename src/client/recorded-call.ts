import { randomUUID } from 'node:crypto';
import { messageOf } from '../lib/errors.js';
import { systemClock, within } from '../lib/time/clock.js';
import type { CallOptions, RepushOutcome } from './call-options.js';
import { BudanError, NeedsPersonError } from './errors.js';
import { httpStatusOf } from './http-status.js';
import { toJson } from './json.js';
import type { RecordOutbox } from './record-outbox.js';
import { HIDDEN, Redaction } from './redaction.js';
import type { Reporter } from './reporter.js';
import { snapshotOf, type Sealer } from './sealing.js';
import { looksSecret, parameterNames } from './secret-names.js';

/** How long a failure is kept from its caller, who may end the process on hearing of it, while it is being stored. */
const STORE_FAILURE_WITHIN_MS = 1000;
const MAX_TEXT_LENGTH = 1000;

/** `isInDoubt` if the success test threw. The call may have gone well, so only a person may have it made again. */
type Judged = RepushOutcome<unknown> & { isInDoubt?: true };

export interface Recording {
  outbox: RecordOutbox;
  sealer: Sealer;
  reporter: Reporter;
}

export interface CallPayload {
  arguments: unknown;
  /** One that did not pass the success test. */
  result?: unknown;
  sealed?: string;
  /** Why there is no seal on a failure. */
  unsealed?: string;
}

/** What is noted before the function runs, since it may change its arguments. */
interface Beginning {
  redaction: Redaction;
  copiedArgs: unknown[];
  description: string | undefined;
  snapshot: Buffer | BudanError;
  startedAt: number;
}

/** One function whose calls are recorded, and can be made again. */
export class RecordedCall {
  readonly topic: string;
  private readonly redactedNames: string[];
  private readonly redactedPositions: Set<number>;
  private hasWarned = false;

  constructor(
    private readonly fn: (...args: never[]) => unknown,
    private readonly options: CallOptions<unknown, unknown[], unknown>,
    private readonly recording: Recording,
  ) {
    this.topic = `call:${options.provider}:${options.operation}`;
    const { redact = [] } = options;
    this.redactedNames = redact.filter((name) => typeof name === 'string');
    this.redactedPositions = new Set([
      ...redact.filter((position) => typeof position === 'number'),
      ...parameterNames(fn).flatMap((name, position) =>
        looksSecret(name) || this.redactedNames.includes(name) ? position : [],
      ),
    ]);
  }

  /** The first attempt. The caller gets the function's own result or error, whatever becomes of the record. */
  runInPlace(self: unknown, args: unknown[]): unknown {
    const beginning = this.begin(args);
    const record = (outcome: Judged): Promise<void> => this.record(beginning, outcome);
    const onThrow = (error: unknown): Promise<void> => record({ succeeded: false, error });
    const onReturn = (result: unknown): Promise<void> => {
      const outcome = this.judge(result);
      // Recorded in this very turn if it can be, since the caller may exit in it.
      return outcome instanceof Promise ? outcome.then(record) : record(outcome);
    };

    let result: unknown;
    try {
      result = Reflect.apply(this.fn, self, args);
    } catch (error) {
      void onThrow(error);
      throw error;
    }
    if (!isThenable(result)) {
      void onReturn(result);
      return result;
    }
    // Adopted once, since some thenables do their work on each `then`.
    const promise = Promise.resolve(result);
    const recording = promise.then(onReturn, onThrow);
    this.recording.outbox.expect(recording);
    const linger = (): Promise<void> =>
      within(systemClock, STORE_FAILURE_WITHIN_MS, recording, () => undefined);
    return promise.finally(linger);
  }

  /** A retry or a re-push. Resolves to what is stored as its result, and rejects if it failed. */
  async runAgain({ sealed }: CallPayload, id: string): Promise<unknown> {
    if (sealed === undefined) throw new NeedsPersonError('its record holds no arguments');
    const { target, restore, onResult } = this.options;
    const freshArgs = (): unknown[] => {
      const saved = this.recording.sealer.open(sealed, this.labelOf(id));
      return restore ? restore(saved as never) : (saved as unknown[]);
    };
    const args = freshArgs();
    const redaction = this.redactionFor(args);
    const { self, outcome } = await this.attempt(() => target?.(...args), args);
    redaction.learn(outcome);

    let handlerError: string | undefined;
    try {
      await onResult?.call(self, outcome, ...freshArgs());
    } catch (error) {
      // Failing the message would have the call made again, although it may have gone well.
      handlerError = textOf(error, redaction);
      this.recording.reporter.report(
        new BudanError(`onResult of ${this.topic} threw for record ${id}: ${handlerError}`),
      );
    }
    if (!outcome.succeeded)
      throw new (outcome.isInDoubt ? NeedsPersonError : BudanError)(describeFailure(outcome, redaction));
    const result = redaction.show(outcome.result);
    return handlerError === undefined ? result : { result, handlerError };
  }

  private async attempt(target: () => unknown, args: unknown[]): Promise<{ self: unknown; outcome: Judged }> {
    let self: unknown;
    try {
      self = target();
      return { self, outcome: await this.judge(await Reflect.apply(this.fn, self, args)) };
    } catch (error) {
      return { self, outcome: { succeeded: false, error } };
    }
  }

  private begin(args: unknown[]): Beginning {
    const { description } = this.options;
    const redaction = this.redactionFor(args);
    const copiedArgs = args.map((value, position) =>
      this.redactedPositions.has(position) ? HIDDEN : redaction.copy(value),
    );
    let described: string | undefined;
    try {
      described = typeof description === 'function' ? description(...args) : description;
    } catch (error) {
      described = `the description threw: ${messageOf(error)}`;
    }
    return {
      redaction,
      copiedArgs,
      description: described,
      snapshot: this.snapshot(args, redaction),
      startedAt: performance.now(),
    };
  }

  /** Says at the first such call, not at the first failure, that a re-push will not be possible. */
  private snapshot(args: unknown[], redaction: Redaction): Buffer | BudanError {
    try {
      return snapshotOf(this.options.save ? this.options.save(...args) : args);
    } catch (error) {
      const reason = textOf(error, redaction);
      if (!this.hasWarned)
        this.recording.reporter.report(new BudanError(`${this.topic} cannot be re-pushed: ${reason}`));
      this.hasWarned = true;
      return new BudanError(reason);
    }
  }

  private judge(result: unknown): Judged | Promise<Judged> {
    const inDoubt = (cause: unknown): Judged => {
      const error = new BudanError(
        `the call may have succeeded, but the success test threw: ${messageOf(cause)}`,
      );
      return { succeeded: false, result, error, isInDoubt: true };
    };
    const given = (isSuccess: unknown): Judged =>
      isSuccess
        ? { succeeded: true, result }
        : { succeeded: false, result, error: new BudanError('the success test rejected the result') };
    try {
      if (!this.options.isSuccess) return judgeByDefault(result);
      const verdict = this.options.isSuccess(result);
      return isThenable(verdict) ? Promise.resolve(verdict).then(given, inDoubt) : given(verdict);
    } catch (error) {
      return inDoubt(error);
    }
  }

  /** Resolves once a failure's record is stored or reported. A success is not waited for. */
  private async record(beginning: Beginning, outcome: Judged): Promise<void> {
    const { provider, operation, direction = 'out', automatic = false, retry } = this.options;
    const { redaction, description } = beginning;
    redaction.learn(outcome);
    const id = randomUUID();
    const [shownArgs, result] = [redaction.show(beginning.copiedArgs), redaction.show(outcome.result)];
    const payload: CallPayload = outcome.succeeded
      ? { arguments: shownArgs }
      : { arguments: shownArgs, result, ...this.seal(beginning.snapshot, id) };
    const record = {
      ...{ id, topic: this.topic, provider, direction, operation, payload },
      // With no retries, a resend is refused at once.
      retry: payload.unsealed === undefined ? retry : 'none',
      description: description && textOf(description, redaction),
      durationMs: Math.round(performance.now() - beginning.startedAt),
      automatic: automatic && !outcome.isInDoubt,
      ...(outcome.succeeded ? { result } : { error: describeFailure(outcome, redaction) }),
    };
    const stored = this.recording.outbox.add(toJson(record), { isFailure: !outcome.succeeded });
    if (!outcome.succeeded) await stored;
  }

  private seal(snapshot: Buffer | BudanError, id: string): Pick<CallPayload, 'sealed' | 'unsealed'> {
    if (snapshot instanceof BudanError) return { unsealed: snapshot.message };
    try {
      return { sealed: this.recording.sealer.seal(snapshot, this.labelOf(id)) };
    } catch (error) {
      this.recording.reporter.report(
        new BudanError(`record ${id} of ${this.topic} cannot be re-pushed: ${messageOf(error)}`),
      );
      return { unsealed: messageOf(error) };
    }
  }

  private labelOf(id: string): string {
    return `${this.topic}\n${id}`;
  }

  private redactionFor(args: unknown[]): Redaction {
    const redaction = new Redaction(this.redactedNames);
    args.forEach((value, position) => redaction.learn(value, this.redactedPositions.has(position)));
    return redaction;
  }
}

/** `fetch` throws on no status. A redirect may well follow a success, and is not worth the risk of a repeat. */
function judgeByDefault(result: unknown): Judged {
  const status = httpStatusOf(result) ?? 0;
  return status < 400
    ? { succeeded: true, result }
    : { succeeded: false, result, error: new BudanError(`the answer was HTTP ${status}`) };
}

function describeFailure(outcome: { error: unknown; result?: unknown }, redaction: Redaction): string {
  const shownResult = 'result' in outcome ? `: ${toJson(redaction.show(outcome.result))}` : '';
  return (textOf(outcome.error, redaction) + shownResult).slice(0, MAX_TEXT_LENGTH);
}

function textOf(error: unknown, redaction: Redaction): string {
  return redaction.describe(error).slice(0, MAX_TEXT_LENGTH);
}

function isThenable(value: unknown): boolean {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === 'function';
}
