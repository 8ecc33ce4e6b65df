import { DummyDriver, Kysely, MysqlAdapter, MysqlIntrospector, MysqlQueryCompiler, sql } from 'kysely';
import type { Clock } from '../time/clock.js';
import {
  errorCode,
  valuesOf,
  type Dialect,
  type Fault,
  type SchemaWords,
  type Statement,
} from './dialect.js';
import { MysqlPool } from './mysql-pool.js';
import type { Session } from './session.js';
import type { Tables } from './tables.js';

/** A duplicate key means that another node stored the same order first; the next try finds it. */
const CONTENTION = ['ER_LOCK_DEADLOCK', 'ER_DUP_ENTRY'];
const ALREADY_DEFINED = ['ER_TABLE_EXISTS_ERROR', 'ER_DUP_KEYNAME', 'ER_DUP_FIELDNAME'];
/** Bad data, a broken constraint, a trigger's objection. */
const STATEMENT_STATES = /^(2[123]|45)/;
/** From a server that is read-only, going down, or unsure of its commit. */
const OUTAGE_CODES = /READ_ONLY|OPTION_PREVENTS|SHUTDOWN|KILLED|INTERRUPTED|DURING_COMMIT/;
const MIGRATION_LOCK = "concat('budan.', sha1(database()))";
const MIGRATION_LOCK_TRIES = 300;

export function mysqlDialect(url: string, clock: Clock): Dialect {
  const pool = new MysqlPool(url, clock);
  return {
    sql: new Kysely<Tables>({
      dialect: {
        createAdapter: () => new MysqlAdapter(),
        createDriver: () => new DummyDriver(),
        createIntrospector: (database) => new MysqlIntrospector(database),
        createQueryCompiler: () => new MysqlQueryCompiler(),
      },
    }),
    commitsAtOnce: 2,
    comparesRows: false,
    beginStatement: 'begin',
    snapshotStatements: ['set transaction isolation level repeatable read', 'start transaction read only'],
    schemaTableQuery: "show tables like 'budan\\_schema'",
    connect: (purpose) => pool.acquire(purpose),
    now: async (session) => Number(await selectValue(session, 'round(unix_timestamp(now(3)) * 1000)')),
    classify,
    isRefusal: (error) =>
      ['contention', 'statement'].includes(classify(error)) || errorCode(error) === 'ER_LOCK_WAIT_TIMEOUT',
    through: (index) => sql.raw(`force index (${index})`),
    lockClause: (mode) => sql.raw(mode === 'skip' ? 'for update skip locked' : 'for update'),
    deleteFrom: (table) => sql`delete ${sql.table(table)} from ${sql.table(table)} force index (primary)`,
    list: (values) => sql`(${values})`,
    insert,
    // One statement for all rows, and it locks nothing but their primary keys.
    update: insert,
    async migrating(session, migrate) {
      await takeMigrationLock(session);
      try {
        // MySQL commits each definition by itself, so an interrupted migration leaves some behind.
        await migrate(await schemaWords(session), (statement) =>
          session.executeAlone(statement).catch((error: unknown) => {
            if (!ALREADY_DEFINED.includes(errorCode(error))) throw error;
          }),
        );
        await session.executeAlone('commit');
      } finally {
        await selectValue(session, `release_lock(${MIGRATION_LOCK})`);
      }
    },
    close: () => pool.close(),
  };
}

function insert(table: string, rows: object[], overwritten?: string[]): Statement {
  const columns = Object.keys(rows[0] ?? {});
  const onDuplicate = overwritten
    ? ` on duplicate key update ${overwritten.map((name) => `${name} = values(${name})`).join()}`
    : '';
  return {
    sql: `insert into ${table} (${columns.join()}) values ?${onDuplicate}`,
    parameters: [valuesOf(rows, columns)],
  };
}

function classify(error: unknown): Fault {
  if (CONTENTION.includes(errorCode(error))) return 'contention';
  const { sqlState } = error as { sqlState?: string };
  if (sqlState === undefined || STATEMENT_STATES.test(sqlState)) return 'statement';
  const isConnectionLost = /^(08|70|$)/.test(sqlState);
  return isConnectionLost || OUTAGE_CODES.test(errorCode(error)) ? 'outage' : 'obstacle';
}

async function takeMigrationLock(session: Session): Promise<void> {
  for (let tries = 0; tries < MIGRATION_LOCK_TRIES; tries++) {
    if (Number(await selectValue(session, `get_lock(${MIGRATION_LOCK}, 1)`)) === 1) return;
  }
  throw new Error('another process has been migrating the database for five minutes');
}

async function schemaWords(session: Session): Promise<SchemaWords> {
  // utf8mb4_bin ignores trailing spaces, and MySQL and MariaDB name the collation that does not differently.
  const collation = await selectValue(
    session,
    "(select max(collation_name) from information_schema.collations where collation_name in ('utf8mb4_0900_bin', 'utf8mb4_nopad_bin'))",
  );
  if (typeof collation !== 'string') throw new Error('budan needs MySQL 8.0.17 or MariaDB 10.6, or later');
  return {
    text: (maxLength) => `varchar(${maxLength})`,
    json: 'mediumtext',
    clustered: '',
    positionKey: 'bigint not null auto_increment primary key',
    tableOptions: `engine = InnoDB character set utf8mb4 collate ${collation}`,
  };
}

async function selectValue(session: Session, expression: string): Promise<unknown> {
  const [row] = (await session.executeAlone(`select ${expression} as value`)) as { value: unknown }[];
  return row?.value;
}
