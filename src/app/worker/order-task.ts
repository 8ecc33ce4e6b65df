import { proxyFor } from '../../adapters/http-client/proxy.js';
import { callbackAnswer } from '../../adapters/platforms/platform-type.js';
import type { Config } from '../../adapters/settings/schema.js';
import { supplierAnswer } from '../../adapters/suppliers/supplier-type.js';
import type { FailedOrderStrategy, OrderOutcome, OrderTask } from '../../domain/orders/task.js';
import type { CallContext } from '../../engine/pool/call-context.js';
import {
  callInTime,
  type TimedCall,
  type WorkerAttempt,
  type WorkerRuntime,
} from '../../engine/pool/timed-call.js';
import type { Interruption } from '../../engine/records/lifecycle.js';
import { messageOf } from '../../lib/errors.js';
import type { TranscriptEntry } from '../../lib/http/transcript.js';
import {
  cardMask,
  givesCards,
  isForCards,
  withoutAnswers,
  withoutPeersWords,
  withoutUnreadCards,
  markingUnwantedCards,
} from './card-calls.js';

/** Runs a strategy on a worker. It may be the user's own, so its answer is checked. */
export function executeTask(
  strategy: FailedOrderStrategy,
  task: OrderTask,
  attempt: WorkerAttempt,
  runtime: WorkerRuntime & { config: Config },
): Promise<OrderOutcome | Interruption> {
  const { config, redactor } = runtime;
  const { traceId, orderId, platform, outOrderId } = task;
  const party =
    task.step === 'callback' ? config.platforms.get(platform) : config.suppliers.get(task.supplier);
  const bindings = { traceId, orderId, platform, outOrderId };

  const execute = async (call: CallContext): Promise<OrderOutcome> => {
    const answer = await strategy.execute(task, call);
    const { data: outcome } = (task.step === 'callback' ? callbackAnswer : supplierAnswer).safeParse(answer);
    if (!outcome) return unknown(`not a valid answer: ${JSON.stringify(answer)}`);
    if ('supplierOrderId' in outcome) outcome.supplierOrderId &&= redactor.excerpt(outcome.supplierOrderId);
    return outcome;
  };
  const isRecorded = task.step !== 'callback' && task.isRecorded;
  const options = {
    proxy: proxyFor(party, config),
    accessToken: attempt.accessToken,
    transcript: isRecorded ? [] : undefined,
  };
  const unwanted = { mayKeep: config.cardKey !== undefined };
  const make = async (call: CallContext): Promise<OrderOutcome> =>
    markingUnwantedCards(await execute(call), unwanted);
  const timed: TimedCall<OrderOutcome> = { timeoutMs: party?.timeout, options, bindings, make, unknown };
  const mayQuoteCards = isForCards(task) || (task.step !== 'callback' && givesCards(config, task.supplier));
  if (!mayQuoteCards)
    return callInTime(isRecorded ? { ...timed, keep: unlessCards } : timed, attempt, runtime);

  if (task.step === 'callback') cardMask.add(task.result.cards);
  const transcript: TranscriptEntry[] = [];
  const forCards: TimedCall<OrderOutcome> = {
    ...{ ...timed, options: { ...options, transcript } },
    async make(call) {
      const outcome = await execute(call).catch((error: unknown) => unknown(messageOf(error)));
      const kept = withoutPeersWords(outcome, transcript, { isCallback: task.step === 'callback' });
      return isForCards(task) ? withoutUnreadCards(kept) : markingUnwantedCards(kept, unwanted);
    },
    keep: () => (isRecorded ? withoutAnswers(transcript) : undefined),
  };
  return cardMask.during(() => callInTime(forCards, attempt, runtime));
}

function unlessCards(transcript: TranscriptEntry[], outcome: OrderOutcome): TranscriptEntry[] {
  return 'hasCards' in outcome && outcome.hasCards ? withoutAnswers(transcript) : transcript;
}

function unknown(message: string): OrderOutcome {
  return { status: 'unknown', message };
}
