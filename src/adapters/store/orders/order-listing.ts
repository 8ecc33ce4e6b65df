// Chooses the index that a list of orders is read by, so that it stays quick however many there are.
import type { SelectQueryBuilder } from 'kysely';
import type { OrderFilter } from '../../../domain/orders/filter.js';
import { OrderStatus, UNFINISHED_STATUSES } from '../../../domain/orders/status.js';
import { timeOfId } from '../../../lib/ids.js';
import type { Session } from '../sql/session.js';
import { column, matches, type BroadColumn, type WithOrders } from './order-conditions.js';

type Listing = SelectQueryBuilder<WithOrders, 'o', object>;

/** Queries that each give orders newest first, and that together give all that match. */
export function listingsOf(session: Session, filter: OrderFilter, beforeId: string | undefined): Listing[] {
  const { ids, outOrderIds, anyOf, accounts, supplier, platform, isUnfinished, isParked, parkedReasons } =
    filter;
  const listing = (leadingColumn?: BroadColumn): Listing => {
    // An order's id begins with the time of its arrival.
    const receivedUntil =
      beforeId === undefined
        ? filter.receivedUntil
        : Math.min(filter.receivedUntil ?? Infinity, timeOfId(beforeId));
    const matching = session.sql
      .selectFrom('budan_orders as o')
      .where((where) => matches(where, { ...filter, receivedUntil }, leadingColumn))
      .orderBy(column('received_at', leadingColumn !== undefined), 'desc')
      .orderBy('o.id', 'desc');
    return beforeId === undefined ? matching : matching.where(column('id', false), '<', beforeId);
  };
  if (ids ?? outOrderIds ?? anyOf ?? accounts) return [listing()];

  if (isParked === true || parkedReasons !== undefined) {
    const parkedIds = session.sql
      .selectFrom('budan_retry_records')
      .select('id')
      .where('kind', '=', 'order')
      .where('due_at', 'is', null);
    return [listing().where('o.id', 'in', parkedIds)];
  }
  const byStatus = (leadingColumn: BroadColumn): Listing[] =>
    possibleStatuses(filter).map((status) =>
      listing(leadingColumn).where(column('status', true), '=', status),
    );
  if (supplier !== undefined) return byStatus('supplier');
  // Nearly every order ends so, and then a platform narrows it more.
  const isMostOrders =
    !isUnfinished && (!filter.statuses || filter.statuses.includes(OrderStatus.CHARGED_NOTIFIED));
  if (isMostOrders && platform !== undefined) return [listing('platform')];
  return isMostOrders && !filter.statuses ? [listing('received_at')] : byStatus('received_at');
}

function possibleStatuses({ statuses, isUnfinished }: OrderFilter): OrderStatus[] {
  const named = statuses?.flatMap((term) =>
    term === 'CALLBACK_FAILED' ? [OrderStatus.CHARGED, OrderStatus.FAILED] : term,
  );
  return (isUnfinished ? [...UNFINISHED_STATUSES] : Object.values(OrderStatus)).filter(
    (status) => named?.includes(status) ?? true,
  );
}
