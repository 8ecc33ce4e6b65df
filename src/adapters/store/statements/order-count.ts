import type { OrderFilter } from '../../../domain/orders/filter.js';
import { listingsOf } from '../orders/order-listing.js';
import type { Database } from '../sql/database.js';

/** For an export, which must know its size before it starts. */
export class OrderCount {
  constructor(private readonly database: Database) {}

  /** Stops counting there, so it is quick however many match. */
  exceeds(filter: OrderFilter, limit: number): Promise<boolean> {
    return this.database.read(async (session) => {
      let count = 0;
      for (const listing of listingsOf(session, filter, undefined)) {
        const found = listing.select('o.id').limit(limit + 1 - count);
        count += await session.count(session.sql.selectFrom(found.as('found')));
      }
      return count > limit;
    }, 'report');
  }
}
