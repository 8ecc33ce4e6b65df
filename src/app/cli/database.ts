import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { databaseUrl, sqlitePathOf } from '../../adapters/settings/database-url.js';
import { databaseAddress, type Config } from '../../adapters/settings/schema.js';
import { stateFolderOf } from '../../adapters/settings/witness-folder.js';
import { Store } from '../../adapters/store/store.js';
import type { RecoveryReport } from '../../domain/views/orders.js';
import { EVERYTHING } from '../../engine/destinations/destinations.js';
import { validate } from '../../lib/input/validate.js';
import { InputError } from '../../lib/reasons/errors.js';
import { systemClock } from '../../lib/time/clock.js';
import { formatTime } from '../../lib/time/zoned-time.js';
import { recoverDatabase, recoveryRequest } from '../../services/orders/recovery.js';
import { backUp } from '../../services/transfer/backup.js';
import { copyDatabase } from '../../services/transfer/database-copy.js';
import { loadConfig } from '../config/load.js';
import { currentActor, withApp, withStore } from './context.js';
import { DRY_RUN, reportingCommand, type CommonOptions } from './options.js';
import { formatTable, printReport } from './output.js';
import { withProgress } from './progress.js';

export function addCommands(program: Command): void {
  const database = program.command('db').description('move, back up or recover the database');
  reportingCommand(database, 'copy', 'copy everything from the configured database to an empty one')
    .requiredOption('--to <url>', 'sqlite:PATH, or mysql://user:password@host:3306/name')
    .action(copy);
  reportingCommand(database, 'backup', 'take a consistent copy of a SQLite database, even while it is in use')
    .argument('<file>', 'a new file')
    .action(backup);
  reportingCommand(
    database,
    'recover',
    'after a restore: put the unfinished orders in doubt, and let new ones in',
  )
    .option('--note <text>', 'what was restored, and why; only a dry run needs none')
    .option(...DRY_RUN)
    .action(recover);
}

async function copy(options: CommonOptions & { to: string }): Promise<void> {
  const url = databaseUrl({
    database: validate(databaseAddress, options.to, '--to'),
    directory: process.cwd(),
  });
  if (url === existingDatabaseOf(loadConfig(options.config)))
    throw new InputError('--to is the configured database itself');
  await withStore(options, async ({ store, config }) => {
    const target = await Store.open(url, systemClock);
    const wasPaused = (await store.destinations.pauses()).has(EVERYTHING);
    const rows = await withProgress('{percentage}%', (context) =>
      copyDatabase(store, target, stateFolderOf(config), context),
    ).finally(() => target.close());
    printReport(options, { rows }, () => {
      const table = formatTable(Object.entries(rows).map(([name, count]) => [name, String(count)]));
      // A path in the configuration is relative to that file, and a MySQL address holds a password.
      const address = sqlitePathOf(url) === undefined ? 'the copy' : url;
      const pause = wasPaused ? ', and the copy is paused as the source was' : '';
      return `${table}\nCopied and verified. The source is now stopped${pause}; set \`database\` to ${address}, and serve.`;
    });
  });
}

async function backup(file: string, options: CommonOptions): Promise<void> {
  if (sqlitePathOf(existingDatabaseOf(loadConfig(options.config))) === undefined)
    throw new InputError(
      'this is for SQLite; back MySQL up with its own tools, such as mysqldump --single-transaction',
    );
  await withStore(options, ({ store }) => backUp(store, resolve(file), currentActor()));
  printReport(
    options,
    { file },
    () =>
      `Wrote ${file}. If you restore it, it charges nothing until \`budan db recover\` and \`budan resume --all --keep-others\`.`,
  );
}

async function recover(options: CommonOptions & { note?: string; dryRun?: boolean }): Promise<void> {
  const { note, dryRun } = options;
  const request = {
    actor: currentActor(),
    ...validate(recoveryRequest, { note, dryRun }, 'db recover', (field) => `--${field}`),
  };
  existingDatabaseOf(loadConfig(options.config));
  await withApp(options, async (app) => {
    const report = await recoverDatabase(app.services, request);
    const isPaused = (await app.services.store.destinations.pauses()).has(EVERYTHING);
    printReport(options, report, () => formatRecovery(report, app.config.timezone, isPaused));
  });
}

function formatRecovery(
  { dryRun, wasStopped, missingSince, inDoubt }: RecoveryReport,
  timezone: string,
  isPaused: boolean,
): string {
  const lines = [
    !wasStopped && 'No stop was in force.',
    `Orders that arrived since ${formatTime(missingSince, timezone)} may be missing, and a repeat of one would be charged again.`,
    `Export them from each platform, and run \`budan orders import\` ${dryRun ? 'before you recover' : 'now, if you have not'}.`,
    dryRun
      ? `Would put ${inDoubt} unfinished orders in doubt.`
      : `Put ${inDoubt} unfinished orders in doubt. New orders are taken again.`,
    inDoubt > 0 &&
      "Their open requests are queried. Settle the rest by the suppliers' statements, or with `budan orders resolve`.",
    !dryRun && isPaused && 'Everything is still paused; end that with `budan resume --all --keep-others`.',
  ];
  return lines.filter(Boolean).join('\n');
}

/** A copy of a database that a mistyped path had just created would look like a success. */
function existingDatabaseOf(config: Config): string {
  const path = sqlitePathOf(databaseUrl(config));
  if (path !== undefined && !existsSync(path)) throw new InputError(`there is no database at ${path}`);
  return databaseUrl(config);
}
