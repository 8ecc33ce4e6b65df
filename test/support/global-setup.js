import { serverBinary, ThrowawayServer } from './mysql-server.js';

export default async function setUp() {
  if (!serverBinary && process.env.CI)
    throw new Error('CI must not skip the MySQL tests: put mariadbd or mysqld on PATH');
  if (process.env.BUDAN_TEST_MYSQL_URL || !serverBinary) return;
  globalThis.mysqlServer = await ThrowawayServer.create();
  process.env.BUDAN_TEST_MYSQL_URL = globalThis.mysqlServer.url;
}
