import type { Compilable, InsertQueryBuilder, InsertResult, Kysely, RawBuilder } from 'kysely';
import type { Tables } from './tables.js';

/** `report` is for a person's search, which may take far longer than anything the engine does. */
export type Purpose = 'write' | 'read' | 'report';

export interface Connection {
  run(sql: string, parameters?: readonly unknown[]): Promise<unknown[]>;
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
}

/** What SQLite and MySQL do differently. */
export interface Dialect {
  /** Builds and compiles queries; it runs none. */
  readonly sql: Kysely<Tables>;
  readonly concurrentCommits: number;
  readonly beginStatement: string;
  readonly snapshotStatements: readonly string[];
  readonly schemaTableQuery: string;
  connect(purpose: Purpose): Promise<Connection>;
  now(connection: Connection): Promise<number>;
  classify(error: unknown): Fault;
  /** Keeps a statement that locks rows from scanning others, as MySQL would on a small table. */
  through(index: string): RawBuilder<unknown>;
  lockClause(mode: 'wait' | 'skip'): RawBuilder<unknown>;
  deleteFrom(table: keyof Tables): RawBuilder<unknown>;
  /** Where the primary key is taken, overwrites these columns instead. */
  overwriting<Table extends keyof Tables>(
    insert: InsertQueryBuilder<Tables, Table, InsertResult>,
    columns: readonly string[],
  ): Compilable;
  /** Runs `migrate` while no other process does. Its statements may be those of an interrupted migration. */
  migrating(
    connection: Connection,
    migrate: (words: SchemaWords, define: (statement: string) => Promise<unknown>) => Promise<void>,
  ): Promise<void>;
  close(): Promise<void>;
}

export function errorCode(error: unknown): string {
  const { code } = error as { code?: unknown };
  return typeof code === 'string' ? code : '';
}
