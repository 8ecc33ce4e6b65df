import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { freePort } from '../test/support/mysql-server.js';
import { Installation } from './processes.js';
import { budanSettings } from './world.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export const BUDAN = here('../dist/bin/budan.js');

/** Each starts a system on a store of its own, and resolves to its URL and a way to remove it. */
export const SYSTEMS = {
  'budan on SQLite': (world) => startBudan(world, 'sqlite'),
  'budan on MariaDB': (world) => startBudan(world, 'mysql'),
  'BullMQ, 2 workers × 64': peer('bullmq', (host) => host.startRedis(), ['intake', 'worker=64', 'worker=64']),
  'BullMQ, 1 worker × 128': peer('bullmq', (host) => host.startRedis(), ['intake', 'worker=128']),
  'BullMQ, one process × 128': peer('bullmq', (host) => host.startRedis(), ['intake,worker=128']),
  'pg-boss': peer('pg-boss', (host) => host.startPostgres(), ['intake', 'worker=128']),
};

/** Those with one of these words in their name. */
export function systemsNamed(words) {
  return Object.keys(SYSTEMS).filter((name) => words?.some((word) => name.includes(word)) ?? true);
}

/** Nothing is set but the addresses and `settings`. `prepare` may fill the database first. */
export function startBudan(world, kind, prepare, { settings: more, distanceMs } = {}) {
  return Installation.with(async (installation) => {
    const database = await installation.startDatabase(kind, distanceMs);
    const [port, deadPort] = [await freePort(), await freePort()];
    const settings = {
      database,
      stateFolder: 'state',
      listen: `127.0.0.1:${port}`,
      ...budanSettings(world.url, deadPort),
      ...more,
    };
    const configFile = join(installation.folder, 'budan.yaml');
    writeFileSync(configFile, JSON.stringify(settings));
    await prepare?.(configFile);

    const { pid } = await installation.start(process.execPath, [BUDAN, 'serve'], port);
    return { url: `http://127.0.0.1:${port}`, pid, configFile };
  });
}

export async function withBudan(world, kind, options, work) {
  const system = await startBudan(world, kind, undefined, options);
  try {
    return await work(system);
  } finally {
    await system.remove();
  }
}

function peer(name, startStore, processes) {
  return (world) =>
    Installation.with(async (installation) => {
      const [store, port] = [await startStore(installation), await freePort()];
      for (const roles of processes) {
        const args = [here(`peers/${name}.js`), store, world.url, port, roles];
        await installation.start(process.execPath, args, roles.includes('intake') && port);
      }
      return { url: `http://127.0.0.1:${port}`, store };
    });
}
