import type { Generated } from 'kysely';
import type { Ending } from '../../../domain/messages/message.js';
import type { OrderStatus } from '../../../domain/orders/status.js';
import type { Queue } from '../../../engine/records/queue.js';
import type { Slice } from './activity-columns.js';
import type { BookTables } from './book-tables.js';

export interface OrderRow {
  id: string;
  platform: string;
  out_order_id: string;
  product: string;
  account: string;
  quantity: number;
  price_fen: number | null;
  received_at: number;
  trace_id: string;
  /** JSON: what was ordered and on which terms. Never changes. */
  terms: string;
  status: OrderStatus;
  supplier: string | null;
  /** Set only while a request is open. */
  supplier_identity: string | null;
  /** These two are of our request that is open, or that charged it. */
  request_id: string | null;
  request_sent_at: number | null;
  cost_fen: number | null;
  callback_failed: number;
  retry_count: number;
  updated_at: number;
  /** JSON: the latest request and the budgets. */
  progress: string;
  epoch: number;
}

/** One for each message that was sent, kept for good so that a repeat is known. Only pruning changes it. */
export interface SendingRow {
  id: string;
  message_id: string;
  sender: string;
  digest: string;
  /** JSON, as are the next two. */
  recipients: string;
  terms: string;
  payload: string;
}

/** One for each app that has yet to confirm. */
export interface MessageRow {
  id: string;
  sending_id: string;
  message_id: string;
  sender: string;
  app: string;
  topic: string;
  instance: string | null;
  is_call: number;
  /** JSON. */
  progress: string;
  updated_at: number;
}

export interface MessageLogRow extends MessageRow {
  ending: Ending;
  /** JSON. */
  result: string | null;
}

export interface RecordRow {
  id: string;
  kind: string;
  destination: string;
  /** Its queue. */
  lane: Queue;
  due_at: number | null;
  expires_at: number | null;
  retry_count: number;
  follows_setback: number;
  token: string | null;
  woken: number;
  /** JSON, with its keys in order. */
  parked_reason: string | null;
  version: number;
}

export interface HistoryRow {
  /** Orders the events of one millisecond. Never shown as an id. */
  position: Generated<number>;
  subject_id: string;
  at: number;
  event: string;
  /** JSON. */
  details: string;
}

/** One for each spell of work of one process. Times are steady. */
export interface CommitCountRow {
  id: string;
  process: string;
  is_node: number;
  /** In which it joined. */
  epoch: number;
  /** Once 0, the row never changes again. */
  at_work: number;
  commits: number;
  /** How many its witness held when the last of them began. */
  witnessed: number;
  seen_at: number;
  /** What the process cannot vouch for. */
  doubt_before: number;
  doubt_since: number;
  /** JSON: the ids of the rows whose witnesses it has found in order. */
  attests: string;
}

/** The only row of its table. */
export interface DatabaseRow {
  id: string;
  epoch: number;
  recovered_at: number;
  /** JSON: who recovered it last, and why. */
  recovery: string | null;
  doubt_before: number;
  doubt_since: number;
  /** JSON. */
  stop: string | null;
  /** Steady time less the wall clock. */
  clock_offset: number;
  /** The steady time of the latest heartbeat of any node. */
  worked_at: number;
  /** JSON. */
  absences: string;
}

/** What became of the requests that one process saw end on one route in one hour. */
export interface RouteRow {
  at: number;
  process: string;
  supplier: string;
  /** Empty for accounts that have none. */
  carrier: string;
  product: string;
  ended: number;
  charged: number;
  /** This and the margin are sums over the charged. */
  duration_ms: number;
  margin_fen: number;
  with_margin: number;
  /** JSON: what the process had learnt of the route when it last wrote the row. */
  score: string;
}

/** One for each card that was ever held. None is deleted, so that a code is known if it comes again. */
export interface CardRow {
  id: string;
  /** One that is `taken` belongs to a request, whether it came from stock or from a supplier. */
  state: 'stock' | 'taken' | 'removed' | 'damaged';
  /** Empty unless it came as stock. */
  product: string;
  expires_on: string;
  /** In which it was last known to be unsold. */
  epoch: number;
  cost_fen: number | null;
  order_id: string | null;
  request_id: string | null;
  place: number | null;
  /** Empty once the card has been given up as unreadable. */
  key_id: string;
  sealed: string;
  secret_print: string;
  number_print: string;
  version: number;
}

/** The prefix lets budan share a database with tables that are already called `orders`. */
export interface Tables extends BookTables {
  budan_schema: { version: number };
  budan_database: DatabaseRow;
  budan_commit_counts: CommitCountRow;
  budan_orders: OrderRow;
  budan_sendings: SendingRow;
  budan_messages: MessageRow;
  budan_message_log: MessageLogRow;
  budan_retry_records: RecordRow;
  budan_history: HistoryRow;
  budan_processes: { name: string; seen_at: number };
  budan_pauses: {
    destination: string;
    actor: string;
    note: string | null;
    at: number;
    ends_at: number | null;
  };
  /** The ids of the orders that are reversed. They are few, and an index on all orders would slow each one down. */
  budan_reversals: { id: string };
  /** What a platform's orders of one day add up to, without the failed. The row of no platform is the lock on all daily limits. */
  budan_daily_amounts: { platform: string; from_at: number; until_at: number; amount_fen: number };
  budan_routes: RouteRow;
  budan_stored_cards: CardRow;
  budan_breakers: {
    node: string;
    destination: string;
    is_open: number;
    cause: string;
    tripped_at: number;
    reported_at: number;
  };
  budan_job_runs: {
    id: string;
    job: string;
    actor: string;
    parameters: string;
    started_at: number;
    updated_at: number;
    done: number;
    total: number;
    ending: string | null;
  };
  budan_activity: Slice & { process: string };
  budan_alerts: { id: string; told: string; leased_until: number };
  /** `chains` is JSON, and holds secrets. */
  budan_tokens: { platform: string; chains: string };
  budan_balances: { supplier: string; balance_fen: number; checked_at: number };
}
