import { sql } from 'kysely';
import type { Terms } from '../../../domain/orders/order.js';
import { findingKey, type BookedOrder, type Difference } from '../../../domain/statements/comparison.js';
import { toDiscrepancy, toDiscrepancyRow } from '../orders/discrepancy-row.js';
import { column } from '../orders/order-conditions.js';
import { appendHistory } from '../records/history.js';
import { deleteByIds } from '../records/record-rows.js';
import type { Database } from '../sql/database.js';
import { discrepancyEvent } from './discrepancy-store.js';
import { hasAny, lineRanges } from './line-ranges.js';
import { overlapping } from './overlapping.js';
import { screen, type Screening } from './plain-matches.js';
import { lockCurrent } from './statement-store.js';

const PAGE_SIZE = 2000;

/** Both ends are inclusive. */
interface Span {
  from: number;
  until: number;
}

interface Scope {
  supplier: string;
  requestIds: string[];
  statementId: string;
  counted: ReadonlySet<string>;
}

/** Our side of a reconciliation: what the books say of requests, and the differences that were found. */
export class StatementFindings {
  constructor(private readonly database: Database) {}

  /** Goes through a statement's requests, and leaves only those that need comparing. */
  screened(supplier: string, statementId: string, counted: ReadonlySet<string>): AsyncIterable<Screening> {
    return overlapping(lineRanges(this.database, statementId), (range) =>
      this.database.read((session) => screen(session, range, supplier, counted), 'report'),
    );
  }

  bookedOrders(orderIds: string[]): Promise<Map<string, BookedOrder>> {
    return this.database.read(async (session) => {
      const orders = await session.run(
        session.sql
          .selectFrom('budan_orders')
          .select(['id as orderId', 'platform', 'out_order_id as outOrderId', 'status', 'supplier'])
          .select([
            'request_id as requestId',
            'request_sent_at as requestSentAt',
            'price_fen as priceFen',
            'cost_fen as costFen',
          ])
          .where('id', 'in', session.dialect.list(orderIds)),
      );
      const booked = new Map<string, BookedOrder>(orders.map((order) => [order.orderId, order]));
      const reversed = await session.run(
        session.sql
          .selectFrom('budan_reversals')
          .select('id')
          .where('id', 'in', session.dialect.list(orderIds)),
      );
      for (const { id } of reversed) Object.assign(booked.get(id) ?? {}, { isReversed: true });
      const unpriced = orders.filter(({ priceFen, costFen }) => priceFen === null && costFen === null);
      if (unpriced.length === 0) return booked;

      const sold = await session.run(
        session.sql
          .selectFrom('budan_orders')
          .select(['id', 'quantity', 'terms'])
          .where('id', 'in', session.dialect.list(unpriced.map(({ orderId }) => orderId))),
      );
      for (const { id, quantity, terms } of sold) {
        const [order, { faceValueFen }] = [booked.get(id), JSON.parse(terms) as Terms];
        if (order && faceValueFen !== undefined) order.faceValueFen = faceValueFen * quantity;
      }
      return booked;
    }, 'report');
  }

  /** Open or charged requests of that time which none of these statements lists. */
  unlistedRequests(supplier: string, span: Span, statementIds: ReadonlySet<string>): AsyncIterable<string[]> {
    return overlapping(this.partsOf(span), async ({ from, until }) => {
      const rows = await this.database.select((builder, { dialect }) => {
        const lines = sql`budan_statement_lines as l ${dialect.through('budan_lines_by_request')}
          where l.request_id = o.request_id and +l.statement_id in ${dialect.list([...statementIds])}`;
        return builder
          .selectFrom('budan_orders as o')
          .select('o.request_id')
          .where('o.request_sent_at', '>=', from)
          .where('o.request_sent_at', '<=', until)
          .where(column('supplier', false), '=', supplier)
          .where((where) => where.not(hasAny(lines)));
      }, 'report');
      return rows.flatMap((row) => row.request_id ?? []);
    });
  }

  /**
   * From now on these are all that statements show for those requests. One that a person has closed stays closed.
   * Resolves to false, with nothing stored, if the statements are no longer those that were `counted`.
   */
  replace(
    { supplier, requestIds, statementId, counted }: Scope,
    differences: Difference[],
  ): Promise<boolean> {
    return this.database.transact(async (session, { now }) => {
      const current = await lockCurrent(session, supplier);
      if (current.length !== counted.size || current.some(({ id }) => !counted.has(id))) return false;

      const stored = await session.run(
        session.sql
          .selectFrom('budan_discrepancies')
          .selectAll()
          .where('request_id', 'in', session.dialect.list(requestIds))
          .where('supplier', '=', supplier)
          .where('statement_id', 'is not', null),
      );
      // One that was stored in format 1 has another id, and keeps it.
      const idsByFinding = new Map(stored.map((row) => [findingKey(toDiscrepancy(row)), row.id]));
      for (const difference of differences)
        difference.id = idsByFinding.get(findingKey(difference)) ?? difference.id;
      const [storedIds, foundIds] = [
        new Set(stored.map(({ id }) => id)),
        new Set(differences.map(({ id }) => id)),
      ];
      deleteByIds(
        session,
        'budan_discrepancies',
        stored.filter(({ id, closure }) => closure === null && !foundIds.has(id)).map(({ id }) => id),
      );
      if (differences.length === 0) return true;

      const rows = differences.map((difference) => ({
        ...toDiscrepancyRow(difference, now),
        statement_id: statementId,
      }));
      session.defer(session.dialect.insert('budan_discrepancies', rows, ['statement_id']));
      appendHistory(
        session,
        differences.filter(({ id }) => !storedIds.has(id)).flatMap(discrepancyEvent),
        now,
      );
      return true;
    });
  }

  /** In each, about a page of requests were sent. */
  private async *partsOf(span: Span): AsyncIterable<Span> {
    for (let { from } = span; from <= span.until;) {
      const [boundary] = await this.database.select(
        (builder) =>
          builder
            .selectFrom('budan_orders')
            .select('request_sent_at')
            .where('request_sent_at', '>=', from)
            .orderBy('request_sent_at')
            .limit(1)
            .offset(PAGE_SIZE),
        'report',
      );
      const until = Math.min(boundary?.request_sent_at ?? span.until, span.until);
      yield { from, until };
      from = until + 1;
    }
  }
}
