// What the store tells the lifecycle of our own stock, inside the commit that settles a send.
import type { Interruption, Settlement, StepContext } from '../../engine/records/lifecycle.js';
import { doubtAbout } from '../orders/doubt.js';
import { OrderLifecycle } from '../orders/lifecycle.js';
import { openRequestOf, revised, type Order } from '../orders/order.js';
import { OrderStatus } from '../orders/status.js';
import type { OrderOutcome } from '../orders/task.js';

/** With `withheld` there are enough cards, and they wait for a person or for a key. */
type Shortage = 'too-few' | 'withheld';
type StockOrder = Order & { shortage?: Shortage };

const WITHHELD: OrderOutcome = {
  status: 'not-sent',
  message:
    'the order or the cards in stock are in doubt, or the cards are under a cardKey that this node lacks',
};

export function isStockSend({ status, progress: { request } }: Order): boolean {
  return status === OrderStatus.CHARGING && request?.isStock === true && request.step === 'send';
}

/** Its cost is known only if each card's is. */
export function withReserved(order: Order, cards: { id: string; costFen: number | null }[]): Order {
  const costs = cards.flatMap(({ costFen }) => costFen ?? []);
  const costFen = costs.length === cards.length ? costs.reduce((sum, fen) => sum + fen, 0) : undefined;
  return {
    ...revised(order, { request: { ...openRequestOf(order), costFen } }),
    reservedCards: { ids: cards.map(({ id }) => id) },
  };
}

export function lacking(order: Order, shortage: Shortage): StockOrder {
  return { ...order, shortage };
}

export class StockLifecycle extends OrderLifecycle {
  override settle(
    given: StockOrder,
    outcome: OrderOutcome | Interruption,
    context: StepContext,
    isWoken: boolean,
  ): Settlement<Order> {
    if (!isStockSend(given)) return super.settle(given, outcome, context, isWoken);
    const { shortage, ...order } = given;
    const isAsking = outcome.status === 'charged';
    // A claim may outlive a restore, and the database have forgotten that another supplier filled its order meanwhile.
    const isWithheld = shortage === 'withheld' || doubtAbout(order, context.trust) !== undefined;
    // Unlike an empty shelf, this spends no retry.
    const settled = super.settle(order, isAsking && isWithheld ? WITHHELD : outcome, context, isWoken);
    // The store looks at no stock for a claim that has ended, so there is no answer to record.
    return isAsking && !shortage && !order.reservedCards ? { ...settled, history: [] } : settled;
  }
}
