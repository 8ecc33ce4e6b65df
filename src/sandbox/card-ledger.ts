export interface IssuedCards {
  supplier: string;
  requestId: string;
  secrets: string[];
}

/** Where each card code came from, and which orders it was given for. A code stands for its card. */
export class CardLedger {
  readonly issued: IssuedCards[] = [];
  readonly stocked: string[] = [];
  /** By sale: the codes of each answer and callback that had any. */
  private readonly deliveries = new Map<string, string[][]>();

  recordDelivery(sale: string, secrets: string[]): void {
    this.deliveries.set(sale, [...(this.deliveries.get(sale) ?? []), secrets]);
  }

  /** Every code that was ever given for the sale. */
  givenFor(sale: string): string[] {
    return [...new Set(this.deliveries.get(sale)?.flat())];
  }

  audit(): {
    isShared(sale: string): boolean;
    isWrong(sale: string, quantity: number): boolean;
    undelivered: string[];
  } {
    const holders = new Map<string, number>();
    for (const sale of this.deliveries.keys())
      for (const secret of this.givenFor(sale)) holders.set(secret, (holders.get(secret) ?? 0) + 1);
    const known = new Set([...this.stocked, ...this.issued.flatMap(({ secrets }) => secrets)]);
    return {
      isShared: (sale) => this.givenFor(sale).some((secret) => holders.get(secret) !== 1),
      isWrong: (sale, quantity) => {
        const given = this.givenFor(sale);
        const isWhole = (secrets: string[]): boolean =>
          given.length === quantity && secrets.length === quantity && new Set(secrets).size === quantity;
        return (
          !(this.deliveries.get(sale) ?? []).every(isWhole) || given.some((secret) => !known.has(secret))
        );
      },
      undelivered: this.issued
        .filter(({ secrets }) => secrets.some((secret) => !holders.has(secret)))
        .map(({ requestId }) => requestId),
    };
  }
}
