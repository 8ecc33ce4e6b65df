import { proxyFor } from '../../adapters/http-client/proxy.js';
import type { Config } from '../../adapters/settings/schema.js';
import type { CallContext } from '../../engine/pool/call-context.js';
import { callInTime, type WorkerAttempt, type WorkerRuntime } from '../../engine/pool/timed-call.js';
import type { Interruption } from '../../engine/records/lifecycle.js';
import { traceIdFrom } from '../../lib/logging/trace.js';
import type { PartyOutcome, PartyTask } from '../../services/operations/party-calls.js';
import { WITHHELD } from './card-calls.js';

type Methods = Partial<Record<string, (...args: unknown[]) => unknown>>;

/** Calls one method of a supplier or a platform on a worker. */
export function executePartyTask(
  parties: { get(name: string): object },
  { group, name, method, args, isRecorded }: PartyTask,
  attempt: WorkerAttempt,
  runtime: WorkerRuntime & { config: Config },
): Promise<PartyOutcome | Interruption> {
  const settings = runtime.config[group].get(name);
  const mayQuoteCards = method === 'readNotification' && deliversCards(runtime.config, name);
  const make = async (call: CallContext): Promise<PartyOutcome> => {
    const party = parties.get(name) as Methods;
    if (!party[method]) return { status: 'no-such-method', message: `${name} has no ${method} call` };
    const value = await party[method](...args, call);
    if (mayQuoteCards) return { status: 'returned', value: { ...(value as object), signedText: undefined } };
    // Only this thread knows the secrets that a module loaded.
    if (!hasMessage(value)) return { status: 'returned', value };
    return { status: 'returned', value: { ...value, message: runtime.redactor.excerpt(value.message) } };
  };
  return callInTime<PartyOutcome>(
    {
      timeoutMs: settings?.timeout,
      options: {
        proxy: proxyFor(settings, runtime.config),
        accessToken: attempt.accessToken,
        transcript: isRecorded ? [] : undefined,
      },
      bindings: { traceId: traceIdFrom(undefined) },
      make,
      unknown: (message) => ({ status: 'failed', message: mayQuoteCards ? WITHHELD : message }),
    },
    attempt,
    runtime,
  );
}

function deliversCards({ products }: Config, supplier: string): boolean {
  return [...products.values()].some(
    (product) => product.deliversCards && product.offers.some((offer) => offer.supplier === supplier),
  );
}

function hasMessage(value: unknown): value is { message: string } {
  return typeof (value as { message?: unknown } | null | undefined)?.message === 'string';
}
