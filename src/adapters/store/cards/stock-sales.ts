// Sells our own cards, inside the commit that settles the orders' sends.
import { sql } from 'kysely';
import { isStockSend, lacking, withReserved } from '../../../domain/cards/stock-lifecycle.js';
import { openRequestOf, type Order } from '../../../domain/orders/order.js';
import { stateOf } from '../../../domain/orders/status.js';
import { trustedEpoch } from '../../../engine/records/database-trust.js';
import type { Change } from '../../../engine/records/record.js';
import type { TransactionTime } from '../../../engine/records/record-store.js';
import { dayOf } from '../../../lib/time/zoned-time.js';
import type { CardKeys } from '../../cards/card-keys.js';
import type { Reservation } from '../records/record-store.js';
import type { Session } from '../sql/session.js';
import type { CardRow } from '../sql/tables.js';
import { toSealed, updateCards } from './card-rows.js';
import { ownedBy } from './order-cards.js';

export interface SaleTerms {
  keys: CardKeys;
  timezone: string;
}

/** One product's unexpired cards. The counts are true as far as this commit could need them. */
interface Shelf {
  locked: CardRow[];
  /** Those that this commit could not have, and the next may. */
  busy: number;
  /** In doubt, or under a key that this process lacks. */
  withheld: number;
}

export class StockSales {
  private terms: (() => SaleTerms) | undefined;

  /** A function, since a reload changes them. */
  sellOn(terms: () => SaleTerms): void {
    this.terms = terms;
  }

  reserve(session: Session, orders: Order[], time: TransactionTime): Promise<Reservation<Order>> | undefined {
    const buyers = orders.filter(isStockSend);
    const terms = buyers.length > 0 ? this.terms?.() : undefined;
    return terms && reserveFor(session, buyers, time, terms);
  }
}

async function reserveFor(
  session: Session,
  buyers: Order[],
  time: TransactionTime,
  terms: SaleTerms,
): Promise<Reservation<Order>> {
  const wanted = new Map<string, number>();
  for (const { product, quantity } of buyers) wanted.set(product, (wanted.get(product) ?? 0) + quantity);
  const shelves = new Map<string, Shelf>();
  for (const [product, count] of wanted)
    shelves.set(product, await lockShelf(session, product, count, time, terms));

  return (order, decide) => {
    const shelf = isStockSend(order) ? shelves.get(order.product) : undefined;
    return shelf ? sell(session, shelf, order, decide) : decide(order);
  };
}

function sell(
  session: Session,
  { locked, busy, withheld }: Shelf,
  order: Order,
  decide: (order: Order) => Change<Order>,
): Change<Order> | 'busy' {
  const missing = order.quantity - locked.length;
  if (missing > 0 && missing <= busy) return 'busy';
  if (missing > 0) return decide(lacking(order, missing <= busy + withheld ? 'withheld' : 'too-few'));

  const cards = locked.slice(0, order.quantity);
  const change = decide(
    withReserved(
      order,
      cards.map(({ id, cost_fen: costFen }) => ({ id, costFen })),
    ),
  );
  if (stateOf(change.subject.status) !== 'succeeded') return change;
  locked.splice(0, cards.length);
  const owner = { orderId: order.id, requestId: openRequestOf(order).id };
  updateCards(
    session,
    cards.map((card, place) => [card, ownedBy(owner, place)]),
  );
  return change;
}

/** Never waits for a card that another transaction holds, since the whole shared commit would wait with it. */
async function lockShelf(
  session: Session,
  product: string,
  wanted: number,
  { now, trust }: TransactionTime,
  { keys, timezone }: SaleTerms,
): Promise<Shelf> {
  const { dialect } = session;
  const unexpired = sql`from budan_stored_cards ${dialect.through('budan_cards_in_stock')}
    where state = 'stock' and product = ${product} and expires_on >= ${dayOf(now, timezone)}`;
  const sellable = sql`${unexpired} and epoch >= ${trustedEpoch(trust)} and key_id in ${dialect.list(['-', ...keys.ids])}`;
  const rows = await session.run(
    sql<CardRow>`select * ${sellable} order by expires_on, id limit ${wanted} ${dialect.lockClause('skip')}`.compile(
      session.sql,
    ),
  );
  const damaged = rows.filter((row) => !keys.open(toSealed(row)));
  updateCards(
    session,
    damaged.map((row) => [row, { state: 'damaged' }]),
  );
  const locked = rows.filter((row) => !damaged.includes(row));
  if (locked.length === wanted) return { locked, busy: 0, withheld: 0 };

  // One statement, so that the two counts are of one moment. Neither takes a lock, or passes over one.
  const [counts] = await session.run(
    sql<{ sellable: number; unexpired: number }>`select
      (select count(*) from (select 1 ${sellable} limit ${wanted}) a) as sellable,
      (select count(*) from (select 1 ${unexpired} limit ${wanted}) b) as unexpired`.compile(session.sql),
  );
  const [free, all] = [Number(counts?.sellable), Number(counts?.unexpired)];
  return { locked, busy: free - locked.length, withheld: all - free };
}
