import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, query, ThrowawayServer } from '../test/support/mysql-server.js';
import { TcpRelay } from '../test/support/tcp-relay.js';

/** The processes and the folder of one system under test. Their output goes to a file, as it would in production. */
export class Installation {
  folder = mkdtempSync(join(tmpdir(), 'budan-bench-'));
  #children = [];
  #mysql;
  #relay;

  /** Removes what has been started if the rest fails to. */
  static async with(setUp) {
    const installation = new Installation();
    try {
      return { ...(await setUp(installation)), remove: () => installation.remove() };
    } catch (error) {
      await installation.remove();
      throw error;
    }
  }

  async start(command, args, port, options) {
    const output = openSync(join(this.folder, 'output.log'), 'a');
    const child = spawn(command, args, {
      cwd: this.folder,
      stdio: ['ignore', output, 'inherit'],
      ...options,
    });
    await once(child, 'spawn');
    this.#children.push(child);
    for (let tries = 0; port && !(await isListening(port)); tries++) {
      if (tries === 600 || child.exitCode !== null)
        throw new Error(`${command} ${args.join(' ')} did not start`);
      await sleep(50);
    }
    return child;
  }

  /** Resolves to the URL of an empty database for budan. With `distanceMs`, MySQL is behind a relay that delays its answers. */
  async startDatabase(kind, distanceMs) {
    if (kind === 'sqlite') return `sqlite:${join(this.folder, 'budan.db')}`;
    this.#mysql = await ThrowawayServer.create();
    await query(this.#mysql.url, 'create database budan');
    const url = `${this.#mysql.url}/budan`;
    if (distanceMs === undefined) return url;
    this.#relay = Object.assign(await TcpRelay.to(url), { delayMs: distanceMs });
    return this.#relay.url;
  }

  async startRedis() {
    const port = await freePort();
    const durable = ['--appendonly', 'yes', '--appendfsync', 'always', '--save', ''];
    await this.start('redis-server', ['--bind', '127.0.0.1', '--port', port, ...durable], port);
    return port;
  }

  async startPostgres() {
    const [port, data] = [await freePort(), join(this.folder, 'postgres')];
    // PostgreSQL refuses to run as root.
    const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
    if (user.uid) chownSync(this.folder, user.uid, user.gid);
    execFileSync(postgresProgram('initdb'), ['-D', data, '-U', 'bench', '--auth=trust', '--no-sync'], {
      cwd: this.folder,
      ...user,
    });
    const args = ['-D', data, '-p', port, '-h', '127.0.0.1', '-k', this.folder];
    await this.start(postgresProgram('postgres'), args, port, { stdio: 'ignore', ...user });
    await sleep(500);
    return `postgres://bench@127.0.0.1:${port}/postgres`;
  }

  async remove() {
    for (const child of this.#children.reverse()) {
      if (child.kill('SIGINT')) await once(child, 'exit');
    }
    this.#relay?.close();
    await this.#mysql?.remove();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

export function peakMegabytes(pid) {
  return (Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) * 1024) / 1e6;
}

/** Debian keeps PostgreSQL's programs off the PATH. */
function postgresProgram(name) {
  const root = '/usr/lib/postgresql';
  return existsSync(root) ? join(root, readdirSync(root).at(-1), 'bin', name) : name;
}

function isListening(port) {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
