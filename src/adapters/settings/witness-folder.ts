import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { StateFolder } from '../store/guard/state-folder.js';
import { databaseUrl, sqlitePathOf } from './database-url.js';
import type { Config } from './schema.js';

/** Where the witnesses of the configured database are. Open that first, since a link is followed only to a file that exists. */
export function stateFolderOf(config: Config): StateFolder {
  const { stateFolder, directory } = config;
  const folder = stateFolder === undefined ? defaultFolder() : resolve(directory, stateFolder);
  return new StateFolder(folder, locationOf(databaseUrl(config)));
}

function defaultFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'budan');
}

/** The same however the database is reached: through a link that each deployment changes, or with another password. */
function locationOf(url: string): string {
  const path = sqlitePathOf(url);
  if (path !== undefined) return existsSync(path) ? realpathSync(path) : path;
  const { hostname, port, pathname } = new URL(url);
  return `${hostname.toLowerCase()}:${port || '3306'}${pathname}`;
}
