import type { Card } from '#src/domain/orders/card.js';
import type { Sale } from './sales.js';
import type { World } from './world.js';

export const CARD_PRODUCT = 'gift';
export const STOCK = 'shelf';

/** Every card code that exists, where it came from, and which buyer has it. */
export class CardRules {
  /** Orders whose cards are at a supplier that cannot be asked, or were forgotten in a restore. They cannot succeed, and so rightly stay parked. */
  readonly outOfReach = new Set<string>();
  /** By secret. */
  readonly #stock = new Map<string, Card & { id: string }>();
  readonly #issuedFor = new Map<string, string>();
  readonly #deliveredTo = new Map<string, string>();
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  get deliveredCount() {
    return this.#deliveredTo.size;
  }

  /** As the platform's records show them. */
  get soldStock(): Card[] {
    return [...this.#stock.values()].filter(({ secret }) => this.#deliveredTo.has(secret));
  }

  noteImport(card: Card, id: string) {
    this.#stock.set(card.secret, { ...card, id });
  }

  /** A supplier makes the cards of a request. */
  issue(outOrderId: string, quantity: number): Card[] {
    return Array.from({ length: quantity }, () => {
      const secret = `issued-${this.#issuedFor.size}`;
      this.#issuedFor.set(secret, outOrderId);
      return { secret };
    });
  }

  /** The platform learns of a success. For our own stock, that is when the buyer has been charged. */
  noteSuccess({ outOrderId, productCode, quantity }: Sale, cards: Card[] = []) {
    const world = this.#world;
    const secrets = new Set(cards.map(({ secret }) => secret));
    const due = productCode === CARD_PRODUCT ? quantity : 0;
    if (secrets.size !== due || cards.length !== due)
      world.wrong(outOrderId, `succeeded with ${secrets.size} of ${due} cards`);
    if ([...secrets].some((secret) => this.#stock.has(secret) && !this.#deliveredTo.has(secret)))
      world.recordCharge(outOrderId, STOCK, '');

    for (const secret of secrets) {
      const own = this.#stock.get(secret);
      if (!own && this.#issuedFor.get(secret) !== outOrderId)
        world.wrong(outOrderId, 'got a stranger’s card');
      if (own?.expiresAt !== undefined) world.wrong(outOrderId, 'got an expired card');
      const holder = this.#deliveredTo.get(secret) ?? outOrderId;
      if (holder !== outOrderId) world.wrong(outOrderId, `got a card that ${holder} has`);
      this.#deliveredTo.set(secret, holder);
    }
  }

  /** Cards of our own that have left the stock, and that no buyer has. */
  lost() {
    const states = this.#world.database.cardStates;
    return [...this.#stock.values()]
      .filter(({ id, secret }) => (states.get(id) ?? 'stock') !== 'stock' && !this.#deliveredTo.has(secret))
      .map(({ secret }) => secret);
  }
}
