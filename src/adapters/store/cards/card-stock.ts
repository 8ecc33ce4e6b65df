import { sql } from 'kysely';
import type { StockCounts } from '../../../domain/views/cards.js';
import { trustedEpoch } from '../../../engine/records/database-trust.js';
import type { HistoryEvent } from '../../../engine/records/record.js';
import type { TransactionTime } from '../../../engine/records/record-store.js';
import { chunksOf } from '../../../lib/pages.js';
import { RefusedError } from '../../../lib/reasons/errors.js';
import { dayOf } from '../../../lib/time/zoned-time.js';
import type { NewCard } from '../../cards/card-keys.js';
import { readCounts } from '../guard/commit-counts.js';
import type { DatabaseGuard } from '../guard/guard.js';
import { LONGEST_GAP_MS } from '../guard/membership.js';
import { appendHistory } from '../records/history.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';
import type { CardRow } from '../sql/tables.js';
import { CARDS_PER_TRIP, findHeld, insertCards, NEVER_EXPIRES, toCardRow, updateCards } from './card-rows.js';

/** What people do to the stock is kept in the history, under this id. */
export const STOCK_HISTORY = 'card-stock';

interface StockChange {
  dryRun: boolean;
  eventOf: (total: number) => HistoryEvent;
}

/** The merchant's own cards, as people see and change them. `stock-sales.ts` sells them. */
export class CardStock {
  constructor(
    private readonly database: Database,
    private readonly guard: DatabaseGuard,
  ) {}

  /** All or nothing. Resolves to the positions of those that are, or ever were, held. */
  add(
    cards: NewCard[],
    { product, costFen, ...change }: StockChange & { product: string; costFen?: number },
  ): Promise<number[]> {
    return this.guard.transact(async (session, time) => {
      refuseIfHalted(time);
      const held = await findHeld(session, cards);
      const known = cards.flatMap((card, position) => (held.find(card) ? position : []));
      if (known.length > 0 || change.dryRun) return known;
      const columns = {
        state: 'stock',
        product,
        epoch: time.trust.epoch,
        cost_fen: costFen ?? null,
      } as const;
      for (const chunk of chunksOf(cards, CARDS_PER_TRIP)) {
        insertCards(
          session,
          chunk.map((card) => toCardRow(card, columns)),
        );
        // Ends the trip, which MySQL limits in size.
        await session.execute('select 1');
      }
      record(session, change, cards.length, time);
      return [];
    });
  }

  /** Resolves to the state in which each was found. The rows stay, so that the cards cannot be imported again. */
  remove(cards: NewCard[], change: StockChange): Promise<(CardRow['state'] | undefined)[]> {
    return this.guard.transact(async (session, time) => {
      const held = await findHeld(session, cards);
      const found = cards.map((card) => held.find(card));
      const unsold = [...new Set(found)].flatMap((row) => (row?.state === 'stock' ? row : []));
      if (!change.dryRun) {
        updateCards(
          session,
          unsold.map((row) => [row, { state: 'removed' }]),
        );
        record(session, change, unsold.length, time);
      }
      return found.map((row) => row?.state);
    });
  }

  /** Ends the doubt about unsold cards. Resolves to how many there were. */
  release(product: string | undefined, change: StockChange): Promise<number> {
    return this.guard.transact(async (session, time) => {
      refuseIfHalted(time);
      const epoch = Math.max(trustedEpoch(time.trust), await epochTrustedByAll(session, time));
      const ofProduct = product === undefined ? sql`` : sql`and product = ${product}`;
      const inDoubt = sql<boolean>`state = 'stock' and epoch < ${epoch} ${ofProduct}`;
      const total = await session.count(session.sql.selectFrom('budan_stored_cards').where(inDoubt));
      if (change.dryRun) return total;
      session.defer(
        session.sql.updateTable('budan_stored_cards').set({ epoch: time.trust.epoch }).where(inDoubt),
      );
      record(session, change, total, time);
      return total;
    });
  }

  /** By product. */
  counts(timezone: string): Promise<Map<string, StockCounts>> {
    return this.database.read(async (session) => {
      const time = await this.database.timeIn(session);
      const [today, epoch] = [dayOf(time.now, timezone), await epochTrustedByAll(session, time)];
      const query = sql<Omit<StockCounts, 'nextExpiry'> & { product: string; soonest: string | null }>`
        select product,
          count(case when state = 'stock' and expires_on >= ${today} and epoch >= ${epoch} then 1 end) as available,
          count(case when state = 'stock' and expires_on >= ${today} and epoch < ${epoch} then 1 end) as inDoubt,
          count(case when state = 'stock' and expires_on < ${today} then 1 end) as expired,
          count(case when state = 'damaged' then 1 end) as damaged,
          min(case when state = 'stock' and expires_on >= ${today} then expires_on end) as soonest
        from budan_stored_cards where state in ('stock', 'damaged') group by product`;
      const rows = await session.run(query.compile(session.sql));
      return new Map(
        rows.map(({ product, soonest, ...counts }) => [
          product,
          { ...counts, nextExpiry: soonest === NEVER_EXPIRES ? null : soonest },
        ]),
      );
    }, 'report');
  }
}

/** Each node has a doubt of its own, until the database is vouched for. */
async function epochTrustedByAll(session: Session, { trust, steadyNow }: TransactionTime): Promise<number> {
  const atWork = await readCounts(session, 'at-work');
  const nodes = atWork.filter(({ isNode, seenAt }) => isNode && steadyNow - seenAt < LONGEST_GAP_MS);
  return Math.max(trust.restored.beforeEpoch, ...nodes.map(({ doubt }) => doubt.beforeEpoch));
}

function refuseIfHalted({ trust }: TransactionTime): void {
  if (trust.isHalted) throw new RefusedError({ code: 'work-stopped' });
}

function record(session: Session, { eventOf }: StockChange, total: number, { now }: TransactionTime): void {
  if (total > 0) appendHistory(session, [{ id: STOCK_HISTORY, history: [eventOf(total)] }], now);
}
