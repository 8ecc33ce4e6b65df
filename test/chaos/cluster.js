import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import Sqlite from 'better-sqlite3';
import { freePort, query, ThrowawayServer } from '../support/mysql-server.js';
import { TcpRelay } from '../support/tcp-relay.js';

const MAIN = fileURLToPath(new URL('../../dist/bin/budan.js', import.meta.url));
const CRASHING_STRATEGY = fileURLToPath(new URL('crashing-strategy.js', import.meta.url));
const BEST = { routing: 'best', priceYuan: 49.9 };

export const LEASE_MS = 4000;
export const CARD_KEY = Buffer.alloc(32, 'chaos').toString('base64');

/** Real budan processes on one real database, with the sandbox as their outside world. */
export class Cluster {
  folder = mkdtempSync(join(tmpdir(), 'budan-chaos-'));
  nodes = [];
  /** Nodes that ended without being told to. */
  collapses = 0;
  server;
  relay;
  #environment = { ...process.env, CHAOS_FOLDER: this.folder };

  async start(sandbox, kind) {
    const database = kind === 'mysql' ? await this.#startMysql() : 'sqlite:budan.db';
    for (let index = 0; index < (kind === 'mysql' ? 3 : 1); index++) {
      const port = await freePort();
      const node = { url: `http://127.0.0.1:${port}`, configFile: join(this.folder, `node-${index}.yaml`) };
      writeFileSync(
        node.configFile,
        JSON.stringify({
          database,
          listen: `127.0.0.1:${port}`,
          stateFolder: `state-${index}`,
          ...settingsFor(sandbox),
        }),
      );
      this.nodes.push(node);
      this.launch(node);
    }
  }

  launch(node) {
    const child = spawn(process.execPath, [MAIN, 'serve', '--config', node.configFile], {
      env: this.#environment,
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    child.on('exit', (code) => (this.collapses += code === null ? 0 : 1));
    node.child = child;
  }

  async kill({ child }) {
    if (child.kill('SIGKILL')) await once(child, 'exit');
  }

  /** Resolves to the report, also when some of what was asked is refused. */
  command(...args) {
    return new Promise((resolve, reject) => {
      execFile(
        process.execPath,
        [MAIN, ...args, '--json', '--config', this.nodes[0].configFile],
        { env: this.#environment, maxBuffer: 1e8 },
        (error, stdout) => (stdout ? resolve(JSON.parse(stdout)) : reject(error)),
      );
    });
  }

  /** Reads the database itself, so that no code of budan's stands between it and a check. */
  async select(sql) {
    if (this.relay) return query(this.relay.url, sql);
    const database = new Sqlite(join(this.folder, 'budan.db'), { readonly: true });
    try {
      return database.prepare(sql).all();
    } finally {
      database.close();
    }
  }

  async remove() {
    for (const node of this.nodes) await this.kill(node);
    this.relay?.close();
    await this.server?.remove();
    rmSync(this.folder, { recursive: true, force: true });
  }

  async #startMysql() {
    this.server = await ThrowawayServer.create();
    const database = await this.server.createDatabaseWithUser();
    console.log(`three nodes on ${(await query(this.server.url, 'select version() as version'))[0].version}`);
    this.relay = await TcpRelay.to(database);
    return this.relay.url;
  }
}

function settingsFor({ settings }) {
  const impatient = (parties) =>
    Object.fromEntries(
      Object.entries(parties).map(([name, party]) => [name, { ...party, timeout: `${LEASE_MS / 2}ms` }]),
    );
  const quietPeriod = '5s';
  const policy = { delay: '200ms', multiplier: 2, maxDelay: '2s' };
  return {
    lease: `${LEASE_MS}ms`,
    quietPeriod,
    cardKey: CARD_KEY,
    logLevel: 'error',
    circuitBreaker: { failures: 50, pause: '1s' },
    retry: { recharge: policy, check: policy, callback: policy },
    strategies: Object.fromEntries(
      ['RECEIVED', 'CHARGING', 'CHARGED', 'FAILED'].map((status) => [status, CRASHING_STRATEGY]),
    ),
    platforms: impatient(settings.platforms),
    suppliers: impatient({
      ...settings.suppliers,
      fulu: { ...settings.suppliers.fulu, quietPeriod },
      shelf: { type: 'stock' },
    }),
    products: {
      phone: {
        ...BEST,
        faceValueYuan: 50,
        suppliers: [
          { name: 'juhe', carriers: ['mobile'], costYuan: 49 },
          { name: 'juhe', costYuan: 49.6 },
          { name: 'jisu', costYuan: 49.5 },
        ],
      },
      vip: {
        ...BEST,
        faceValueYuan: 50,
        suppliers: [
          { name: 'own', carriers: ['mobile', 'unicom'], costYuan: 49.2 },
          { name: 'juhe', costYuan: 49.5 },
        ],
      },
      coins: { suppliers: ['fulu', 'kss'], supplierCodes: { fulu: 10000585, kss: 12 } },
      music: { faceValueYuan: 50, suppliers: ['kss', 'fulu'], supplierCodes: { kss: 13 } },
      'card-bought': {
        ...BEST,
        delivers: 'cards',
        suppliers: ['own', 'fulu'],
        supplierCodes: { fulu: 10000586 },
      },
      'card-stocked': { delivers: 'cards', suppliers: ['shelf'], retry: { recharge: { maxRetries: 2 } } },
      'card-either': { delivers: 'cards', suppliers: ['shelf', 'kss'], supplierCodes: { kss: 14 } },
    },
  };
}
