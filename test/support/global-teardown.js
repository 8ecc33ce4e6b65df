import { rmSync } from 'node:fs';
import { serverBinary } from './mysql-server.js';

export default async function tearDown() {
  rmSync(process.env.XDG_STATE_HOME, { recursive: true, force: true });
  await globalThis.mysqlServer?.remove();
  if (serverBinary) return;
  const skipped = process.env.BUDAN_TEST_MYSQL_URL
    ? 'THE TESTS THAT RESTART MYSQL WERE'
    : 'ALL MYSQL TESTS WERE';
  const rule = '!'.repeat(78);
  console.warn(
    `\n${rule}\n${skipped} SKIPPED.\nPut mariadbd or mysqld on PATH, or set BUDAN_TEST_MYSQL_URL.\n${rule}`,
  );
}
