import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { freePort, query, ThrowawayServer } from '../test/support/mysql-server.js';
import { Installation } from './processes.js';
import { TOKEN } from './world.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Each starts a system on a store of its own, and resolves to its URL and a way to remove it. */
export const SYSTEMS = {
  'budan on SQLite': (world) => startBudan(world, 'sqlite'),
  'budan on MariaDB': (world) => startBudan(world, 'mysql'),
  'BullMQ, 2 workers × 64': (world) => startBullmq(world, ['intake', 'worker=64', 'worker=64']),
  'BullMQ, 1 worker × 128': (world) => startBullmq(world, ['intake', 'worker=128']),
  'BullMQ, one process × 128': (world) => startBullmq(world, ['intake,worker=128']),
  'pg-boss': startPgBoss,
};

/** Nothing is set but the addresses. `prepare` may fill the database first. */
export async function startBudan(world, kind, prepare) {
  const installation = new Installation();
  const server = kind === 'mysql' ? await ThrowawayServer.create() : undefined;
  if (server) await query(server.url, 'create database budan');
  const [port, deadPort] = [await freePort(), await freePort()];
  const settings = {
    database: server ? `${server.url}/budan` : `sqlite:${join(installation.folder, 'budan.db')}`,
    listen: `127.0.0.1:${port}`,
    platforms: {
      shop: {
        type: 'http',
        token: TOKEN,
        callbackUrl: `${world.url}/callback`,
        signingSecret: 'whsec_YmVuY2gtc2VjcmV0',
      },
    },
    suppliers: {
      quick: { type: 'http', baseUrl: world.url, token: TOKEN },
      dead: { type: 'http', baseUrl: `http://127.0.0.1:${deadPort}`, token: TOKEN },
    },
    products: { vip: { priceYuan: 15, suppliers: ['quick'] }, stuck: { suppliers: ['dead'] } },
  };
  const configFile = join(installation.folder, 'budan.yaml');
  writeFileSync(configFile, JSON.stringify(settings));
  await prepare?.(configFile);

  const { pid } = await installation.start(
    process.execPath,
    [here('../dist/src/cli/main.js'), 'serve'],
    port,
  );
  return {
    url: `http://127.0.0.1:${port}`,
    pid,
    configFile,
    remove: () => installation.remove().then(() => server?.remove()),
  };
}

async function startBullmq(world, processes) {
  const installation = new Installation();
  return startPeer(installation, 'bullmq', await installation.startRedis(), world, processes);
}

async function startPgBoss(world) {
  const installation = new Installation();
  return startPeer(installation, 'pg-boss', await installation.startPostgres(), world, [
    'intake',
    'worker=128',
  ]);
}

async function startPeer(installation, name, store, world, processes) {
  const port = await freePort();
  for (const roles of processes) {
    await installation.start(
      process.execPath,
      [here(`peers/${name}.js`), store, world.url, port, roles],
      roles.includes('intake') && port,
    );
  }
  return { url: `http://127.0.0.1:${port}`, remove: () => installation.remove() };
}
