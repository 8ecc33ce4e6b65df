import { CardKeys, type NewCard } from '../../adapters/cards/card-keys.js';
import type { Config } from '../../adapters/settings/schema.js';
import { MissingKeyError } from '../../adapters/store/cards/card-rows.js';
import type { Store } from '../../adapters/store/store.js';
import type { Card } from '../../domain/orders/card.js';
import type { Order } from '../../domain/orders/order.js';
import { stateOf } from '../../domain/orders/status.js';
import type { SupplierAnswer } from '../../domain/orders/supplier.js';
import type { SupplierTask } from '../../domain/orders/task.js';
import { DatabaseUnavailableError } from '../../engine/records/database-errors.js';
import type { Interruption } from '../../engine/records/lifecycle.js';
import type { Runtime } from '../../engine/runner.js';
import { messageOf } from '../../lib/errors.js';
import { newId } from '../../lib/ids.js';
import { sleep } from '../../lib/time/clock.js';
import type { Setup } from '../operations/context.js';

const STORE_AGAIN_MS = 250;

type Answer = SupplierAnswer | Interruption;

/** Takes cards out of suppliers' answers, and gives them back to be delivered. In between they are encrypted. */
export class CardVault {
  private derived: { config: Config; keys: CardKeys } | undefined;
  private isClosed = false;

  constructor(
    private readonly setup: () => Setup,
    private readonly store: Store,
    private readonly runtime: Runtime,
  ) {
    store.stockSales.sellOn(() => ({ keys: this.keys, timezone: setup().config.timezone }));
  }

  get keys(): CardKeys {
    const { config } = this.setup();
    if (this.derived?.config !== config) this.derived = { config, keys: new CardKeys(config.cardKey) };
    return this.derived.keys;
  }

  seal(card: Card): NewCard {
    return this.keys.seal(newId(this.runtime.clock.now(), this.runtime.random), card);
  }

  /** Of an order for cards that has succeeded. Rejects if they cannot be read, so that no success goes out without them. */
  async ofOrder({ terms, status, progress, quantity }: Order): Promise<Card[] | undefined> {
    if (!terms.deliversCards || stateOf(status) !== 'succeeded') return undefined;
    return this.ofRequest(progress.request?.id ?? '', quantity);
  }

  async ofRequest(requestId: string, quantity: number): Promise<Card[]> {
    const stored = await this.store.orderCards.ofRequest(requestId, quantity);
    const cards = stored.flatMap((card) => this.keys.open(card) ?? []);
    if (cards.length === quantity) return cards;
    throw new Error(
      stored.length < quantity
        ? `only ${stored.length} of the order's ${quantity} cards are stored`
        : "cardKey does not open the order's cards",
    );
  }

  /** Every answer of a supplier passes through here. What comes out holds no card, and never rejects. */
  withoutCards(task: SupplierTask, answer: Answer): Answer | Promise<Answer> {
    if (answer.status !== 'charged' || !(answer.cards?.length || task.request.wantsCards)) return answer;
    const isStock = this.setup().rules.suppliers.get(task.supplier)?.isStock;
    return isStock ? answer : this.takeCards(task, answer);
  }

  /** Answers that still wait for the database are given up. Their requests are queried again. */
  close(): void {
    this.isClosed = true;
  }

  private async takeCards(task: SupplierTask, { cards = [], ...rest }: SupplierAnswer): Promise<Answer> {
    const { orderId, supplier, request } = task;
    const answer = { ...rest, ...(request.wantsCards ? { cardCount: undefined } : { hasCards: true }) };
    try {
      const { cardCount, heldElsewhere } = await this.append(task, cards);
      const remarks = [];
      if (request.wantsCards && cardCount !== request.quantity)
        remarks.push(`it has given ${cardCount} of ${request.quantity} cards`);
      if (heldElsewhere > 0) {
        const cause = `${heldElsewhere} of its cards are held already, in stock or for another request, and do not count`;
        this.runtime.log.error({ orderId, supplier, cause }, 'a supplier gave out cards again');
        remarks.push(cause);
      }
      return {
        ...answer,
        cardCount,
        message: [...remarks, answer.message].filter(Boolean).join('; ') || undefined,
      };
    } catch (error) {
      this.runtime.log.error({ orderId, supplier, cause: messageOf(error) }, 'cards are not stored');
      return { ...answer, message: `its cards are not stored: ${messageOf(error)}` };
    }
  }

  /** A supplier may give its cards only once, so they are held for as long as the database is away, or a key is missing. */
  private async append(
    { orderId, request: { requestId } }: SupplierTask,
    cards: Card[],
  ): Promise<{ cardCount: number; heldElsewhere: number }> {
    for (let tries = 0; ; tries++) {
      try {
        const sealed = cards.map((card) => this.seal(card));
        return await this.store.orderCards.append({ orderId, requestId }, sealed);
      } catch (error) {
        const isPassing = error instanceof DatabaseUnavailableError || error instanceof MissingKeyError;
        if (this.isClosed || !isPassing) throw error;
        if (tries === 0) this.runtime.log.warn({ orderId, cause: error.message }, 'cards wait to be stored');
        await sleep(this.runtime.clock, STORE_AGAIN_MS);
      }
    }
  }
}
