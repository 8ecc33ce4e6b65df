import type { SchemaWords } from '../sql/dialect.js';

export const extendBooks = ({ text, json, tableOptions, clustered }: SchemaWords): string[] => [
  ...[
    `platform ${text(64)} not null default ''`,
    `origin ${json}`,
    `totals ${json}`,
    `withdrawal ${json}`,
    'is_pruned smallint not null default 0',
    'is_reviewed smallint not null default 1',
  ].map((column) => `alter table budan_statements add column ${column}`),
  // A review gives their discrepancies amounts, and their orders costs.
  'update budan_statements set is_reviewed = 0',

  ...[
    `platform ${text(64)}`,
    'occurred_at bigint not null default 0',
    'amount_fen bigint',
    'turnover_fen bigint',
  ].map((column) => `alter table budan_discrepancies add column ${column}`),
  `update budan_discrepancies set
    platform = (select o.platform from budan_orders as o where o.id = order_id),
    occurred_at = coalesce(
      (select coalesce(o.request_sent_at, o.received_at) from budan_orders as o where o.id = order_id),
      found_at
    )`,
  `update budan_discrepancies set turnover_fen = (
    select coalesce(sum(abs(l.amount_fen)), 0) from budan_statement_lines as l
    join budan_statements as s on s.id = l.statement_id
    where l.request_id = budan_discrepancies.request_id and s.supplier = budan_discrepancies.supplier
      and s.state = 'current' and l.meaning in ('charged', 'refunded', 'part-refunded')
  ) where statement_id is not null`,

  `create table if not exists budan_balance_watches (
    account ${text(32)} not null primary key,
    version integer not null,
    era ${text(128)} not null,
    watch ${json} not null
  ) ${tableOptions}`,

  `create table if not exists budan_statement_fetches (
    supplier ${text(64)} not null,
    day ${text(10)} not null,
    tried_at bigint not null,
    state ${text(16)} not null,
    primary key (supplier, day)
  ) ${tableOptions}`,

  `create table if not exists budan_stated_costs (
    id ${text(32)} not null primary key,
    cost_fen bigint not null
  ) ${tableOptions} ${clustered}`,
];
