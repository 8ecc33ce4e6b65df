import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { stat, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { CompiledQuery, sql, SqliteAdapter, SqliteQueryCompiler } from 'kysely';
import pLimit from 'p-limit';
import { errorCode } from '../../../lib/errors.js';
import type { Clock } from '../../../lib/time/clock.js';
import { valuesOf, type Connection, type Dialect, type Purpose, type SchemaWords } from '../sql/dialect.js';
import { queryBuilder } from '../sql/query-builder.js';
import { SqliteConnection } from './connection.js';
import type { SqliteFile } from './thread.js';

/** Room to record the answers to the calls in flight. */
const LEAST_FREE_BYTES = 1024 * 1024;

const WORDS: SchemaWords = {
  text: () => 'text',
  json: 'text',
  positionKey: 'integer primary key',
  tableOptions: '',
  clustered: 'without rowid',
  isMysql: false,
};

/** The part of the dialect that needs no file. */
export const SQLITE_LANGUAGE: Omit<Dialect, 'connect' | 'now' | 'unfitness' | 'close'> = {
  sql: queryBuilder(new SqliteAdapter(), new SqliteQueryCompiler()),
  commitsAtOnce: 1,
  comparesRows: true,
  // The write lock is taken at the start, so rows need none of their own.
  beginStatement: 'begin immediate',
  snapshotStatements: ['begin'],
  schemaTableQuery: "select name from sqlite_master where name = 'budan_schema'",
  stateQuery: CompiledQuery.raw('select *, 0 as server from budan_database'),
  checkServer: () => Promise.resolve(),
  classify(error) {
    const code = errorCode(error);
    if (/^SQLITE_(BUSY|LOCKED|STALE_WRITE)/.test(code)) return 'contention';
    return /^SQLITE_(?!CONSTRAINT|ERROR|TOOBIG|MISMATCH|RANGE)/.test(code) ? 'outage' : 'statement';
  },
  isRefusal: (error) => SQLITE_LANGUAGE.classify(error) !== 'outage',
  through: () => sql``,
  lockClause: () => sql``,
  deleteFrom: (table) => sql`delete from ${sql.table(table)}`,
  list: (values) => sql`(select value from json_each(${JSON.stringify(values)}))`,
  insert(table, rows, overwritten) {
    const columns = Object.keys(rows[0] ?? {});
    const onConflict = overwritten
      ? ` on conflict do update set ${overwritten.map((name) => `${name} = excluded.${name}`).join()}`
      : '';
    return {
      sql: `insert into ${table} (${columns.join()}) values (${columns.map(() => '?').join()})${onConflict}`,
      parameterSets: valuesOf(rows, columns),
    };
  },
  update: (table, rows, changed) => ({
    sql: `update ${table} set ${changed.map((name) => `${name} = ?`).join()} where id = ?`,
    parameterSets: valuesOf(rows, [...changed, 'id']),
  }),
  updateRecords: (rows, changed) => ({
    sql: `update budan_retry_records set ${changed.map((name) => `${name} = ?`).join()} where id = ? and version = ? - 1`,
    parameterSets: valuesOf(rows, [...changed, 'id', 'version']),
    changes: rows.length,
  }),
  migrating: (session, migrate) => migrate(WORDS, (statement) => session.execute(statement)),
};

export function sqliteDialect(path: string, clock: Clock): Dialect {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // SQLite would let every user read it. One that exists is never opened here, since closing it drops SQLite's locks.
  if (!existsSync(path)) writeFileSync(path, '', { flag: 'a', mode: 0o600 });
  const { ino } = statSync(path);
  const connections: Record<Purpose, SharedConnection> = {
    write: new SharedConnection({ path, cacheKib: 8000 }),
    // A reader's cache is emptied by each commit, so a large one only takes memory.
    read: new SharedConnection({ path, cacheKib: 1000 }),
    report: new SharedConnection({ path, cacheKib: 1000 }),
  };

  return {
    ...SQLITE_LANGUAGE,
    connect: (purpose) => connections[purpose].acquire(),
    // Not before the transaction has its lock, which may take seconds.
    now: (session) => session.caughtUp().then(() => clock.now()),
    async unfitness() {
      const present = await stat(path).catch(() => undefined);
      // SQLite would go on writing to the file that it has open, which nobody will ever read again.
      if (present?.ino !== ino) return { code: 'file-replaced', path };
      const { bavail, bsize } = await statfs(path);
      return bavail * bsize < LEAST_FREE_BYTES ? { code: 'disk-full', path } : undefined;
    },
    async close() {
      for (const connection of Object.values(connections)) await connection.close();
    },
  };
}

/** Lends one connection to one user at a time. It is opened on first use, and again after a fault. */
class SharedConnection {
  private readonly turns = pLimit(1);
  private current: SqliteConnection | undefined;
  private isClosed = false;

  constructor(private readonly file: SqliteFile) {}

  acquire(): Promise<Connection> {
    return new Promise((lend, reject) => {
      this.turns(() => new Promise<void>((release) => lend(this.loan(release)))).catch(reject);
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.current?.close();
  }

  private loan(release: () => void): Connection {
    if (this.isClosed) throw new Error('it has been closed');
    const connection = (this.current ??= new SqliteConnection(this.file));
    return {
      run: (statements) => connection.run(statements),
      release,
      destroy: () => {
        this.current = undefined;
        void connection.close().then(release);
      },
    };
  }
}
