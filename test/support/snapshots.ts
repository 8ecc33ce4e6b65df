import { copyFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { createConnection } from 'mysql2/promise';
import { temporaryFolder } from './cleanup.ts';

export const pathOf = (database: string) => database.slice('sqlite:'.length);

export function putFileBack(copy: string, database: string) {
  for (const suffix of ['', '-wal', '-shm']) rmSync(pathOf(database) + suffix, { force: true });
  copyFileSync(copy, pathOf(database));
}

/** Takes a consistent copy behind budan's back, as a backup tool does. Resolves to what puts it back, or elsewhere. */
export function snapshot(database: string) {
  return database.startsWith('sqlite:') ? copyFile(database) : dump(database);
}

async function copyFile(database: string) {
  const copy = join(temporaryFolder(), 'copy.db');
  const connection = new Sqlite(pathOf(database));
  connection.prepare('vacuum into ?').run(copy);
  connection.close();
  return async (target = database) => putFileBack(copy, target);
}

async function dump(database: string) {
  const statements = await connected(database, async (run, format) => {
    await run('start transaction with consistent snapshot');
    const dumped = new Map();
    for (const [table] of await run('show tables')) {
      const [[, definition]] = await run(`show create table ${table}`);
      const rows = await run(`select * from ${table}`);
      const filling = rows.length > 0 ? [format(`insert into ${table} values ?`, [rows])] : [];
      dumped.set(table, [`drop table if exists ${table}`, definition, ...filling]);
    }
    return dumped;
  });
  return (target = database, { upTo = 'z' } = {}) =>
    connected(target, async (run) => {
      for (const table of [...statements.keys()].sort().filter((name) => name <= upTo))
        for (const statement of statements.get(table)) await run(statement);
    });
}

async function connected(database: string, use) {
  const connection = await createConnection({ uri: database, rowsAsArray: true, jsonStrings: true });
  try {
    return await use(async (text) => (await connection.query(text))[0], connection.format.bind(connection));
  } finally {
    await connection.end();
  }
}
