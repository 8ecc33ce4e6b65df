import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { serverBinary, ThrowawayServer } from './mysql-server.js';

export default async function setUp() {
  await build({
    entryPoints: ['kysely', 'zod'].map((name) => ({ in: name, out: name })),
    outdir: 'dist/test/libraries',
    bundle: true,
    format: 'esm',
    platform: 'node',
  });
  // So that the default stateFolder is not the developer's own.
  process.env.XDG_STATE_HOME = mkdtempSync(join(tmpdir(), 'budan-state-'));
  if (!serverBinary && process.env.CI)
    throw new Error('CI must not skip the MySQL tests: put mariadbd or mysqld on PATH');
  if (process.env.BUDAN_TEST_MYSQL_URL || !serverBinary) return;
  globalThis.mysqlServer = await ThrowawayServer.create();
  process.env.BUDAN_TEST_MYSQL_URL = globalThis.mysqlServer.url;
}
