import { proxyFor } from '../../adapters/http-client/proxy.js';
import type { Config } from '../../adapters/settings/schema.js';
import { readListAnswer } from '../../adapters/suppliers/list-answer.js';
import { supplierAnswer } from '../../adapters/suppliers/supplier-type.js';
import type { Card } from '../../domain/orders/card.js';
import type { CallContext } from '../../engine/pool/call-context.js';
import {
  callInTime,
  type TimedCall,
  type WorkerAttempt,
  type WorkerRuntime,
} from '../../engine/pool/timed-call.js';
import type { Interruption } from '../../engine/records/lifecycle.js';
import type { TranscriptEntry } from '../../lib/http/transcript.js';
import { traceIdFrom } from '../../lib/logging/trace.js';
import type { PartyOutcome, PartyTask } from '../../services/operations/party-calls.js';
import {
  cardMask,
  isCardSupplier,
  withheld,
  withoutAnswers,
  withoutPeersWords,
  markingUnwantedCards,
} from './card-calls.js';

type Methods = Partial<Record<string, (...args: unknown[]) => unknown>>;

/** A supplier's methods whose answers are about an order. */
const ABOUT_AN_ORDER = ['query', 'readNotification'];

/** Calls one method of a supplier or a platform on a worker. */
export function executePartyTask(
  parties: { get(name: string): object },
  { group, name, method, args, isRecorded }: PartyTask,
  attempt: WorkerAttempt,
  runtime: WorkerRuntime & { config: Config },
): Promise<PartyOutcome | Interruption> {
  const settings = runtime.config[group].get(name);
  // A list has all of the account's orders, and those that were not ours may be for cards too.
  const isList = group === 'suppliers' && method === 'list';
  const mayQuoteCards =
    isList ||
    (group === 'suppliers' && ABOUT_AN_ORDER.includes(method) && isCardSupplier(runtime.config, name));
  // A platform module may print what it is to answer with.
  if (group === 'platforms' && method === 'answer') cardMask.add((args[0] as { cards?: Card[] }).cards);
  const transcript: TranscriptEntry[] = [];
  const make = async (call: CallContext): Promise<PartyOutcome> => {
    const party = parties.get(name) as Methods;
    if (!party[method]) return { status: 'no-such-method', message: `${name} has no ${method} call` };
    const given = await party[method](...args, call);
    if (isList) return listOutcome(given);
    const value = mayQuoteCards ? withoutCodes(method, given, transcript) : given;
    // Only this thread knows the secrets that a module loaded.
    if (!hasMessage(value)) return { status: 'returned', value };
    return { status: 'returned', value: { ...value, message: runtime.redactor.excerpt(value.message) } };
  };
  const timed: TimedCall<PartyOutcome> = {
    timeoutMs: settings?.timeout,
    options: {
      proxy: proxyFor(settings, runtime.config),
      accessToken: attempt.accessToken,
      transcript: isRecorded || mayQuoteCards ? transcript : undefined,
    },
    bindings: { traceId: traceIdFrom(undefined) },
    make,
    unknown: (message) => ({ status: 'failed', message: mayQuoteCards ? withheld(transcript) : message }),
  };
  if (!mayQuoteCards) return callInTime(timed, attempt, runtime);
  const keep = (): TranscriptEntry[] | undefined => (isRecorded ? withoutAnswers(transcript) : undefined);
  return cardMask.during(() => callInTime({ ...timed, keep }, attempt, runtime));
}

/** As a message, a problem has the secrets taken out of it. */
function listOutcome(given: unknown): PartyOutcome {
  const answer = readListAnswer(given);
  return 'problem' in answer
    ? { status: 'failed', message: answer.problem }
    : { status: 'returned', value: answer };
}

function withoutCodes(method: string, value: unknown, transcript: TranscriptEntry[]): unknown {
  if (method === 'readNotification') return { ...(value as object), signedText: undefined };
  const { data: answer } = supplierAnswer.safeParse(value);
  return answer && markingUnwantedCards(withoutPeersWords(answer, transcript), { mayKeep: false });
}

function hasMessage(value: unknown): value is { message: string } {
  return typeof (value as { message?: unknown } | null | undefined)?.message === 'string';
}
