import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { stat, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { sql, SqliteAdapter, SqliteQueryCompiler } from 'kysely';
import { errorCode } from '../../../lib/errors.js';
import type { Clock } from '../../../lib/time/clock.js';
import { valuesOf, type Dialect, type Purpose, type SchemaWords } from '../sql/dialect.js';
import { queryBuilder } from '../sql/query-builder.js';
import { SharedConnection } from './shared-connection.js';

/** Room to record the answers to the calls in flight. */
const LEAST_FREE_BYTES = 1024 * 1024;

const WRITES_PER_CHECKPOINT = 100;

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
  commitsAtOnce: 2,
  comparesRows: true,
  // The write lock is taken at the start, so rows need none of their own.
  beginStatement: 'begin immediate',
  snapshotStatements: ['begin'],
  schemaTableQuery: "select name from sqlite_master where name = 'budan_schema'",
  serverName: "'0'",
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
  hasWord(text, word) {
    const rest = `${word.replace(/[*?[]/g, '[$&]')}[^0-9A-Za-z_-]*`;
    const padded = sql`(' ' || ${text} || ' ')`;
    return sql`(${padded} glob ${`*[^0-9A-Za-z_-]${rest}`} or ${padded} glob ${`*\\[nrt]${rest}`})`;
  },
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
  update(table, columns, rows) {
    const text = `update ${table} set ${columns.map((name) => `${name} = ?`).join()} where id = ?`;
    return columns.includes('version')
      ? {
          sql: `${text} and version = ? - 1`,
          parameterSets: valuesOf(rows, [...columns, 'id', 'version']),
          changes: rows.length,
        }
      : { sql: text, parameterSets: valuesOf(rows, [...columns, 'id']) };
  },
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
  let writes = 0;
  let checkpointing: Promise<void> | undefined;

  return {
    ...SQLITE_LANGUAGE,
    connect(purpose) {
      if (purpose === 'write' && ++writes % WRITES_PER_CHECKPOINT === 0)
        checkpointing ??= checkpoint(connections).finally(() => (checkpointing = undefined));
      return connections[purpose].acquire();
    },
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

/**
 * Copies the log into the database on another thread, since the writer would keep every order waiting meanwhile. The writer
 * then copies the little that has been added, after which the log starts over.
 */
async function checkpoint({ report, write }: Record<Purpose, SharedConnection>): Promise<void> {
  try {
    for (const shared of [report, write]) {
      const connection = await shared.acquire();
      await connection.run([{ sql: 'pragma wal_checkpoint(passive)' }]).finally(() => connection.release());
    }
  } catch {
    // SQLite still makes one by itself when the log is long, and the commits report what is wrong.
  }
}
