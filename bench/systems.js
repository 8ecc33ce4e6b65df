import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { freePort } from '../test/support/mysql-server.js';
import { Installation } from './processes.js';
import { budanSettings } from './world.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Each starts a system on a store of its own, and resolves to its URL and a way to remove it. */
export const SYSTEMS = {
  'budan on SQLite': (world) => startBudan(world, 'sqlite'),
  'budan on MariaDB': (world) => startBudan(world, 'mysql'),
  'floor on SQLite': (world) => startFloor(world, 'sqlite'),
  'floor on MariaDB': (world) => startFloor(world, 'mysql'),
  'BullMQ, 2 workers × 64': (world) => startBullmq(world, ['intake', 'worker=64', 'worker=64']),
  'BullMQ, 1 worker × 128': (world) => startBullmq(world, ['intake', 'worker=128']),
  'BullMQ, one process × 128': (world) => startBullmq(world, ['intake,worker=128']),
  'pg-boss': startPgBoss,
};

/** Nothing is set but the addresses. `prepare` may fill the database first. */
export async function startBudan(world, kind, prepare) {
  const installation = new Installation();
  const database = await installation.startDatabase(kind);
  const [port, deadPort] = [await freePort(), await freePort()];
  const settings = {
    database,
    listen: `127.0.0.1:${port}`,
    ...budanSettings(world.url, deadPort),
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
    remove: () => installation.remove(),
  };
}

async function startFloor(world, kind) {
  const installation = new Installation();
  return startPeer(installation, 'floor', await installation.startDatabase(kind), world, ['intake']);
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
