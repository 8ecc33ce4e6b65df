import { CardLedger, type IssuedCards } from './card-ledger.js';

export type Result = 'succeeded' | 'failed';

export interface Sale {
  platform: string;
  outOrderId: string;
  /** Empty in an order for cards. */
  account: string;
  quantity?: number;
}

export interface Charge {
  supplier: string;
  requestId: string;
  account: string;
}

export interface Audit {
  acknowledged: number;
  succeeded: number;
  failed: number;
  /** Acknowledged, and then neither charged nor reported. */
  lost: string[];
  chargedTwice: string[];
  /** Reported as the opposite of what happened, or as both. */
  falselyReported: string[];
  /** Charged, but the platform has not heard. */
  notNotified: string[];
  /** Given a code that another order was given too. */
  cardsSoldTwice: string[];
  /** Given too few or too many codes, other codes on a repeat, or one that nobody issued or stocked. */
  wrongCards: string[];
  /** The requests whose codes were paid for and reached no platform. */
  cardsUndelivered: string[];
}

/**
 * What the outside world saw, written only by the sandbox's suppliers and platforms.
 * Vendors are not told a platform's order number, so each sale needs an account of its own.
 * An order for cards has none, and is followed by its codes.
 */
export class Ledger {
  readonly charges: Charge[] = [];
  private readonly cards = new CardLedger();
  private readonly sales = new Map<string, Sale>();
  private readonly results = new Map<string, Set<Result>>();
  private readonly unaskedRefunds = new Set<string>();

  get issuedCards(): IssuedCards[] {
    return this.cards.issued;
  }

  recordAcknowledgement(sale: Sale): void {
    this.sales.set(keyOf(sale), sale);
  }

  recordCharge(charge: Charge): void {
    this.charges.push(charge);
  }

  /** Cards that a supplier issued and was paid for. */
  recordCards(cards: IssuedCards): void {
    this.cards.issued.push(cards);
  }

  /** Cards that the merchant put into its own stock. They need not be sold. */
  recordStock(secrets: string[]): void {
    for (const secret of secrets) this.cards.stocked.push(secret);
  }

  recordResult(sale: Omit<Sale, 'account'>, result: Result, secrets?: string[]): void {
    if (secrets) this.cards.recordDelivery(keyOf(sale), secrets);
    this.results.set(keyOf(sale), new Set(this.results.get(keyOf(sale))).add(result));
  }

  /** A platform refunded by its own rules, and not on budan's word. */
  recordUnaskedRefund(sale: Omit<Sale, 'account'>): void {
    this.unaskedRefunds.add(keyOf(sale));
  }

  /** Buyers who have both the goods and their money. That breaks no promise, but budan must tell a person of each. */
  chargedAndRefunded(): string[] {
    const charged = new Set(this.charges.map(({ account }) => account));
    return [...this.sales.values()]
      .filter((sale) => this.unaskedRefunds.has(keyOf(sale)) && charged.has(sale.account))
      .map(({ outOrderId }) => outOrderId);
  }

  resultsOf(sale: Omit<Sale, 'account'>): Result[] {
    return [...(this.results.get(keyOf(sale)) ?? [])];
  }

  cardsOf(sale: Omit<Sale, 'account'>): string[] {
    return this.cards.givenFor(keyOf(sale));
  }

  audit(): Audit {
    const cards = this.cards.audit();
    const chargeCounts = new Map<string, number>();
    for (const { account } of this.charges)
      if (account !== '') chargeCounts.set(account, (chargeCounts.get(account) ?? 0) + 1);
    const sales = [...this.sales.values()].map((sale) => ({
      outOrderId: sale.outOrderId,
      key: keyOf(sale),
      quantity: sale.quantity ?? 1,
      charges: chargeCounts.get(sale.account) ?? Math.sign(this.cardsOf(sale).length),
      results: this.resultsOf(sale),
    }));
    const numbers = new Map([...this.sales.values()].map(({ account, outOrderId }) => [account, outOrderId]));
    const where = (test: (sale: (typeof sales)[number]) => boolean): string[] =>
      sales.filter(test).map(({ outOrderId }) => outOrderId);

    return {
      acknowledged: sales.length,
      succeeded: where(({ results }) => results.includes('succeeded')).length,
      failed: where(({ results }) => results.includes('failed')).length,
      lost: where(({ charges, results }) => charges === 0 && results.length === 0),
      chargedTwice: [...chargeCounts]
        .filter(([, count]) => count > 1)
        .map(([account]) => numbers.get(account) ?? account),
      falselyReported: where(({ charges, results }) =>
        results.includes(charges > 0 ? 'failed' : 'succeeded'),
      ),
      notNotified: where(({ charges, results }) => charges > 0 && results.length === 0),
      cardsSoldTwice: where(({ key }) => cards.isShared(key)),
      wrongCards: where(({ key, quantity }) => cards.isWrong(key, quantity)),
      cardsUndelivered: cards.undelivered,
    };
  }
}

export function isSettled({ lost, notNotified, cardsUndelivered }: Audit): boolean {
  return lost.length === 0 && notNotified.length === 0 && cardsUndelivered.length === 0;
}

export function isClean(audit: Audit): boolean {
  const { chargedTwice, falselyReported, cardsSoldTwice, wrongCards } = audit;
  return isSettled(audit) && [chargedTwice, falselyReported, cardsSoldTwice, wrongCards].flat().length === 0;
}

function keyOf({ platform, outOrderId }: Omit<Sale, 'account'>): string {
  return `${platform} ${outOrderId}`;
}
