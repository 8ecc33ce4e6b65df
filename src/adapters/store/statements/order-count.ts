import type { OrderFilter } from '../../../domain/orders/filter.js';
import { newestOrders } from '../orders/order-listing.js';
import type { Database } from '../sql/database.js';

/** For an export, which must know its size before it starts. */
export class OrderCount {
  constructor(private readonly database: Database) {}

  /** Reads only ids, and stops at the limit, so it is quick however many match. */
  async exceeds(filter: OrderFilter, limit: number): Promise<boolean> {
    const found = await this.database.read((session) => newestOrders(session, filter, limit + 1), 'report');
    return found.length > limit;
  }
}
