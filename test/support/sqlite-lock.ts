import Sqlite from 'better-sqlite3';
import { eventually } from './waiting.ts';

/** Holds the write lock until it is closed. A blocking wait would stall a service in this process, which may have that lock. */
export async function lockSqlite(world) {
  const connection = new Sqlite(world.settings.database.slice('sqlite:'.length), { timeout: 0 });
  await eventually(() => connection.exec('begin immediate'));
  return connection;
}
