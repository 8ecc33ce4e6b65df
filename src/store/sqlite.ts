import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { stat, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import {
  CompiledQuery,
  DummyDriver,
  Kysely,
  sql,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from 'kysely';
import pLimit from 'p-limit';
import type { Clock } from '../time/clock.js';
import {
  errorCode,
  valuesOf,
  type Connection,
  type Dialect,
  type Purpose,
  type SchemaWords,
} from './dialect.js';
import { SqliteConnection } from './sqlite-connection.js';
import type { SqliteFile } from './sqlite-thread.js';
import type { Tables } from './tables.js';

/** Room to record the answers to the calls in flight. */
const LEAST_FREE_BYTES = 1024 * 1024;

const WORDS: SchemaWords = {
  text: () => 'text',
  json: 'text',
  positionKey: 'integer primary key',
  tableOptions: '',
  clustered: 'without rowid',
};

/** The part of the dialect that needs no file. */
export const SQLITE_LANGUAGE: Omit<Dialect, 'connect' | 'now' | 'unfitness' | 'close'> = {
  sql: new Kysely<Tables>({
    dialect: {
      createAdapter: () => new SqliteAdapter(),
      createDriver: () => new DummyDriver(),
      createIntrospector: (database) => new SqliteIntrospector(database),
      createQueryCompiler: () => new SqliteQueryCompiler(),
    },
  }),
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
      if (present?.ino !== ino)
        return `${path} was removed or replaced while budan had it open; restart budan`;
      const { bavail, bsize } = await statfs(path);
      return bavail * bsize < LEAST_FREE_BYTES ? `the disk that holds ${path} is full` : undefined;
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
