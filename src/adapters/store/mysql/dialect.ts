import { MysqlAdapter, MysqlQueryCompiler, sql, type RawBuilder } from 'kysely';
import { errorCode } from '../../../lib/errors.js';
import type { Clock } from '../../../lib/time/clock.js';
import {
  valuesOf,
  type Connection,
  type Dialect,
  type Fault,
  type RowUpdate,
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
    commitsAtOnce: 3,
    comparesRows: false,
    beginStatement: 'begin',
    snapshotStatements: ['set transaction isolation level repeatable read', 'start transaction read only'],
    schemaTableQuery: "show tables like 'budan\\_schema'",
    serverName: "concat(@@server_id, ' ', @@hostname, ' ', @@port)",
    checkServer,
    unfitness,
    connect: async (purpose) => withChecks(await pool.acquire(purpose)),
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
    hasWord,
    insert,
    update,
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

function hasWord(text: RawBuilder<unknown>, word: string): RawBuilder<boolean> {
  const literal = word.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  // The word comes first, or looking behind at each place of a long text would spend `regexp_time_limit`.
  const pattern = `${literal}(?![0-9A-Za-z_-])((?<![0-9A-Za-z_-]${literal})|(?<=\\\\[nrt]${literal}))`;
  return sql`(concat(${text}) regexp ${pattern})`;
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

/** One statement for all rows, which locks nothing but their primary keys. */
function update(table: string, columns: string[], rows: RowUpdate[]): SqlStatement {
  const ids = rows.map(({ id }) => id);
  const parameters: unknown[] = [];
  const valueOf = (column: string): string => {
    const values = rows.map((row) => row[column]);
    const isUniform = values.every((value) => value === values[0]);
    parameters.push(...(isUniform ? [values[0]] : [ids, values]));
    return isUniform ? '?' : 'elt(field(id, ?), ?)';
  };
  const text = `update ${table} force index (primary) set ${columns.map((name) => `${name} = ${valueOf(name)}`).join()} where id in (?)`;
  parameters.push(ids);
  return columns.includes('version')
    ? { sql: `${text} and version + 1 = ${valueOf('version')}`, parameters, changes: rows.length }
    : { sql: text, parameters };
}

/** The checks are made by the server, so that the commit can travel in the same trip. */
function withChecks(connection: Connection): Connection {
  // The column is named, or the driver would compile a parser for each new text.
  const failUnless = (query: string, expected: number): string =>
    `select (select 1 union all select 2 from dual where (${query}) <> ${expected}) as checked`;
  return {
    ...connection,
    async run(statements) {
      const checked = statements.flatMap((statement): SqlStatement[] => {
        const { sql, parameters, changes, expected } = statement;
        if (expected !== undefined) return [{ sql: failUnless(sql, expected), parameters }];
        return changes === undefined ? [statement] : [statement, { sql: failUnless('row_count()', changes) }];
      });
      const results = await connection.run(checked);
      return results.filter((_, place) => checked[place - 1]?.changes === undefined);
    },
  };
}

function classify(error: unknown): Fault {
  if (CONTENTION.includes(errorCode(error))) return 'contention';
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
