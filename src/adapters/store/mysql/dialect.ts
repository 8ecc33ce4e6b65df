import { CompiledQuery, MysqlAdapter, MysqlQueryCompiler, sql } from 'kysely';
import { errorCode, messageOf } from '../../../lib/errors.js';
import type { Clock } from '../../../lib/time/clock.js';
import {
  valuesOf,
  type Connection,
  type Dialect,
  type Fault,
  type SchemaWords,
  type SqlRunner,
  type SqlStatement,
} from '../sql/dialect.js';
import { queryBuilder } from '../sql/query-builder.js';
import { checkServer, collationOf, selectValue, unfitness } from './checks.js';
import { MysqlPool } from './pool.js';

/** A duplicate key means that another node stored the same order first, and the last that a guarded write was stale. */
const CONTENTION = ['ER_LOCK_DEADLOCK', 'ER_DUP_ENTRY', 'ER_SUBQUERY_NO_1_ROW'];
const ALREADY_DEFINED = [
  'ER_TABLE_EXISTS_ERROR',
  'ER_DUP_KEYNAME',
  'ER_DUP_FIELDNAME',
  'ER_CANT_DROP_FIELD_OR_KEY',
];
/** Bad data, a broken constraint, a trigger's objection. */
const STATEMENT_STATES = /^(2[123]|45)/;
/** From a server that is read-only, going down, or unsure of its commit. */
const OUTAGE_CODES = /READ_ONLY|OPTION_PREVENTS|SHUTDOWN|KILLED|INTERRUPTED|DURING_COMMIT/;
const MIGRATION_LOCK = "concat('budan.', sha1(database()))";
const MIGRATION_LOCK_TRIES = 300;

export function mysqlDialect(url: string, clock: Clock): Dialect {
  const pool = new MysqlPool(url, clock);
  return {
    sql: queryBuilder(new MysqlAdapter(), new MysqlQueryCompiler()),
    commitsAtOnce: 2,
    comparesRows: false,
    beginStatement: 'begin',
    snapshotStatements: ['set transaction isolation level repeatable read', 'start transaction read only'],
    schemaTableQuery: "show tables like 'budan\\_schema'",
    stateQuery: CompiledQuery.raw(
      "select *, concat(@@server_id, ' ', @@hostname, ' ', @@port) as server from budan_database",
    ),
    checkServer,
    unfitness,
    connect: async (purpose) => withChangesChecked(await pool.acquire(purpose)),
    async now(session) {
      const [row] = await session.execute('select round(unix_timestamp(now(3)) * 1000) as now');
      return Number((row as { now: unknown }).now);
    },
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
    updateRecords,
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

function insert(table: string, rows: object[], overwritten?: string[]): SqlStatement {
  const columns = Object.keys(rows[0] ?? {});
  const onDuplicate = overwritten
    ? ` on duplicate key update ${overwritten.map((name) => `${name} = values(${name})`).join()}`
    : '';
  return {
    sql: `insert into ${table} (${columns.join()}) values ?${onDuplicate}`,
    parameters: [valuesOf(rows, columns)],
  };
}

/** A stale row fails on its null. One that is gone would be inserted again, which counts as one change instead of two. */
function updateRecords(rows: object[], changed: string[]): SqlStatement {
  const { sql, parameters } = insert(
    'budan_retry_records',
    rows,
    changed.filter((name) => name !== 'version'),
  );
  return {
    sql: `${sql}, version = if(version + 1 = values(version), version + 1, null)`,
    parameters,
    changes: 2 * rows.length,
  };
}

/** The check is made by the server, so that the commit can travel in the same trip. */
function withChangesChecked(connection: Connection): Connection {
  return {
    ...connection,
    async run(statements) {
      const checked = statements.flatMap((statement) =>
        statement.changes === undefined
          ? statement
          : [
              statement,
              {
                sql: `select (select 1 union all select 2 from dual where row_count() <> ${statement.changes})`,
              },
            ],
      );
      const results = await connection.run(checked);
      return results.filter((_, place) => checked[place - 1]?.changes === undefined);
    },
  };
}

function classify(error: unknown): Fault {
  const isStale = errorCode(error) === 'ER_BAD_NULL_ERROR' && messageOf(error).includes("'version'");
  if (isStale || CONTENTION.includes(errorCode(error))) return 'contention';
  const { sqlState } = error as { sqlState?: string };
  if (sqlState === undefined || STATEMENT_STATES.test(sqlState)) return 'statement';
  const isConnectionLost = /^(08|70|$)/.test(sqlState);
  return isConnectionLost || OUTAGE_CODES.test(errorCode(error)) ? 'outage' : 'obstacle';
}

async function takeMigrationLock(session: SqlRunner): Promise<void> {
  for (let tries = 0; tries < MIGRATION_LOCK_TRIES; tries++) {
    if (Number(await selectValue(session, `get_lock(${MIGRATION_LOCK}, 1)`)) === 1) return;
  }
  throw new Error('another process has been migrating the database for five minutes');
}

async function schemaWords(session: SqlRunner): Promise<SchemaWords> {
  const collation = await collationOf(session);
  return {
    text: (maxLength) => `varchar(${maxLength})`,
    json: 'mediumtext',
    clustered: '',
    isMysql: true,
    positionKey: 'bigint not null auto_increment primary key',
    tableOptions: `engine = InnoDB character set utf8mb4 collate ${String(collation)}`,
  };
}
