import { existsSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import type { Command } from 'commander';
import type { z } from 'zod';
import { databaseUrl, sqlitePathOf, type Config } from '../config/schema.js';
import { wholeNumber } from '../input/fields.js';
import { validate } from '../input/input-error.js';
import { neverBlockOn } from '../logging/log-output.js';
import { MAX_LISTED, type Books } from '../operations/context.js';
import { Store } from '../store/store.js';
import { systemClock } from '../time/clock.js';
import { App } from '../wiring/app.js';
import { loadConfigWithJobs } from '../wiring/job-table.js';
import { EXIT, logSinkFor, printReport } from './output.js';

export interface CommonOptions {
  config: string;
  json?: boolean;
}

export function withConfigOption(command: Command): Command {
  return command.option('--config <file>', 'the configuration', 'budan.yaml');
}

export function reportingCommand(parent: Command, name: string, description: string): Command {
  return withConfigOption(parent.command(name).description(description)).option('--json', 'print only JSON');
}

/** For an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Those of a command's options that the schema knows. */
export function readOptions<Query>(schema: z.ZodType<Query> & { shape: object }, options: object): Query {
  const known = Object.entries(options).filter(([name]) => name in schema.shape);
  return validate(schema, Object.fromEntries(known), 'the options', (name) => `--${name}`);
}

export function withLimitOption(command: Command): Command {
  return command.option('--limit <count>', 'list at most this many', '1000');
}

export async function printList<Item>(
  options: CommonOptions & { limit: string },
  list: (limit: number) => Promise<Item[]>,
  asText: (items: Item[]) => string,
): Promise<void> {
  const limit = validate(wholeNumber(1, MAX_LISTED), options.limit, '--limit');
  const found = await list(limit + 1);
  const items = found.slice(0, limit);
  printReport(options, items, () => asText(items));
  if (found.length > limit)
    console.error(`These are the newest ${limit}. For more, raise --limit or give --until.`);
}

/** For commands that need no worker. */
export async function withStore(
  options: CommonOptions,
  work: (books: Books) => Promise<void>,
): Promise<void> {
  const config = loadConfigWithJobs(options.config);
  noteNewDatabase(config);
  const store = await Store.open(databaseUrl(config), systemClock);
  try {
    await work({ store, config });
  } finally {
    await store.close();
  }
}

/** The log goes to standard error, which leaves standard output to the report. */
export async function withApp(
  options: CommonOptions,
  work: (app: App) => Promise<void>,
  adjust = (config: Config): Config => config,
): Promise<void> {
  const config = adjust(loadConfigWithJobs(options.config));
  noteNewDatabase(config);
  // On a terminal, the log and the progress bar must keep their order with the report.
  if (!process.stderr.isTTY) neverBlockOn(process.stderr);
  const app = await App.open(config, logSinkFor(process.stderr, config.timezone));
  try {
    await work(app);
  } finally {
    if (!(await app.drain())) {
      console.error('budan: not every answer could be recorded; that work resumes when its lease ends');
      process.exitCode = EXIT.failed;
    }
    await app.close();
  }
}

export function withoutLog(config: Config): Config {
  return { ...config, logLevel: 'silent' };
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
