import { sql, type Expression, type SqlBool } from 'kysely';
import type { Order, Terms } from '../../../domain/orders/order.js';
import { OrderStatus } from '../../../domain/orders/status.js';
import type { BookedOrder } from '../../../domain/statements/finding.js';
import type { Party } from '../../../domain/statements/statement.js';
import { pagesOf } from '../../../lib/pages.js';
import type { DaySpan } from '../../../lib/time/zoned-time.js';
import { column } from '../orders/order-conditions.js';
import { ordersThrough, reversedOrders } from '../orders/order-listing.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';
import { hasAny, lineRanges } from './line-ranges.js';
import { overlapping } from './overlapping.js';
import { screen, type Screen, type Screening } from './plain-matches.js';

const PAGE_SIZE = 2000;

interface Side {
  reference: 'o.request_id' | 'o.out_order_id';
  /** Decides in which day's statement it is expected. */
  time: 'o.request_sent_at' | 'o.received_at';
  index: string;
  /** What that index has before the time, and what else makes an order expected. */
  conditions(name: string, isIndexed: boolean): [indexed: Expression<SqlBool>, rest: Expression<SqlBool>];
}

const SIDES: Record<Party['side'], Side> = {
  supplier: {
    ...{ reference: 'o.request_id', time: 'o.request_sent_at', index: 'budan_orders_by_request_time' },
    conditions: (name) => [sql`1 = 1`, sql`${column('supplier', false)} = ${name}`],
  },
  platform: {
    ...{ reference: 'o.out_order_id', time: 'o.received_at', index: 'budan_orders_by_platform' },
    conditions: (name, isIndexed) => [
      sql`${column('platform', isIndexed)} = ${name}`,
      sql`o.status not in (${OrderStatus.FAILED}, ${OrderStatus.FAILED_NOTIFIED})
        and json_extract(o.terms, '$.makesGood') is null and json_extract(o.terms, '$.isUndated') is null`,
    ],
  },
};

/** Our side of a reconciliation: what the books say of the requests and orders that statements list, or lack. */
export class BookedOrders {
  constructor(private readonly database: Database) {}

  /** Goes through a statement's references, and leaves only those that need comparing. */
  screened(statementId: string, scope: Screen): AsyncIterable<Screening> {
    return overlapping(lineRanges(this.database, statementId), (range) =>
      this.database.read((session) => screen(session, range, scope), 'report'),
    );
  }

  /** Numbers are looked for at every platform. */
  by(key: 'id' | 'out_order_id', values: string[]): Promise<BookedOrder[]> {
    return this.database.read(async (session) => {
      const orders: BookedOrder[] = await session.run(
        session.sql
          .selectFrom('budan_orders')
          .select(['id as orderId', 'platform', 'out_order_id as outOrderId', 'status', 'supplier'])
          .select([
            'request_id as requestId',
            'request_sent_at as requestSentAt',
            'received_at as receivedAt',
          ])
          .select(['price_fen as priceFen', 'cost_fen as costFen'])
          .where(key, 'in', session.dialect.list(values)),
      );
      await addReversals(session, orders);
      await addFaceValues(
        session,
        orders.filter(({ priceFen, costFen }) => priceFen === null && costFen === null),
      );
      return orders;
    }, 'report');
  }

  /** The references that are expected of that time, and that none of these statements lists. */
  unlisted(party: Party, span: DaySpan, statementIds: ReadonlySet<string>): AsyncIterable<string[]> {
    const side = SIDES[party.side];
    const [indexed, rest] = side.conditions(party.name, true);
    return overlapping(this.partsOf(span, side, indexed), async ({ from, until }) => {
      const rows = await this.database.select((_, session) => {
        const { dialect } = session;
        const lines = sql`budan_statement_lines as l ${dialect.through('budan_lines_by_request')}
          where l.request_id = ${sql.ref(side.reference)} and +l.statement_id in ${dialect.list(['', ...statementIds])}`;
        return ordersThrough(session, side.index)
          .select(sql<string>`${sql.ref(side.reference)}`.as('reference'))
          .where(indexed)
          .where(side.time, '>=', from)
          .where(side.time, '<=', until)
          .where((where) => where.not(hasAny(lines)))
          .where(rest);
      }, 'report');
      return rows.map(({ reference }) => reference);
    });
  }

  /** The references of the party's reversed orders that came from that time on, and have changed lately. */
  async *reversed(
    party: Party,
    { from, changedSince }: { from: number; changedSince: number },
  ): AsyncIterable<string[]> {
    const side = SIDES[party.side];
    const pages = pagesOf<{ id: string; reference: string | null }>(PAGE_SIZE, (last) =>
      this.database.select(
        (_, session) =>
          reversedOrders(session)
            .select(['o.id', sql<string | null>`${sql.ref(side.reference)}`.as('reference')])
            .where((where) => where.and(side.conditions(party.name, false)))
            .where(column('received_at', false), '>=', from)
            .where('o.updated_at', '>=', changedSince)
            .where('o.id', '>', last?.id ?? '')
            .orderBy('o.id')
            .limit(PAGE_SIZE),
        'report',
      ),
    );
    for await (const rows of pages) yield rows.flatMap(({ reference }) => reference ?? []);
  }

  /** In each lies about a page of the index. */
  private async *partsOf(
    span: DaySpan,
    { time, index }: Side,
    indexed: Expression<SqlBool>,
  ): AsyncIterable<DaySpan> {
    for (let { from } = span; from <= span.until;) {
      const [boundary] = await this.database.select(
        (_, session) =>
          ordersThrough(session, index)
            .select(sql<number>`${sql.ref(time)}`.as('at'))
            .where(indexed)
            .where(time, '>=', from)
            .orderBy(time)
            .limit(1)
            .offset(PAGE_SIZE),
        'report',
      );
      const until = Math.min(boundary?.at ?? span.until, span.until);
      yield { from, until };
      from = until + 1;
    }
  }
}

async function addReversals(session: Session, orders: BookedOrder[]): Promise<void> {
  if (orders.length === 0) return;
  const rows = await session.run(
    session.sql
      .selectFrom('budan_reversals as v')
      .select((row) => [
        'v.id',
        row.selectFrom('budan_orders as o').select('o.progress').whereRef('o.id', '=', 'v.id').as('progress'),
      ])
      .where('v.id', 'in', session.dialect.list(orders.map(({ orderId }) => orderId))),
  );
  const reversals = new Map(
    rows.map(({ id, progress }) => [id, (JSON.parse(progress ?? '{}') as Order['progress']).reversal]),
  );
  for (const order of orders)
    if (reversals.has(order.orderId))
      Object.assign(order, { isReversed: true, remedy: reversals.get(order.orderId)?.remedy });
}

async function addFaceValues(session: Session, orders: BookedOrder[]): Promise<void> {
  if (orders.length === 0) return;
  const byId = new Map(orders.map((order) => [order.orderId, order]));
  const sold = await session.run(
    session.sql
      .selectFrom('budan_orders')
      .select(['id', 'quantity', 'terms'])
      .where('id', 'in', session.dialect.list([...byId.keys()])),
  );
  for (const { id, quantity, terms } of sold) {
    const [order, { faceValueFen }] = [byId.get(id), JSON.parse(terms) as Terms];
    if (order && faceValueFen !== undefined) order.faceValueFen = faceValueFen * quantity;
  }
}
