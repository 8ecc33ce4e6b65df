import { resolve } from 'node:path';
import { withFilesIn } from '../store/mysql/url.js';
import type { Config } from './schema.js';

/** The database's address, with a file's path made absolute. */
export function databaseUrl({ database, directory }: Pick<Config, 'database' | 'directory'>): string {
  return database.startsWith('sqlite:')
    ? `sqlite:${resolve(directory, database.slice('sqlite:'.length))}`
    : withFilesIn(directory, database);
}

export function sqlitePathOf(url: string): string | undefined {
  return /^sqlite:(.*)/s.exec(url)?.[1];
}
