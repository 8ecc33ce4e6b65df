import { existsSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { databaseUrl, sqlitePathOf } from '../../adapters/settings/database-url.js';
import type { Config } from '../../adapters/settings/schema.js';
import { Store } from '../../adapters/store/store.js';
import { ownId, wholeNumber } from '../../lib/input/fields.js';
import { validate } from '../../lib/input/validate.js';
import { neverBlockOn } from '../../lib/logging/log-output.js';
import { systemClock } from '../../lib/time/clock.js';
import type { ServiceContext } from '../../services/operations/context.js';
import { MAX_LISTED } from '../../services/operations/selection.js';
import { loadConfig } from '../config/load.js';
import type { App } from '../wiring/app.js';
import { EXIT } from './exit-codes.js';
import { logSinkFor } from './log-sink.js';
import type { CommonOptions, PagingOptions } from './options.js';
import { printReport } from './output.js';

export async function printList<Item>(
  options: PagingOptions,
  list: (limit: number, before?: string) => Promise<Item[]>,
  idOf: (item: Item) => string,
  asText: (items: Item[]) => string,
): Promise<void> {
  const limit = validate(wholeNumber(1, MAX_LISTED), options.limit, '--limit');
  const found = await list(limit + 1, validate(ownId.optional(), options.before, '--before'));
  const items = found.slice(0, limit);
  printReport(options, items, () => asText(items));
  const last = found.length > limit ? items.at(-1) : undefined;
  if (last) console.error(`These are the newest ${limit}. For the next page, give --before ${idOf(last)}`);
}

/** For commands that need no worker. */
export async function withStore(
  options: CommonOptions,
  work: (context: ServiceContext) => Promise<void>,
): Promise<void> {
  const config = loadConfig(options.config);
  noteNewDatabase(config);
  const store = await Store.open(databaseUrl(config), systemClock);
  try {
    await work({ store, config });
  } finally {
    await store.close();
  }
}

/** For commands that may call somebody. With `logs`, the log goes to standard error, which leaves standard output to the report. */
export async function withApp(
  options: CommonOptions,
  work: (app: App) => Promise<void>,
  { logs = false } = {},
): Promise<void> {
  const config = loadConfig(options.config);
  noteNewDatabase(config);
  const { App } = await import('../wiring/app.js');
  // On a terminal, the log and the progress bar must keep their order with the report.
  if (!process.stderr.isTTY) neverBlockOn(process.stderr);
  const app = await App.open(
    logs ? config : { ...config, logLevel: 'silent' },
    await logSinkFor(process.stderr, config.timezone),
  );
  try {
    await work(app);
  } finally {
    if (!(await app.services.drain())) {
      console.error('budan: not every answer could be recorded; that work resumes when its lease ends');
      process.exitCode = EXIT.failed;
    }
    await app.close();
  }
}

/** A mistyped path would otherwise look like a shop with no orders. */
function noteNewDatabase(config: Config): void {
  const path = sqlitePathOf(databaseUrl(config));
  if (path !== undefined && !existsSync(path))
    console.error(`budan: there was no database at ${path}; creating it`);
}

/** Aborts at the first SIGINT or SIGTERM. Later ones are ignored: npm and terminals often send two. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => controller.abort());
  return controller.signal;
}

export function untilAborted(signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve) =>
    signal.aborted ? resolve(undefined) : signal.addEventListener('abort', resolve),
  );
}

/** Who is at the keyboard, for the history. */
export function currentActor(): string {
  try {
    return `${process.env.SUDO_USER ?? userInfo().username}@${hostname()}`;
  } catch {
    // A container's user often has no name.
    return `uid ${process.getuid?.() ?? '?'}@${hostname()}`;
  }
}
