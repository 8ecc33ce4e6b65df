// Chooses the index that a list of orders is read by, so that it stays quick however many there are.
import { sql, type SelectQueryBuilder } from 'kysely';
import type { OrderFilter } from '../../../domain/orders/filter.js';
import { OrderStatus, UNFINISHED_STATUSES } from '../../../domain/orders/status.js';
import { timeOfId } from '../../../lib/ids.js';
import { idRangeOf, isInRange, type IdRange } from '../search/id-range.js';
import { distinctValues, tableThrough } from '../search/indexes.js';
import { parkedRanges } from '../search/parked-records.js';
import {
  narrowest,
  rangeOf,
  readNewest,
  type AccessPath,
  type Found,
  type NewestFirst,
  type Range,
} from '../search/ranges.js';
import { timeBeyond } from '../search/reach.js';
import { given } from '../sql/conditions.js';
import type { Session } from '../sql/session.js';
import { column, matches, type WithOrders } from './order-conditions.js';
import { orderTable } from './order-rows.js';

type Orders = SelectQueryBuilder<WithOrders, 'o', object>;

/** The ids of the newest orders that match. `beforeId` is the last of the page before. */
export async function newestOrders(
  session: Session,
  filter: OrderFilter,
  limit: number,
  beforeId?: string,
): Promise<Found[]> {
  const queries = await new Listing(session, filter, beforeId).queries();
  return readNewest(session, queries, limit);
}

/** How far back `count` orders reach, for a filter that no index serves. */
export async function reachOfOrders(
  session: Session,
  filter: OrderFilter,
  count: number,
  beforeId?: string,
): Promise<number | undefined> {
  const unfinished: readonly OrderStatus[] = UNFINISHED_STATUSES;
  const isUnfinishedOnly = possibleStatuses(filter).every((status) => unfinished.includes(status));
  const isNarrow = namesOrders(filter) || isUnfinishedOnly || filter.isReversed === true;
  if (filter.product === undefined || isNarrow) return undefined;
  const range = idRangeOf(filter.receivedFrom, filter.receivedUntil, beforeId);
  return timeBeyond(
    session,
    ordersThrough(session, 'primary').where(isInRange('o.id', range)),
    'o.id',
    count,
  );
}

/** Each supplier that an order names. */
export function suppliersOfOrders(session: Session): Promise<string[]> {
  return distinctValues(
    session,
    ordersThrough(session, 'budan_orders_by_supplier'),
    column('supplier', true),
  );
}

export function ordersThrough(session: Session, index: string): Orders {
  return session.sql.selectFrom(tableThrough(session, 'budan_orders', 'o', index));
}

export function reversedOrders(session: Session): Orders {
  return ordersThrough(session, 'primary').where(
    'o.id',
    'in',
    session.sql.selectFrom('budan_reversals').select('id'),
  );
}

class Listing {
  constructor(
    private readonly session: Session,
    private readonly filter: OrderFilter,
    private readonly beforeId: string | undefined,
  ) {}

  /** Queries that each give ids newest first, and that together give all that match. */
  async queries(): Promise<NewestFirst[]> {
    if (namesOrders(this.filter))
      return [this.newestMatching(this.session.sql.selectFrom('budan_orders as o'), false)];

    if (this.filter.isReversed) return [this.newestMatching(reversedOrders(this.session), false)];

    const paths = this.paths();
    if (paths.length === 0) return [this.byId()];
    const queries = await narrowest(this.session, paths);
    // A reversal gives an order a retry record again, although its status is final.
    const needsRecord = this.filter.isUnfinished ?? isParkedOnly(this.filter);
    const reopened = reversedOrders(this.session).where(
      column('status', false),
      '=',
      OrderStatus.CHARGED_NOTIFIED,
    );
    return needsRecord ? [...queries, this.newestMatching(reopened, false)] : queries;
  }

