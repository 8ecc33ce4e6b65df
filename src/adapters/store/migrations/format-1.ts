import type { SchemaWords } from '../sql/dialect.js';

export const format1 = ({ text, json, positionKey, tableOptions, clustered }: SchemaWords): string[] => [
  `create table budan_orders (
    id ${text(32)} not null primary key,
    platform ${text(64)} not null,
    out_order_id ${text(128)} not null,
    product ${text(128)} not null,
    account ${text(128)} not null,
    quantity integer not null,
    price_fen bigint,
    received_at bigint not null,
    trace_id ${text(32)} not null,
    terms ${json} not null,
    status ${text(32)} not null,
    supplier ${text(64)},
    supplier_identity ${text(32)},
    request_id ${text(32)},
    request_sent_at bigint,
    cost_fen bigint,
    callback_failed smallint not null,
    retry_count integer not null,
    updated_at bigint not null,
    progress ${json} not null
  ) ${tableOptions}`,
  'create unique index budan_orders_by_number on budan_orders (out_order_id, platform)',
  'create index budan_orders_by_account on budan_orders (account)',
  'create index budan_orders_by_arrival on budan_orders (received_at)',
  'create index budan_orders_by_platform on budan_orders (platform, received_at)',
  'create index budan_orders_by_supplier on budan_orders (supplier, status, received_at)',
  'create index budan_orders_by_status on budan_orders (status, received_at)',
  'create index budan_orders_by_request_time on budan_orders (request_sent_at)',

  `create table budan_sendings (
    id ${text(32)} not null primary key,
    message_id ${text(128)} not null,
    sender ${text(64)} not null,
    digest ${text(64)} not null,
    recipients ${json} not null,
    terms ${json} not null,
    payload ${json} not null
  ) ${tableOptions}`,
  'create unique index budan_sendings_by_message on budan_sendings (message_id, sender)',

  ...Object.entries({
    budan_messages: '',
    budan_message_log: `, ending ${text(16)} not null, result ${json}`,
  }).map(
    ([table, moreColumns]) => `create table ${table} (
      id ${text(32)} not null primary key,
      sending_id ${text(32)} not null,
      message_id ${text(128)} not null,
      sender ${text(64)} not null,
      app ${text(64)} not null,
      topic ${text(128)} not null,
      instance ${text(128)},
      is_call smallint not null,
      progress ${json} not null,
      updated_at bigint not null${moreColumns}
    ) ${tableOptions}`,
  ),
  'create index budan_messages_by_message on budan_messages (message_id)',
  'create index budan_message_log_by_message on budan_message_log (message_id)',
  'create index budan_message_log_by_app on budan_message_log (app, id)',
  'create index budan_message_log_by_topic on budan_message_log (topic, id)',
  'create index budan_message_log_by_sort on budan_message_log (ending, is_call, id)',

  `create table budan_retry_records (
    id ${text(32)} not null primary key,
    kind ${text(16)} not null,
    destination ${text(96)} not null,
    lane ${text(270)} not null,
    due_at bigint,
    expires_at bigint,
    retry_count integer not null,
    follows_setback smallint not null,
    token ${text(32)},
    woken smallint not null,
    parked_reason ${text(1000)},
    version integer not null
  ) ${tableOptions}`,
  'create index budan_records_by_due_time on budan_retry_records (kind, destination, lane, due_at)',
  'create index budan_records_by_destination on budan_retry_records (kind, destination, id)',
  'create index budan_records_by_expiry on budan_retry_records (kind, expires_at)',

  `create table budan_history (
    position ${positionKey},
    subject_id ${text(32)} not null,
    at bigint not null,
    event ${text(32)} not null,
    details ${json} not null
  ) ${tableOptions}`,
  'create index budan_history_by_subject on budan_history (subject_id)',

  `create table budan_discrepancies (
    id ${text(32)} not null primary key,
    kind ${text(32)} not null,
    order_id ${text(32)},
    supplier ${text(64)},
    request_id ${text(128)},
    statement_id ${text(32)},
    found_at bigint not null,
    details ${json} not null,
    closure ${json}
  ) ${tableOptions}`,

  'create index budan_discrepancies_by_order on budan_discrepancies (order_id)',
  'create index budan_discrepancies_by_request on budan_discrepancies (request_id)',
  'create index budan_discrepancies_by_time on budan_discrepancies (found_at, id)',

  `create table budan_statements (
    id ${text(32)} not null primary key,
    supplier ${text(64)} not null,
    first_day ${text(10)} not null,
    last_day ${text(10)} not null,
    state ${text(16)} not null,
    line_count integer not null,
    digest ${text(64)} not null,
    held_count integer not null
  ) ${tableOptions}`,

  `create table budan_statement_lines (
    statement_id ${text(32)} not null,
    request_id ${text(128)} not null,
    line integer not null,
    meaning ${text(16)} not null,
    amount_fen bigint,
    primary key (statement_id, request_id, line)
  ) ${tableOptions} ${clustered}`,
  'create index budan_lines_by_request on budan_statement_lines (request_id)',

  `create table budan_processes (
    name ${text(300)} not null primary key,
    seen_at bigint not null
  ) ${tableOptions}`,

  `create table budan_pauses (
    destination ${text(96)} not null primary key,
    actor ${text(400)} not null,
    note ${text(500)},
    at bigint not null
  ) ${tableOptions}`,

  `create table budan_breakers (
    node ${text(300)} not null,
    destination ${text(96)} not null,
    is_open smallint not null,
    cause ${text(1000)} not null,
    tripped_at bigint not null,
    reported_at bigint not null,
    primary key (node, destination)
  ) ${tableOptions}`,

  `create table budan_balances (
    supplier ${text(64)} not null primary key,
    balance_fen bigint not null,
    checked_at bigint not null
  ) ${tableOptions}`,

  `create table budan_job_runs (
    id ${text(32)} not null primary key,
    job ${text(64)} not null,
    actor ${text(400)} not null,
    parameters ${json} not null,
    started_at bigint not null,
    updated_at bigint not null,
    done bigint not null,
    total bigint not null,
    ending ${json}
  ) ${tableOptions}`,

  `create table budan_activity (
    at bigint not null,
    process ${text(36)} not null,
    received integer not null,
    succeeded integer not null,
    failed integer not null,
    ${[2, 5, 10, 25, 50, 100, 250, 500, 1000].map((ms) => `acks_${ms} integer not null`).join()},
    primary key (at, process)
  ) ${tableOptions}`,

  `create table budan_alerts (
    id ${text(32)} not null primary key,
    told ${json} not null,
    leased_until bigint not null
  ) ${tableOptions}`,
];
