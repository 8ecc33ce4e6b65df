import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { databaseAddress, databaseUrl, sqlitePathOf, type Config } from '../config/schema.js';
import { InputError, validate } from '../input/input-error.js';
import { EVERYTHING } from '../retry/destinations.js';
import { Store } from '../store/store.js';
import { systemClock } from '../time/clock.js';
import { backUp } from '../transfer/backup.js';
import { copyDatabase } from '../transfer/database-copy.js';
import { loadConfigWithJobs } from '../wiring/job-table.js';
import { currentActor, reportingCommand, withStore, type CommonOptions } from './context.js';
import { formatTable, printReport } from './output.js';
import { withProgress } from './progress.js';

export function addDatabaseCommands(program: Command): void {
  const database = program.command('db').description('move or back up the database');
  reportingCommand(database, 'copy', 'copy everything from the configured database to an empty one')
    .requiredOption('--to <url>', 'sqlite:PATH, or mysql://user:password@host:3306/name')
    .action(copy);
  reportingCommand(database, 'backup', 'take a consistent copy of a SQLite database, even while it is in use')
    .argument('<file>', 'a new file')
    .action(backup);
}

async function copy(options: CommonOptions & { to: string }): Promise<void> {
  const url = databaseUrl({
    database: validate(databaseAddress, options.to, '--to'),
    directory: process.cwd(),
  });
  if (url === existingDatabaseOf(loadConfigWithJobs(options.config)))
    throw new InputError('--to is the configured database itself');
  await withStore(options, async ({ store }) => {
    const target = await Store.open(url, systemClock);
    const wasPaused = (await store.destinations.pauses()).has(EVERYTHING);
    const rows = await withProgress('{percentage}%', (context) =>
      copyDatabase(store, target, context),
    ).finally(() => target.close());
    printReport(options, { rows }, () => {
      const table = formatTable(Object.entries(rows).map(([name, count]) => [name, String(count)]));
      // A path in the configuration is relative to that file, and a MySQL address holds a password.
      const address = sqlitePathOf(url) === undefined ? 'the copy' : url;
      const pause = wasPaused ? 'Both are paused, as the source was' : 'The source is now paused';
      return `${table}\nCopied and verified. ${pause}; set \`database\` to ${address}, and serve.`;
    });
  });
}

async function backup(file: string, options: CommonOptions): Promise<void> {
  if (sqlitePathOf(existingDatabaseOf(loadConfigWithJobs(options.config))) === undefined)
    throw new InputError(
      'this is for SQLite; back MySQL up with its own tools, such as mysqldump --single-transaction',
    );
  await withStore(options, ({ store }) => backUp(store, resolve(file), currentActor()));
  printReport(
    options,
    { file },
    () => `Wrote ${file}. It is paused, so that a restored copy charges nothing until you resume it.`,
  );
}

/** A copy of a database that a mistyped path had just created would look like a success. */
function existingDatabaseOf(config: Config): string {
  const path = sqlitePathOf(databaseUrl(config));
  if (path !== undefined && !existsSync(path)) throw new InputError(`there is no database at ${path}`);
  return databaseUrl(config);
}
