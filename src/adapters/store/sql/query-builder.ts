import { DummyDriver, Kysely, SqliteIntrospector, type DialectAdapter, type QueryCompiler } from 'kysely';
import type { Tables } from './tables.js';

/** Builds and compiles queries, and has no connection. */
export function queryBuilder(adapter: DialectAdapter, compiler: QueryCompiler): Kysely<Tables> {
  return new Kysely<Tables>({
    dialect: {
      createAdapter: () => adapter,
      createDriver: () => new DummyDriver(),
      createIntrospector: (database) => new SqliteIntrospector(database),
      createQueryCompiler: () => compiler,
    },
  });
}
