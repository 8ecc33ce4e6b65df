// In a call that may involve cards, a peer's words may hold a code under any name. So none of them leave the worker.
import type { Config } from '../../adapters/settings/schema.js';
import { supplierTypeOf } from '../../adapters/suppliers/supplier-types.js';
import type { SupplierAnswer } from '../../domain/orders/supplier.js';
import type { OrderOutcome, OrderTask } from '../../domain/orders/task.js';
import type { TranscriptEntry } from '../../lib/http/transcript.js';
import { CardMask } from '../../lib/logging/card-mask.js';

export const WITHHELD = '[withheld: it may hold card codes]';
/** How a platform's message begins, as in `retCode 105`. Every code that the platform was given is known, and masked first. */
const ERROR_CODE = /^(?:[A-Za-z_]{1,16} )?-?\d{1,5}(?![^\s:,])/;

/** One for the thread, like the streams that it guards. */
export const cardMask = new CardMask();

export function isForCards(task: OrderTask): boolean {
  return task.step === 'callback' ? task.result.cards !== undefined : task.request.wantsCards === true;
}

export function givesCards({ suppliers }: Config, supplier: string): boolean {
  const settings = suppliers.get(supplier);
  return settings !== undefined && supplierTypeOf(settings).givesCards?.(settings) === true;
}

/** For a call that names no order, and so may be answered with any. */
export function isCardSupplier(config: Config, supplier: string): boolean {
  return (
    givesCards(config, supplier) ||
    [...config.products.values()].some(
      (product) => product.deliversCards && product.offers.some((offer) => offer.supplier === supplier),
    )
  );
}

/** For a request that wants no cards. They were paid for, so they leave the worker if there is a key to store them under. */
export function markingUnwantedCards(outcome: OrderOutcome, { mayKeep }: { mayKeep: boolean }): OrderOutcome {
  const answer = outcome as SupplierAnswer;
  if (answer.cards || answer.hasCards) {
    withoutPeersWords(answer, []);
    Object.assign(answer, { cards: mayKeep ? answer.cards : undefined, hasCards: true });
  }
  answer.summary &&= undefined;
  return outcome;
}

/** For a request that wants cards: those that could not be read are asked for again. */
export function withoutUnreadCards(outcome: OrderOutcome): OrderOutcome {
  (outcome as SupplierAnswer).hasCards &&= undefined;
  return outcome;
}

/** In place of its message, an outcome gets how each request ended, and the adapter's own summary. */
export function withoutPeersWords(
  outcome: OrderOutcome,
  transcript: TranscriptEntry[],
  { isCallback = false } = {},
): OrderOutcome {
  const answer = outcome as SupplierAnswer;
  const { message, summary, cards } = answer;
  cardMask.add(cards);
  if (message) {
    const code = isCallback ? ERROR_CODE.exec(cardMask.hide(message))?.[0] : undefined;
    const known = [...new Set([...transcript.map(endingOf), code, summary])].filter(Boolean).join(', ');
    const isWhole = message === summary || transcript.some((entry) => endingOf(entry) === message);
    answer.message = cardMask.hide(isWhole ? message : `${known} ${WITHHELD}`.trimStart());
  }
  answer.summary &&= undefined;
  return outcome;
}

/** In place of what was thrown: how the last request ended. */
export function withheld(transcript: TranscriptEntry[]): string {
  return [...transcript.slice(-1).map(endingOf), WITHHELD].join(' ');
}

/** A request after the first may quote what an answer gave. */
export function withoutAnswers(transcript: TranscriptEntry[]): TranscriptEntry[] {
  return transcript.map((entry, index) => ({
    ...(index === 0 ? entry : { request: WITHHELD }),
    answer: endingOf(entry) === entry.answer ? entry.answer : `${endingOf(entry)} ${WITHHELD}`,
  }));
}

/** The HTTP client puts a body only after its status. */
function endingOf({ answer }: TranscriptEntry): string {
  return answer.replace(/(HTTP \d{3}).*/s, '$1');
}
