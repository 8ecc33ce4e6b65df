// The fixtures are what release 0.1.0 left behind when it was killed. write-format-1.js tells how each row came about.
import { copyFileSync, readFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { HttpSupplier } from '#src/sandbox/http-supplier.js';
import { cannedServer } from '../support/canned-server.ts';
import { afterTest } from '../support/cleanup.ts';
import { query } from '../support/mysql-server.js';
import { pathOf } from '../support/snapshots.ts';
import { World } from '../support/world.ts';
import { format1Settings } from './format-1-settings.js';

export const FIXTURES = {
  sqlite: new URL('format-1.db', import.meta.url),
  mysql: new URL('format-1.sql', import.meta.url),
};

/** Past the store, which would migrate the database. */
export async function sql(database: string, text: string) {
  if (database.startsWith('mysql:')) return query(`${database}?multipleStatements=true`, text);
  const connection = new Database(pathOf(database));
  try {
    const statement = connection.prepare(text);
    return statement.reader ? statement.all() : statement.run();
  } finally {
    connection.close();
  }
}

export async function loadFormat1(newDatabase) {
  const database = await newDatabase();
  if (database.startsWith('sqlite:')) copyFileSync(FIXTURES.sqlite, pathOf(database));
  else await sql(database, readFileSync(FIXTURES.mysql, 'utf8'));

  const world = await World.create();
  const spare = await Object.assign(new HttpSupplier('spare', world.ledger), {
    deduplicates: true,
  }).start();
  afterTest(() => spare.stop());
  const erp = await cannedServer('ok');
  const parties = { shop: world.platforms.shop, own: world.suppliers.own, spare, webhookUrl: erp.url };
  world.settings = { ...world.settings, ...format1Settings(world.folder, parties) };
  world.configure({ database, jobs: { 'retry-messages': { every: '20ms' } } });
  return { world, database, spare, erp };
}
