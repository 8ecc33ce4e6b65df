import type { SchemaWords } from '../sql/dialect.js';

/** Every order paid for these. The primary key is in order of arrival, and the index by supplier has the status. */
const SPARE_ORDER_INDEXES = ['budan_orders_by_arrival', 'budan_orders_by_status'];

export const dropSpareIndexes = ({ isMysql }: Pick<SchemaWords, 'isMysql'>): string[] =>
  SPARE_ORDER_INDEXES.map((name) => `drop index ${name}${isMysql ? ' on budan_orders' : ''}`);
