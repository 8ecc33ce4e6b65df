import type { Discrepancy } from '../../../domain/orders/discrepancy.js';
import type { Fetch } from '../../../domain/statements/fetch-plan.js';
import type { StatementLine } from '../../../domain/statements/listing.js';

export interface DiscrepancyRow {
  id: string;
  kind: Discrepancy['kind'];
  order_id: string | null;
  /** It is a difference with this supplier or, if there is none, with the platform. */
  supplier: string | null;
  platform: string | null;
  /** What a statement lists it under: our request's id, or the platform's order number. */
  request_id: string | null;
  /** A statement that showed it. Absent if it came from elsewhere. */
  statement_id: string | null;
  occurred_at: number;
  found_at: number;
  amount_fen: number | null;
  /** All the charges and refunds that statements listed for it, each taken as positive. Null once it has lapsed. */
  turnover_fen: number | null;
  /** JSON. */
  details: string;
  /** JSON: who closed it, when and why. */
  closure: string | null;
}

export interface StatementRow {
  id: string;
  /** One of these two is empty. */
  supplier: string;
  platform: string;
  first_day: string;
  last_day: string;
  /** `replaced` also stands for a withdrawn one whose lines have yet to be taken out. */
  state: 'staged' | 'current' | 'replaced' | 'withdrawn';
  line_count: number;
  digest: string;
  held_count: number;
  /** JSON, as are the next two. Format 1 kept neither this nor the totals. */
  origin: string | null;
  totals: string | null;
  withdrawal: string | null;
  is_pruned: number;
  is_reviewed: number;
}

export interface BookTables {
  budan_discrepancies: DiscrepancyRow;
  budan_statements: StatementRow;
  budan_statement_lines: {
    statement_id: string;
    /** As in a discrepancy. */
    request_id: string;
    line: number;
    meaning: StatementLine['meaning'];
    amount_fen: number | null;
  };
  /** `watch` is JSON. */
  budan_balance_watches: { account: string; version: number; era: string; watch: string };
  /** The latest try at fetching each recent day. */
  budan_statement_fetches: {
    supplier: string;
    day: string;
    tried_at: number;
    state: Fetch['state'];
  };
  /** What statements bill for the orders whose supplier reported no cost, by the order's id. */
  budan_stated_costs: { id: string; cost_fen: number };
}
