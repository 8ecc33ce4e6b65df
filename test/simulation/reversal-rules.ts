import type { OrderResult } from '#src/domain/orders/platform.js';
import type { OrdersCommit, StoredRow } from './database.js';
import { LEASE_MS } from './settings.js';
import type { World } from './world.js';

/** How far steady time may stray from true time. */
const SLACK_MS = 500;

/** The charges that suppliers take back, and what budan may then record, tell and charge. */
export class ReversalRules {
  /** By order number, as are the others. */
  readonly takenBack = new Set<string>();
  readonly #recordedAt = new Map<string, number>();
  readonly #refunds = new Set<string>();
  readonly #told = new Set<string>();
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  review({ before, after }: OrdersCommit) {
    const world = this.#world;
    for (const row of after.values()) {
      const { outOrderId, status, progress, terms } = row;
      const was = before.get(outOrderId);
      if (status === 'CHARGED' && was?.status !== 'CHARGED') this.#takeBackByChance(row);
      if (progress.reversal && !was?.progress.reversal) {
        this.#recordedAt.set(outOrderId, world.timeline.now);
        if (!this.takenBack.has(outOrderId))
          world.wrong(outOrderId, 'was reversed although its charge stands');
      }
      if (progress.reversal?.notice === 'told' && !this.#told.has(outOrderId))
        world.wrong(outOrderId, 'has a reversal that its platform never heard of');

      const replacements = this.#replacementsOf(row);
      if (replacements.length > 1) world.wrong(outOrderId, 'was charged again twice');
      // A restore may take back the record of a refund.
      if (!world.hasHadMishap && progress.reversal?.remedy === 'refunded' && this.#hasGoods(row))
        world.wrong(outOrderId, 'was both refunded and made good');
      if (terms.makesGood !== undefined && !was && !this.takenBack.has(world.originalOf(row).outOrderId))
        world.wrong(outOrderId, 'replaces a charge that stands');
    }
  }

  noteRefund(outOrderId: string) {
    if (this.#refunds.has(outOrderId) && !this.#world.hasHadMishap)
      this.#world.wrong(outOrderId, 'was refunded twice');
    this.#refunds.add(outOrderId);
  }

  /** A callback begins. One that was claimed before the reversal may still do so within its lease. */
  noteCallback({ outOrderId, succeeded, reversedAt }: OrderResult) {
    const world = this.#world;
    if (!world.sales.has(outOrderId)) return world.wrong(outOrderId, 'was called back, but is no sale');
    if (!succeeded || reversedAt !== undefined || world.hasHadMishap) return;
    const knownMs = world.timeline.now - (this.#recordedAt.get(outOrderId) ?? Infinity);
    const replacements = this.#replacementsOf(world.database.orders.get(outOrderId)!);
    if (knownMs > LEASE_MS + SLACK_MS && !replacements.some((row) => world.wasCharged(row.outOrderId)))
      world.wrong(outOrderId, 'was called a success after its reversal');
  }

  noteReversalHeard(outOrderId: string) {
    this.#told.add(outOrderId);
    if (!this.#world.ledger.resultsOf({ platform: 'shop', outOrderId }).includes('succeeded'))
      this.#world.wrong(outOrderId, 'was called reversed before it was called a success');
  }

  /** A person has refunded the buyer, so the platform need not hear a result. */
  wasRefunded(outOrderId: string) {
    return this.#world.database.orders.get(outOrderId)?.progress.reversal?.remedy === 'refunded';
  }

  /** Those whose buyer has neither the goods nor the money. */
  unremedied() {
    const isRemedied = (row: StoredRow): boolean =>
      this.wasRefunded(row.outOrderId) ||
      this.#replacementsOf(row).some(({ status }) => status === 'CHARGED_NOTIFIED');
    return [...this.#world.database.orders.values()]
      .filter((row) => row.progress.reversal && !isRemedied(row))
      .map(({ outOrderId }) => outOrderId);
  }

  /** Only a charge that budan has booked is taken back. To budan, any other would just be a decline. */
  #takeBackByChance({ outOrderId, progress: { request } }: StoredRow) {
    const world = this.#world;
    const { timeline } = world;
    if (!request || !timeline.chance(world.reversalRate)) return;
    timeline.after(timeline.between(0, timeline.pick([100, 3000])), () => {
      if (world.isOver || !world.suppliers.some((supplier) => supplier.takeBack(request.id))) return;
      world.trace(() => `${request.supplier} takes back the charge of ${outOrderId}`);
      this.takenBack.add(outOrderId);
      world.alertOperators();
    });
  }

  /** The buyer has them, or may yet get them, by an order that replaces this one. */
  #hasGoods(row: StoredRow): boolean {
    return this.#replacementsOf(row).some((replacement) =>
      this.takenBack.has(replacement.outOrderId)
        ? this.#hasGoods(replacement)
        : !replacement.status.startsWith('FAILED'),
    );
  }

  #replacementsOf({ id }: StoredRow) {
    return [...this.#world.database.orders.values()].filter(({ terms }) => terms.makesGood === id);
  }
}
