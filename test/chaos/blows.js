import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { query } from '../support/mysql-server.js';
import { LEASE_MS } from './cluster.js';

const SPELL_MS = 2000;

const TO_NODES = {
  async SIGKILL(cluster, node) {
    await cluster.kill(node);
    cluster.launch(node);
  },
  async 'SIGSTOP past the lease'(_, { child }) {
    child.kill('SIGSTOP');
    await sleep(LEASE_MS + 1000);
    child.kill('SIGCONT');
  },
  async 'worker thread crash'({ folder }) {
    writeFileSync(join(folder, 'crash-a-thread'), '');
  },
};

/** Each resolves when its cause is gone again. */
export const BLOWS = {
  mysql: {
    ...TO_NODES,
    async 'database crash'({ server }) {
      await server.kill();
      await server.start();
    },
    async 'read-only spell'({ server }) {
      await query(server.url, 'set global read_only = 1');
      await sleep(SPELL_MS);
      await query(server.url, 'set global read_only = 0');
    },
    async 'silent connections'({ relay }) {
      relay.setSilent(true);
      await sleep(SPELL_MS);
      relay.setSilent(false);
    },
  },
  sqlite: {
    ...TO_NODES,
    async 'write lock held by another process'({ folder }) {
      const other = new Sqlite(join(folder, 'budan.db'), { timeout: 30_000 }).exec('begin immediate');
      await sleep(LEASE_MS + 1000);
      other.close();
    },
  },
};