  /** The indexes that the filter could be read by. The first is the likeliest to hold little else. */
  private paths(): AccessPath[] {
    const { platform, supplier, statuses, isUnfinished } = this.filter;
    const parked = isParkedOnly(this.filter) ? [() => this.parked()] : [];
    const byPlatform = platform === undefined ? [] : [() => this.byPlatform(platform)];
    const isNarrowed = (supplier ?? statuses ?? isUnfinished) !== undefined;
    const bySupplier = isNarrowed ? [() => this.bySupplierAndStatus()] : [];
    // Nearly every order ends so, and then a platform narrows it more.
    const isMostOrders =
      supplier === undefined && possibleStatuses(this.filter).includes(OrderStatus.CHARGED_NOTIFIED);
    return isMostOrders ? [...byPlatform, ...bySupplier] : [...parked, ...bySupplier, ...byPlatform];
  }

  private byId(): NewestFirst {
    return ordersThrough(this.session, 'primary')
      .select('o.id')
      .where(isInRange('o.id', this.idRange))
      .where((where) => matches(where, this.filter))
      .orderBy('o.id', 'desc');
  }

  private byPlatform(platform: string): Range[] {
    const orders = ordersThrough(this.session, 'budan_orders_by_platform');
    return [this.byArrival(orders.where('o.platform', '=', platform))];
  }

  private async bySupplierAndStatus(): Promise<Range[]> {
    const { session, filter } = this;
    const suppliers =
      filter.supplier === undefined ? [null, ...(await suppliersOfOrders(session))] : [filter.supplier];
    return suppliers.flatMap((supplier) => {
      const orders = ordersThrough(session, 'budan_orders_by_supplier').where(
        'o.supplier',
        supplier === null ? 'is' : '=',
        supplier,
      );
      return possibleStatuses(filter).map((status) => this.byArrival(orders.where('o.status', '=', status)));
    });
  }

  private parked(): Promise<Range[]> {
    const { parkedReasons, ...rest } = this.filter;
    const order = this.session.sql
      .selectFrom('budan_orders as o')
      .select('o.id')
      .where('o.id', '=', sql.ref<string>('r.id'))
      .where((where) => matches(where, { ...rest, isParked: rest.isParked && undefined }));
    return parkedRanges(this.session, orderTable.kind, { ...this.idRange, reasons: parkedReasons }, order);
  }

  /** For an index that goes on with the time of arrival. */
  private byArrival(stretch: Orders): Range {
    const { receivedFrom, receivedUntil } = this.filter;
    const orders = stretch.where((where) =>
      where.and([
        ...given(receivedFrom, (time) => where('o.received_at', '>=', time)),
        ...given(
          this.beforeId === undefined
            ? receivedUntil
            : Math.min(receivedUntil ?? Infinity, timeOfId(this.beforeId)),
          (time) => where('o.received_at', '<=', time),
        ),
      ]),
    );
    return rangeOf(orders, this.newestMatching(orders, true));
  }

  private newestMatching(orders: Orders, isIndexed: boolean): NewestFirst {
    return orders
      .select('o.id')
      .where((where) =>
        where.and([
          matches(where, this.filter),
          ...given(this.beforeId, (id) => where(column('id', false), '<', id)),
        ]),
      )
      .orderBy(column('received_at', isIndexed), 'desc')
      .orderBy('o.id', 'desc');
  }

  private get idRange(): IdRange {
    return idRangeOf(this.filter.receivedFrom, this.filter.receivedUntil, this.beforeId);
  }
}

function namesOrders({ ids, outOrderIds, anyOf, accounts }: OrderFilter): boolean {
  return (ids ?? outOrderIds ?? anyOf ?? accounts) !== undefined;
}

function isParkedOnly({ isParked, parkedReasons }: OrderFilter): boolean {
  return isParked === true || parkedReasons !== undefined;
}

function possibleStatuses(filter: OrderFilter): OrderStatus[] {
  const named = filter.statuses?.flatMap((term) =>
    term === 'CALLBACK_FAILED' ? [OrderStatus.CHARGED, OrderStatus.FAILED] : term,
  );
  const isUnfinished = filter.isUnfinished ?? isParkedOnly(filter);
  return (isUnfinished ? [...UNFINISHED_STATUSES] : Object.values(OrderStatus)).filter(
    (status) => named?.includes(status) ?? true,
  );
}
