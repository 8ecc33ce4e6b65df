// What the supplier's and the platform's checks share: calling an adapter as a worker would, and keeping the score.
import { AssertionError } from 'node:assert';
import { stringify } from 'yaml';
import { loadHttpClient } from '../../adapters/http-client/outbound.js';
import type { AskWorker } from '../../adapters/modules/module-request.js';
import type { Config } from '../../adapters/settings/schema.js';
import { createCallContext, type CallContext } from '../../engine/pool/call-context.js';
import { messageOf } from '../../lib/errors.js';
import { createLogger } from '../../lib/logging/logger.js';
import { Redactor } from '../../lib/logging/redaction.js';
import { traceIdFrom } from '../../lib/logging/trace.js';
import { systemClock, within } from '../../lib/time/clock.js';
import { parseConfig } from '../config/load.js';
import { FaultyVendor } from './faulty-vendor.js';

const CALL_MS = 1000;
/** Longer than the worker allows, so that a busy machine fails no check. */
const GRACE_MS = 1000;

export interface Subject {
  /** The adapter's entry in the configuration, with made-up secrets. It must send its requests to `vendorUrl`. */
  settings(vendorUrl: string): Record<string, unknown>;
  /** What a module's `path` is relative to. The working directory, if not given. */
  directory?: string;
}

export class Trial {
  private readonly passed: string[] = [];
  private readonly failures: string[] = [];
  private readonly log = createLogger('silent', () => new Redactor([]), { write: () => undefined });

  private constructor(readonly vendor: FaultyVendor) {}

  /** Resolves to the names of the checks, or rejects with all that failed. */
  static async run(checks: (trial: Trial) => Promise<void>): Promise<string[]> {
    await loadHttpClient();
    const trial = new Trial(await new FaultyVendor().start());
    await checks(trial).finally(() => trial.vendor.stop());
    if (trial.failures.length === 0) return trial.passed;
    throw new AssertionError({ message: ['the adapter does not conform:', ...trial.failures].join('\n- ') });
  }

  configOf(group: 'suppliers' | 'platforms', subject: Subject): Config {
    const entry = subject.settings(this.vendor.url);
    if (!JSON.stringify(entry).includes(this.vendor.url))
      throw new Error('settings must use the URL that it is given, or the checks would call the real vendor');
    return parseConfig(
      stringify({ [group]: { adapter: entry } }),
      subject.directory ?? process.cwd(),
      process.env,
    );
  }

  /** `findProblem` resolves to what is wrong, if anything. */
  async check(name: string, findProblem: () => Promise<string | undefined>): Promise<void> {
    const problem = await findProblem().catch(messageOf);
    if (problem === undefined) this.passed.push(name);
    else this.failures.push(`${name}: ${problem}`);
  }

  /** What is thrown counts as unknown, as on a worker. Rejects if the call outlasts its deadline. */
  call<Answer>(
    make: (call: CallContext) => Promise<Answer>,
    leftMs = CALL_MS,
  ): Promise<Answer | { status: 'unknown'; message: string }> {
    const making = (async () => make(this.context(leftMs)))().catch((error: unknown) => ({
      status: 'unknown' as const,
      message: messageOf(error),
    }));
    return within(systemClock, leftMs + GRACE_MS, making, () => {
      throw new Error('it went on past its deadline; use send, or pass call.signal on');
    });
  }

  /** Stands in for the way to a worker, which only JSON can take. */
  askerOf(adapter: object): AskWorker {
    const copy = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null));
    const methods = adapter as Record<string, (...args: unknown[]) => unknown>;
    return async (method, ...args) => copy(await methods[method]?.(...args.map(copy), this.context(CALL_MS)));
  }

  /** Nothing more may be tried with an adapter that calls somebody else. */
  assertReachedVendor(): void {
    if (this.vendor.requests.length === 0)
      throw new Error('the adapter sent nothing to the URL that settings was given');
  }

  private context(leftMs: number): CallContext {
    const attempt = {
      endsAt: systemClock.monotonic() + leftMs,
      retryCount: 0,
      options: { accessToken: 'sample-token' },
    };
    return createCallContext(
      attempt,
      { log: this.log, clock: systemClock },
      { traceId: traceIdFrom(undefined) },
    );
  }
}
