import { InputError } from '../../../lib/errors.js';
import type { Database } from '../sql/database.js';
import type { SchemaWords } from '../sql/dialect.js';
import type { Session } from '../sql/session.js';
import { format1 } from './format-1.js';
import { format2 } from './format-2.js';
import { convertReasons } from './format-2-reasons.js';

interface Migration {
  definitions(words: SchemaWords): string[];
  /** Rewrites rows. On MySQL it may have been done in part before. */
  convert?(session: Session): Promise<void>;
}

/** A database's version is the number of these that it has had. A released one never changes. */
const MIGRATIONS: Migration[] = [{ definitions: format1 }, { definitions: format2, convert: convertReasons }];

/** Brings the database up to this release. Any number of processes may do so at once. */
export async function migrate(database: Database): Promise<void> {
  const version = await database.read(readVersion);
  if (version > MIGRATIONS.length) {
    throw new InputError(
      `the database has schema version ${version}, from a newer release of budan; this one knows up to ${MIGRATIONS.length}`,
    );
  }
  if (version < MIGRATIONS.length) await upgrade(database);
}

/** For a process that is at work. A newer format is not its concern, and an older one is a dump that was loaded meanwhile. */
export async function migrateIfOlder(database: Database): Promise<void> {
  const version = await database.read(readVersion);
  if (version > 0 && version < MIGRATIONS.length) await upgrade(database);
}

async function upgrade(database: Database): Promise<void> {
  await database.transactUntimed((session) =>
    session.dialect.migrating(session, async (words, define) => {
      await define(
        `create table if not exists budan_schema (version integer not null primary key) ${words.tableOptions}`,
      );
      let version = await readVersion(session);
      for (const migration of MIGRATIONS.slice(version)) {
        for (const statement of migration.definitions(words)) await define(statement);
        await migration.convert?.(session);
        await session.run(session.sql.insertInto('budan_schema').values({ version: ++version }));
      }
    }),
  );
}

async function readVersion(session: Session): Promise<number> {
  if ((await session.execute(session.dialect.schemaTableQuery)).length === 0) return 0;
  const [latest] = await session.run(
    session.sql.selectFrom('budan_schema').select('version').orderBy('version', 'desc').limit(1),
  );
  return latest?.version ?? 0;
}
