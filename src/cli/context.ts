import { existsSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import type { Command } from 'commander';
import { databaseUrl, type Config } from '../config/schema.js';
import { Store } from '../store/store.js';
import { systemClock } from '../time/clock.js';
import { App } from '../wiring/app.js';
import { loadConfigWithJobs } from '../wiring/job-table.js';
import { EXIT, logSinkFor } from './output.js';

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

/** For an option that may be repeated, or list its values. */
export function commaList(list: string, earlier: string[] = []): string[] {
  return [...earlier, ...list.split(',')];
}

/** For commands that need no worker. */
export async function withStore(
  options: CommonOptions,
  work: (store: Store, config: Config) => Promise<void>,
): Promise<void> {
  const config = loadConfigWithJobs(options.config);
  noteNewDatabase(config);
  const store = await Store.open(databaseUrl(config), systemClock);
  try {
    await work(store, config);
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
  const [, path] = /^sqlite:(.*)/.exec(databaseUrl(config)) ?? [];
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
