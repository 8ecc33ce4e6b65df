import { sql, type RawBuilder } from 'kysely';
import { pagesOf } from '../../../lib/pages.js';
import type { Database } from '../sql/database.js';
import type { Tables } from '../sql/tables.js';

/** These say which database it is and which processes use it, and mean nothing in another. */
type Kept = Exclude<
  keyof Tables,
  'budan_schema' | 'budan_breakers' | 'budan_processes' | 'budan_commit_counts' | 'budan_database'
>;
type AnyRow = Record<string, unknown>;

/** Each table's key, and how many of its largest rows fit one trip to MySQL. */
const TABLES: { [Table in Kept]: { key: (keyof Tables[Table] & string)[]; pageSize: number } } = {
  budan_orders: { key: ['id'], pageSize: 1000 },
  budan_sendings: { key: ['id'], pageSize: 50 },
  budan_messages: { key: ['id'], pageSize: 1000 },
  budan_message_log: { key: ['id'], pageSize: 100 },
  budan_retry_records: { key: ['id'], pageSize: 1000 },
  budan_history: { key: ['position'], pageSize: 2000 },
  budan_discrepancies: { key: ['id'], pageSize: 1000 },
  budan_statements: { key: ['id'], pageSize: 1000 },
  budan_statement_lines: { key: ['statement_id', 'request_id', 'line'], pageSize: 2000 },
  budan_stated_costs: { key: ['id'], pageSize: 2000 },
  budan_balances: { key: ['supplier'], pageSize: 1000 },
  budan_balance_watches: { key: ['account'], pageSize: 1000 },
  budan_statement_fetches: { key: ['supplier', 'day'], pageSize: 1000 },
  budan_job_runs: { key: ['id'], pageSize: 3 },
  budan_activity: { key: ['at', 'process'], pageSize: 2000 },
  budan_alerts: { key: ['id'], pageSize: 1 },
  budan_tokens: { key: ['platform'], pageSize: 20 },
  budan_reversals: { key: ['id'], pageSize: 2000 },
  budan_daily_amounts: { key: ['platform', 'from_at'], pageSize: 2000 },
  budan_routes: { key: ['at', 'process', 'supplier', 'carrier', 'product'], pageSize: 1000 },
  budan_stored_cards: { key: ['id'], pageSize: 500 },
  budan_pauses: { key: ['destination'], pageSize: 1000 },
};
export const TABLE_NAMES = Object.keys(TABLES) as Kept[];
export type TableName = Kept;

/** Rows as they are stored, for moving a whole database. */
export class WholeTables {
  constructor(private readonly database: Database) {}

  /** In order of key, which is the same on every database. */
  pages(table: TableName): AsyncIterable<AnyRow[]> {
    const { key, pageSize } = TABLES[table];
    return pagesOf(pageSize, (last) => {
      const query = sql<AnyRow>`select * from ${sql.table(table)} where ${last ? this.after(last, key) : sql`1 = 1`}
        order by ${sql.join(key.map((name) => sql.ref(name)))} limit ${pageSize}`;
      return this.database.read((session) => session.run(query.compile(session.sql)), 'report');
    });
  }

  count(table: TableName): Promise<number> {
    return this.database.read((session) => session.count(session.sql.selectFrom(table)), 'report');
  }

  add(table: TableName, rows: AnyRow[]): Promise<void> {
    return this.database.write(({ dialect }) => dialect.insert(table, rows as never[]));
  }

  /** SQLite reads a range of an index only for a comparison of rows, and MariaDB only for the same spelt out. */
  private after(row: AnyRow, key: string[]): RawBuilder<unknown> {
    const columns = key.map((name) => sql.ref(name));
    if (this.database.dialect.comparesRows)
      return sql`(${sql.join(columns)}) > (${sql.join(key.map((name) => row[name]))})`;
    const cases = key.map(
      (_, last) =>
        sql`(${sql.join(
          key
            .slice(0, last + 1)
            .map((name, place) => sql`${sql.ref(name)} ${sql.raw(place === last ? '>' : '=')} ${row[name]}`),
          sql` and `,
        )})`,
    );
    return sql`${sql.join(cases, sql` or `)}`;
  }

  /** One consistent copy, while others go on writing. For SQLite only. */
  async copyInto(path: string): Promise<void> {
    await this.database.read((session) => session.execute('vacuum into ?', [path]), 'report');
  }
}
