import {
  isImportedAsDelivered,
  mayHaveUnrecordedSale,
  requestIdForCards,
} from '../../../domain/cards/given-cards.js';
import type { Order } from '../../../domain/orders/order.js';
import { trustedEpoch } from '../../../engine/records/database-trust.js';
import type { NewCard, SealedCard } from '../../cards/card-keys.js';
import type { DatabaseGuard } from '../guard/guard.js';
import { lockOrder } from '../orders/order-rows.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';
import type { CardRow } from '../sql/tables.js';
import { findHeld, insertCards, toCardRow, toSealed, updateCards } from './card-rows.js';

export interface CardOwner {
  orderId: string;
  requestId: string;
}

/**
 * The cards of requests. Each has a place, and an order delivers those with the lowest. A supplier's only ever go
 * behind the rest, so no answer can change what an order has delivered.
 */
export class OrderCards {
  constructor(
    private readonly database: Database,
    private readonly guard: DatabaseGuard,
  ) {}

  /** Stores those that are new. `heldElsewhere` counts those that are not this request's to deliver. */
  append(owner: CardOwner, cards: NewCard[]): Promise<{ cardCount: number; heldElsewhere: number }> {
    return this.guard.transact(async (session, { trust }) => {
      const [places, held] = await Promise.all([placesOf(session, owner), findHeld(session, cards)]);
      const rows: CardRow[] = [];
      let heldElsewhere = 0;
      for (const card of cards) {
        const same = held.find(card);
        if (same && same.request_id !== owner.requestId) heldElsewhere++;
        if (same) continue;
        const row = toCardRow(card, {
          ...ownedBy(owner, Math.max(-1, ...places) + 1 + rows.length),
          epoch: trust.epoch,
        });
        held.add(card.fingerprints[0], row);
        rows.push(row);
      }
      insertCards(session, rows);
      return { cardCount: places.length + rows.length, heldElsewhere };
    });
  }

  /**
   * Puts a person's cards ahead of the rest, while the order is as it was read, and has delivered none. Resolves to
   * the positions in `cards` of those that are held elsewhere, and then stores none.
   */
  prepend(order: Order, cards: NewCard[], { dryRun }: { dryRun: boolean }): Promise<number[] | 'has-result'> {
    const owner = { orderId: order.id, requestId: requestIdForCards(order) };
    return this.guard.transact(async (session, { trust }) => {
      const orders = session.sql.selectFrom('budan_orders').select(['status', 'request_id']);
      if (!dryRun) lockOrder(session, owner.orderId);
      const [[current], places, held] = await Promise.all([
        session.run(orders.where('id', '=', owner.orderId)),
        placesOf(session, owner),
        findHeld(session, cards),
      ]);
      // The row names no request that was not ours.
      const isAsRead =
        current?.status === order.status && (current.request_id ?? owner.requestId) === owner.requestId;
      if (!isAsRead || (isImportedAsDelivered(order) && places.length > 0)) return 'has-result';

      const isWithheld = ({ state, epoch }: CardRow): boolean =>
        state === 'removed' || (state === 'stock' && epoch < trustedEpoch(trust));
      const mayTake = (row: CardRow): boolean =>
        row.order_id === order.id || (isWithheld(row) && mayHaveUnrecordedSale(order, trust));
      const found = cards.map((card) => held.find(card));
      const taken = found.flatMap((row, position) =>
        row && (!mayTake(row) || found.indexOf(row) < position) ? position : [],
      );
      if (taken.length > 0 || dryRun) return taken;

      const first = Math.min(0, ...places) - cards.length;
      for (const [position, card] of cards.entries()) {
        const [row, columns] = [found[position], ownedBy(owner, first + position)];
        if (row) updateCards(session, [[row, columns]]);
        else insertCards(session, [toCardRow(card, { ...columns, epoch: trust.epoch })]);
      }
      return [];
    });
  }

  async ofRequest(requestId: string, quantity: number): Promise<SealedCard[]> {
    const rows = await this.database.select((sql) =>
      sql
        .selectFrom('budan_stored_cards')
        .selectAll()
        .where('request_id', '=', requestId)
        .orderBy('place')
        .limit(quantity),
    );
    return rows.map(toSealed);
  }

  /** Also those that it does not deliver. */
  async ofOrder(orderId: string): Promise<(SealedCard & { requestId: string })[]> {
    const rows = await this.database.select((sql) =>
      sql
        .selectFrom('budan_stored_cards')
        .selectAll()
        .where('order_id', '=', orderId)
        .orderBy('request_id')
        .orderBy('place'),
    );
    return rows.map((row) => ({ ...toSealed(row), requestId: row.request_id ?? '' }));
  }
}

export function ownedBy(
  { orderId, requestId }: CardOwner,
  place: number,
): Pick<CardRow, 'state' | 'order_id' | 'request_id' | 'place'> {
  return { state: 'taken', order_id: orderId, request_id: requestId, place };
}

async function placesOf(session: Session, { requestId }: CardOwner): Promise<number[]> {
  const rows = await session.run(
    session.sql.selectFrom('budan_stored_cards').select('place').where('request_id', '=', requestId),
  );
  return rows.map(({ place }) => place ?? 0);
}
