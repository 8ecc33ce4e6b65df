// An order for cards succeeds only with all of them. The codes are never in the order: the store keeps them, encrypted, under the request's id.
import type { Interruption } from '../../engine/records/lifecycle.js';
import { openRequestOf, type Order } from './order.js';
import type { SupplierAnswer } from './supplier.js';

export function lacksCards({ terms, quantity, progress }: Order): boolean {
  return terms.deliversCards === true && progress.request?.cardCount !== quantity;
}

/** Our own stock is taken only by the commit that settles the send, so no other end of a call can have taken any. */
export function answerOfStock(
  order: Order,
  answer: SupplierAnswer | Interruption,
): SupplierAnswer | Interruption {
  if (openRequestOf(order).step !== 'send') return NOTHING_TAKEN;
  if (answer.status === 'declined') return answer;
  if (answer.status !== 'charged') return { status: 'not-sent', message: answer.message };
  return order.reservedCards
    ? { status: 'charged', cardCount: order.reservedCards.ids.length }
    : OUT_OF_STOCK;
}

const OUT_OF_STOCK: SupplierAnswer = {
  status: 'declined',
  reason: 'try-another',
  message: 'too few cards are in stock',
};
const NOTHING_TAKEN: SupplierAnswer = {
  status: 'declined',
  reason: 'try-another',
  message: 'no cards were taken',
};
