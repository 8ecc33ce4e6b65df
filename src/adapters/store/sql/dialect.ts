import type { Insertable, Kysely, RawBuilder } from 'kysely';
import type { Reason } from '../../../lib/reasons/reason.js';
import type { Tables } from './tables.js';

/** `report` is for a person's search, which may take far longer than anything the engine does. */
export type Purpose = 'write' | 'read' | 'report';

export interface SqlStatement {
  sql: string;
  parameters?: readonly unknown[];
  /** For SQLite: the statement is run once with each of these instead. */
  parameterSets?: unknown[][];
  /** Unless the database counts this many changed rows, the statement fails as in a lost race. */
  changes?: number;
  /** For a query of one number: the statement fails in the same way unless it gives this. */
  expected?: number;
}

export type Row<Table extends keyof Tables> = Insertable<Tables[Table]>;
export type Column<Table extends keyof Tables> = keyof Row<Table> & string;

/** The new values of a row that exists. */
export type RowUpdate = { id: string } & Record<string, unknown>;

export interface Connection {
  /** In one round trip, stopping at the first that fails. Resolves to the rows of each. */
  run(statements: SqlStatement[]): Promise<unknown[][]>;
  release(): void;
  /** Ends a connection whose state is unknown, which also rolls back its transaction. */
  destroy(): void;
}

/**
 * `contention` passes if the transaction is tried again. An `outage` fails every write for now, and an `obstacle`
 * perhaps only one. `statement` is the fault of what was asked, and will not pass.
 */
export type Fault = 'contention' | 'outage' | 'obstacle' | 'statement';

/** The parts of a table definition that differ. */
export interface SchemaWords {
  /** Text compared byte for byte. */
  text: (maxLength: number) => string;
  json: string;
  positionKey: string;
  tableOptions: string;
  /** Has a table's rows stored in the order of its key. */
  clustered: string;
  /** Whether a text column has a length, and whether an index ends in the primary key without naming it. */
  isMysql: boolean;
}

/** As much of a session as a dialect uses. */
export interface SqlRunner {
  execute(sql: string, parameters?: readonly unknown[]): Promise<unknown[]>;
  executeAlone(sql: string): Promise<unknown[]>;
  caughtUp(): Promise<void>;
}

/** What SQLite and MySQL do differently. */
export interface Dialect {
  /** Builds and compiles queries; it runs none. */
  readonly sql: Kysely<Tables>;
  /** With two, this process prepares one commit while the server carries out the other. */
  readonly commitsAtOnce: number;
  /** Whether `(a, b) > (?, ?)` reads a range of an index. */
  readonly comparesRows: boolean;
  readonly beginStatement: string;
  readonly snapshotStatements: readonly string[];
  readonly schemaTableQuery: string;
  /** An expression that differs between a primary and its replicas. */
  readonly serverName: string;
  /** Throws unless the server has all that budan needs. */
  checkServer(session: SqlRunner): Promise<void>;
  /** Why a commit might be lost, or could not be made, with the database as it is set up now. */
  unfitness(session: SqlRunner): Promise<Reason | undefined>;
  connect(purpose: Purpose): Promise<Connection>;
  now(session: SqlRunner): Promise<number>;
  classify(error: unknown): Fault;
  /** Whether this error, on the trip that carries a commit, is the server's word that nothing was committed. */
  isRefusal(error: unknown): boolean;
  /** Keeps a statement that locks rows from scanning others, as MySQL would on a small table. */
  through(index: string): RawBuilder<unknown>;
  lockClause(mode: 'wait' | 'skip'): RawBuilder<unknown>;
  deleteFrom(table: keyof Tables): RawBuilder<unknown>;
  /** The list for an `in`, as one parameter. */
  list(values: readonly string[]): RawBuilder<string>;
  /** Whether `word` is in `text` with no ASCII letter or digit beside it. JSON's `\n`, `\r` and `\t` are no letters. */
  hasWord(text: RawBuilder<unknown>, word: string): RawBuilder<boolean>;
  /** With `overwritten`, a row whose primary key is taken has those columns overwritten instead. */
  insert<Table extends keyof Tables>(
    table: Table,
    rows: Row<Table>[],
    overwritten?: Column<Table>[],
  ): SqlStatement;
  /** Sets the same columns in each row. If `version` is one, each row must be at the version before, or the race is lost. */
  update(table: keyof Tables, columns: string[], rows: RowUpdate[]): SqlStatement;
  /** Runs `migrate` while no other process does. Its statements may be those of an interrupted migration. */
  migrating(
    session: SqlRunner,
    migrate: (words: SchemaWords, define: (statement: string) => Promise<unknown>) => Promise<void>,
  ): Promise<void>;
  close(): Promise<void>;
}

export function valuesOf(rows: object[], columns: string[]): unknown[][] {
  return rows.map((row) => columns.map((name) => (row as Record<string, unknown>)[name]));
}
