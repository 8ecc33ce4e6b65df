import { sql, type SelectQueryBuilder } from 'kysely';
import { OrderStatus, stateOf } from '../../../domain/orders/status.js';
import type { Party } from '../../../domain/statements/statement.js';
import type { SummaryRow } from '../../../domain/views/reports.js';
import type { DaySpan } from '../../../lib/time/zoned-time.js';
import { idRangeOf, isInRange } from '../search/id-range.js';
import { distinctValues } from '../search/indexes.js';
import { tallyInSlices } from '../search/slices.js';
import type { Database } from '../sql/database.js';
import { column, type WithOrders } from './order-conditions.js';
import { ordersThrough, reversedOrders, suppliersOfOrders } from './order-listing.js';

export interface OpenRequests {
  supplier: string;
  identity: string;
  count: number;
}

interface OrderCount extends Party {
  orders: number;
}

type Sales = Omit<SummaryRow, 'period'>;

/** MySQL gives a sum as text, and a sum of nothing is null. */
type Sum = string | number | null;

type StatusSums = Pick<Sales, 'platform' | 'supplier' | 'product'> &
  Record<'price' | 'cost' | 'margin', Sum> &
  Record<'orders' | 'withPrice' | 'withCost' | 'withMargin', number> & { status: OrderStatus };

/** Counts and sums over orders. */
export class OrderTallies {
  constructor(private readonly database: Database) {}

  /** In parts, which the caller adds up: a platform, supplier and product may come many times. */
  async sales({ from, until }: DaySpan): Promise<Sales[]> {
    const slices = tallyInSlices(
      this.database,
      {
        rows: (session) => ordersThrough(session, 'primary'),
        key: column('id', true),
        ...idRangeOf(from, until),
      },
      sumsByStatus,
    );
    const sales: Sales[] = [];
    for await (const groups of slices) sales.push(...groups.map(toSales));
    const reversed = await this.database.select(
      (_, session) => sumsByStatus(reversedOrders(session).where(isInRange('o.id', idRangeOf(from, until)))),
      'report',
    );
    return [...sales, ...reversed.map(toSales).map(takenBack)];
  }

  /** What statements of that time should list: the open or charged requests that were sent, and the orders that came. */
  byParty({ from, until }: DaySpan): Promise<OrderCount[]> {
    return this.database.read(async (session) => {
      const requests = await session.run(
        ordersThrough(session, 'budan_orders_by_request_time')
          .select(({ fn }) => ['o.supplier', fn.countAll<number>().as('orders')])
          .where((where) => where.between('o.request_sent_at', from, until))
          .groupBy(column('supplier', false)),
      );
      const counts = requests.map(({ supplier, orders }): OrderCount => ({
        side: 'supplier',
        name: supplier ?? '',
        orders,
      }));
      const byPlatform = ordersThrough(session, 'budan_orders_by_platform');
      for (const name of await distinctValues(session, byPlatform, column('platform', true))) {
        const orders = await session.count(
          byPlatform
            .where('o.platform', '=', name)
            .where((where) => where.between('o.received_at', from, until)),
        );
        if (orders > 0) counts.push({ side: 'platform', name, orders });
      }
      return counts;
    }, 'report');
  }

  async openRequests(): Promise<OpenRequests[]> {
    const open: OpenRequests[] = [];
    for (const supplier of await this.database.read(suppliersOfOrders, 'report')) {
      const slices = tallyInSlices(
        this.database,
        {
          rows: (session) =>
            ordersThrough(session, 'budan_orders_by_supplier')
              .where('o.supplier', '=', supplier)
              .where('o.status', '=', OrderStatus.CHARGING),
          key: column('received_at', true),
        },
        (slice) =>
          slice
            .select(({ fn }) => ['o.supplier_identity as identity', fn.countAll<number>().as('count')])
            .groupBy('o.supplier_identity'),
      );
      const counts = new Map<string, number>();
      for await (const groups of slices)
        for (const { identity, count } of groups)
          if (identity !== null) counts.set(identity, count + (counts.get(identity) ?? 0));
      for (const [identity, count] of counts) open.push({ supplier, identity, count });
    }
    return open;
  }
}

function sumsByStatus(
  orders: SelectQueryBuilder<WithOrders, 'o', object>,
): SelectQueryBuilder<WithOrders, 'o', StatusSums> {
  // `coalesce` looks no further if the supplier reported a cost.
  const cost = sql`coalesce(o.cost_fen, (select s.cost_fen from budan_stated_costs as s where s.id = o.id))`;
  const margin = sql`o.price_fen - ${cost}`;
  return orders
    .select(({ fn }) => [
      'o.platform',
      'o.supplier',
      'o.product',
      'o.status',
      fn.countAll<number>().as('orders'),
      fn.sum<Sum>('o.price_fen').as('price'),
      fn.sum<Sum>(cost).as('cost'),
      fn.sum<Sum>(margin).as('margin'),
      fn.count<number>('o.price_fen').as('withPrice'),
      fn.count<number>(cost).as('withCost'),
      fn.count<number>(margin).as('withMargin'),
    ])
    .groupBy([column('platform', false), column('supplier', false), 'o.product', 'o.status']);
}

function toSales({ platform, supplier, product, status, orders, ...sums }: StatusSums): Sales {
  const state = stateOf(status);
  const ifCharged = (sum: Sum): number => (state === 'succeeded' ? Number(sum) : 0);
  return {
    ...{ platform, supplier, product, orders },
    succeeded: ifCharged(orders),
    reversed: 0,
    failed: state === 'failed' ? orders : 0,
    unfinished: state === 'processing' ? orders : 0,
    revenueFen: ifCharged(sums.price),
    costFen: ifCharged(sums.cost),
    marginFen: ifCharged(sums.margin),
    withoutMargin: ifCharged(orders - sums.withMargin),
    withoutPrice: ifCharged(orders - sums.withPrice),
    withoutCost: ifCharged(orders - sums.withCost),
  };
}

/** Cancels what these orders added as sales. */
function takenBack(sales: Sales): Sales {
  const { succeeded, revenueFen, costFen, marginFen, withoutMargin, withoutPrice, withoutCost } = sales;
  return {
    ...{ ...sales, orders: 0, succeeded: -succeeded, reversed: succeeded },
    ...{ revenueFen: -revenueFen, costFen: -costFen, marginFen: -marginFen },
    ...{ withoutMargin: -withoutMargin, withoutPrice: -withoutPrice, withoutCost: -withoutCost },
  };
}
