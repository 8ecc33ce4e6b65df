import type Sqlite from 'better-sqlite3';
import type { SqlStatement } from '../sql/dialect.js';

const MAX_PREPARED = 500;

/** Runs statements on an open database, and keeps them prepared. */
export class SqliteStatements {
  private readonly prepared = new Map<string, Sqlite.Statement>();

  constructor(readonly database: Sqlite.Database) {}

  run(statements: SqlStatement[]): unknown[][] {
    return statements.map(({ sql, parameters = [], parameterSets = [parameters], changes, expected }) => {
      const statement = this.prepare(sql);
      if (expected !== undefined) return check(statement.pluck().get(parameters), expected);
      if (statement.reader) return statement.all(parameters);
      let changed = 0;
      for (const values of parameterSets) changed += statement.run(values).changes;
      return check(changed, changes ?? changed);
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

export function endsInCommit(statements: SqlStatement[]): boolean {
  return statements.at(-1)?.sql === 'commit';
}

function check(found: unknown, expected: number): [] {
  if (found === expected) return [];
  throw Object.assign(new Error('a row was changed by another'), { code: 'SQLITE_STALE_WRITE' });
}
