import { InputError } from '../../../lib/reasons/errors.js';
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
  const { version, isCurrent } = await database.read(readVersion);
  if (version > MIGRATIONS.length) {
    throw new InputError(
      `the database has schema version ${version}, from a newer release of budan; this one knows up to ${MIGRATIONS.length}`,
    );
  }
  if (!isCurrent) await upgrade(database);
}

/** For a process that is at work. A newer format is not its concern, and an older one is a dump that was loaded meanwhile. */
export async function migrateIfOlder(database: Database): Promise<void> {
  const { version, isCurrent } = await database.read(readVersion);
  if (version > 0 && !isCurrent) await upgrade(database);
}

/**
 * A version is stored before its rows are converted, so that the release before refuses a database that is half converted.
 * Its negative stands beside it until the conversion has ended.
 */
async function upgrade(database: Database): Promise<void> {
  await database.transactUntimed((session) =>
    session.dialect.migrating(session, async (words, define) => {
      await define(
        `create table if not exists budan_schema (version integer not null primary key) ${words.tableOptions}`,
      );
      const { stored } = await readVersion(session);
      for (const [place, migration] of MIGRATIONS.entries()) {
        const version = place + 1;
        if (!stored.includes(version)) {
          for (const statement of migration.definitions(words)) await define(statement);
          const rows = migration.convert ? [{ version }, { version: -version }] : [{ version }];
          await session.run(session.sql.insertInto('budan_schema').values(rows));
        } else if (!stored.includes(-version)) continue;
        await migration.convert?.(session);
        await session.run(session.sql.deleteFrom('budan_schema').where('version', '=', -version));
      }
    }),
  );
}

async function readVersion(
  session: Session,
): Promise<{ stored: number[]; version: number; isCurrent: boolean }> {
  const hasTable = (await session.execute(session.dialect.schemaTableQuery)).length > 0;
  const rows = hasTable ? await session.run(session.sql.selectFrom('budan_schema').select('version')) : [];
  const stored = rows.map(({ version }) => version);
  const version = Math.max(0, ...stored);
  return {
    stored,
    version,
    isCurrent: version > MIGRATIONS.length || (version === MIGRATIONS.length && !stored.includes(-version)),
  };
}
