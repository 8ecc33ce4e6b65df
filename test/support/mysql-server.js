import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { createConnection } from 'mysql2/promise';

const run = promisify(execFile);

export function findOnPath(...names) {
  // Debian keeps servers in /usr/sbin, which only root has on PATH.
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).find(existsSync);
}

export const serverBinary = findOnPath('mariadbd', 'mysqld');

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export async function query(url, sql) {
  const connection = await createConnection(url);
  try {
    return (await connection.query(sql))[0];
  } finally {
    await connection.end();
  }
}

/** A MariaDB or MySQL server of our own, in a temporary folder. */
export class ThrowawayServer {
  #folder = mkdtempSync(join(tmpdir(), 'budan-mysql-'));
  #options = ['--no-defaults', `--datadir=${join(this.#folder, 'data')}`, `--user=${userInfo().username}`];
  #process;
  #port;

  static async create() {
    const server = new ThrowawayServer();
    await server.#install();
    await server.start();
    return server;
  }

  get url() {
    return `mysql://root@127.0.0.1:${this.#port}`;
  }

  async start(moreOptions = []) {
    const listening = [
      '--bind-address=127.0.0.1',
      `--port=${this.#port}`,
      `--socket=${join(this.#folder, 'socket')}`,
    ];
    this.#process = spawn(
      serverBinary,
      [...this.#options, ...listening, '--loose-mysqlx=OFF', ...moreOptions],
      {
        stdio: 'ignore',
      },
    );
    for (let tries = 0; ; tries++) {
      try {
        return await query(this.url, 'select 1');
      } catch (error) {
        if (tries === 300 || this.#process.exitCode !== null) throw error;
        await sleep(100);
      }
    }
  }

  /** root would write through `read_only`. */
  async createDatabaseWithUser() {
    for (const statement of [
      'create database budan',
      "create user budan@'127.0.0.1'",
      "grant all on budan.* to budan@'127.0.0.1'",
    ])
      await query(this.url, statement);
    return `${this.url.replace('root', 'budan')}/budan`;
  }

  async kill() {
    if (this.#process.exitCode !== null || this.#process.signalCode !== null) return;
    this.#process.kill('SIGKILL');
    await once(this.#process, 'exit');
  }

  async remove() {
    await this.kill();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  async #install() {
    this.#port = await freePort();
    const { stdout: version } = await run(serverBinary, ['--version']);
    if (!version.includes('MariaDB')) return run(serverBinary, [...this.#options, '--initialize-insecure']);
    const installer =
      findOnPath('mariadb-install-db') ?? join(dirname(serverBinary), '../scripts/mariadb-install-db');
    return run(installer, [...this.#options, '--auth-root-authentication-method=normal', '--skip-test-db']);
  }
}
