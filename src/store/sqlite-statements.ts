import type Sqlite from 'better-sqlite3';
import type { Statement } from './dialect.js';

const MAX_PREPARED = 500;

/** Runs statements on an open database, and keeps them prepared. */
export class SqliteStatements {
  private readonly prepared = new Map<string, Sqlite.Statement>();

  constructor(readonly database: Sqlite.Database) {}

  run(statements: Statement[]): unknown[][] {
    return statements.map(({ sql, parameters = [], parameterSets = [parameters] }) => {
      const statement = this.prepare(sql);
      if (statement.reader) return statement.all(parameters);
      for (const values of parameterSets) statement.run(values);
      return [];
    });
  }

  private prepare(sql: string): Sqlite.Statement {
    const known = this.prepared.get(sql);
    if (known) return known;
    if (this.prepared.size === MAX_PREPARED) this.prepared.clear();
    const statement = this.database.prepare(sql);
    this.prepared.set(sql, statement);
    return statement;
  }
}
