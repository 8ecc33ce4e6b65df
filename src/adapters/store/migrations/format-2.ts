import { randomUUID } from 'node:crypto';
import type { SchemaWords } from '../sql/dialect.js';
import { extendBooks } from './format-2-books.js';
import { dropSpareIndexes } from './format-2-indexes.js';

export const format2 = (words: SchemaWords): string[] => [...extendCore(words), ...extendBooks(words)];

const extendCore = ({ text, json, tableOptions, isMysql }: SchemaWords): string[] => [
  // A dump is loaded in order of name. This one comes before the orders, so that a running node notices in time.
  `create table if not exists budan_commit_counts (
    id ${text(32)} not null primary key,
    process ${text(300)} not null,
    is_node smallint not null,
    epoch bigint not null,
    at_work smallint not null,
    commits bigint not null,
    witnessed bigint not null,
    seen_at bigint not null,
    doubt_before bigint not null,
    doubt_since bigint not null,
    attests ${json} not null
  ) ${tableOptions}`,

  `create table if not exists budan_database (
    id ${text(32)} not null primary key,
    epoch bigint not null,
    recovered_at bigint not null,
    recovery ${json},
    doubt_before bigint not null,
    doubt_since bigint not null,
    stop ${json},
    clock_offset bigint not null,
    worked_at bigint not null,
    absences ${json} not null
  ) ${tableOptions}`,

  `create table if not exists budan_tokens (
    platform ${text(64)} not null primary key,
    chains ${json} not null
  ) ${tableOptions}`,

  `create table if not exists budan_reversals (id ${text(32)} not null primary key) ${tableOptions}`,

  `create table if not exists budan_daily_amounts (
    platform ${text(64)} not null,
    from_at bigint not null,
    until_at bigint not null,
    amount_fen bigint not null,
    primary key (platform, from_at)
  ) ${tableOptions}`,

  `create table if not exists budan_routes (
    at bigint not null,
    process ${text(32)} not null,
    supplier ${text(64)} not null,
    carrier ${text(16)} not null,
    product ${text(128)} not null,
    ended bigint not null,
    charged bigint not null,
    duration_ms bigint not null,
    margin_fen bigint not null,
    with_margin bigint not null,
    score ${json} not null,
    primary key (at, process, supplier, carrier, product)
  ) ${tableOptions}`,

  // By name it comes after the counts, or a running node could sell from a dump that is being loaded.
  `create table if not exists budan_stored_cards (
    id ${text(32)} not null primary key,
    state ${text(16)} not null,
    product ${text(128)} not null,
    expires_on ${text(10)} not null,
    epoch bigint not null,
    cost_fen bigint,
    order_id ${text(32)},
    request_id ${text(32)},
    place integer,
    key_id ${text(16)} not null,
    sealed ${json} not null,
    secret_print ${text(32)} not null,
    number_print ${text(32)} not null,
    version integer not null
  ) ${tableOptions}`,
  ...[
    ['unique index', 'budan_cards_by_code', 'secret_print, number_print'],
    ['unique index', 'budan_cards_by_request', 'request_id, place'],
    ['index', 'budan_cards_by_order', 'order_id'],
    ['index', 'budan_cards_by_key', 'key_id'],
    ['index', 'budan_cards_in_stock', 'state, product, expires_on, id, epoch'],
  ].map(
    ([sort, name, columns]) =>
      `create ${sort} ${isMysql ? '' : 'if not exists'} ${name} on budan_stored_cards (${columns})`,
  ),

  'alter table budan_pauses add column ends_at bigint',

  // Every write names it, so a running node can claim nothing in a dump of format 1 that is being loaded.
  'alter table budan_orders add column epoch bigint not null default 0',

  // A dump of format 1 that is loaded over a later database leaves these two behind, and they would vouch for it.
  'delete from budan_commit_counts',
  'delete from budan_database',
  `insert into budan_database values ('${randomUUID().replaceAll('-', '')}', 0, 0, null, 0, 0, null, 0, 0, '[]')`,
  // These pauses are the only marks that format 1 put on a backup, and on the two ends of a copy.
  `update budan_database set stop = '{"cause":"backup"}' where exists (
    select 1 from budan_pauses where note = 'this is a backup; see the runbook before you resume'
  )`,
  `update budan_database set stop = '{"cause":"copied"}' where exists (
    select 1 from budan_pauses where note in (
      'this database was copied; resume it only if the copy was never served',
      'this is an unfinished copy; do not resume it'
    )
  )`,
  ...dropSpareIndexes({ isMysql }),
  'drop index budan_records_by_destination' + (isMysql ? ' on budan_retry_records' : ''),
  // JSON may need six characters for each of a note's 500. MySQL's indexes already end in the id.
  ...(isMysql
    ? [
        `alter table budan_retry_records modify parked_reason ${text(3200)}`,
        `alter table budan_pauses modify destination ${text(300)} not null`,
      ]
    : [
        'drop index budan_records_by_due_time',
        'create index budan_records_by_due_time on budan_retry_records (kind, destination, lane, due_at, id)',
      ]),
];
