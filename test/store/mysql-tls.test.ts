import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { parseConfig } from '#src/app/config/load.js';
import { query, serverBinary, ThrowawayServer } from '../support/mysql-server.js';
import { World } from '../support/world.ts';

const parse = (database) => parseConfig(`database: '${database}'`, '/etc/budan', {});
const LOCAL = 'mysql://budan:hunter2@127.0.0.1/budan';

test.each([
  ['mysql://budan:hunter2%zz@127.0.0.1/budan', 'database has a "%" in its password; write it as %25'],
  ['mysql://budan:12/a?hunter2=@127.0.0.1/budan', 'special characters percent-encoded'],
  [`${LOCAL}?sslMode=REQUIRED`, 'unknown option sslMode; for TLS there are ssl-mode'],
  [`${LOCAL}?conectionLimit=2`, 'unknown option conectionLimit'],
  [`${LOCAL}?ssl-mode=REQUIRE`, 'not one of DISABLED'],
  [`${LOCAL}?ssl-mode=DISABLED&ssl-mode=REQUIRED`, 'ssl-mode twice'],
  [`${LOCAL}?ssl-mode=VERIFY_CA`, 'needs ssl-ca'],
  [`${LOCAL}?ssl-mode=VERIFY_IDENTITY`, 'host name'],
  [`${LOCAL}?ssl-mode=PREFERRED&ssl-ca=ca.pem`, 'allows plain text'],
  [`${LOCAL}?ssl-mode=REQUIRED&ssl=false`, 'keep one kind'],
  [`${LOCAL}?ssl=true`, 'write ssl-mode=REQUIRED'],
])('%s is refused, without its password', (database, message) => {
  expect(() => parse(database)).toThrow(message);
  expect(() => parse(database)).not.toThrow('hunter2');
});

test('db copy holds its target to the same rules', async () => {
  const world = await World.create();
  expect(await world.cli('db', 'copy', '--to', 'mysql://budan:100%@127.0.0.1/budan')).toMatchObject({
    code: 2,
    stderr: 'budan: --to has a "%" in its password; write it as %25\n',
  });
});

(serverBinary ? describe : describe.skip)('a server of our own', () => {
  let folder, server, url;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'budan-tls-'));
    for (const name of ['localhost', 'other']) {
      const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.pem`;
      execFileSync('openssl', request.split(' '), { cwd: folder, stdio: 'ignore' });
    }
    server = await ThrowawayServer.create();
    url = await server.createDatabaseWithUser();
  }, 180_000);

  afterAll(async () => {
    await server?.remove();
    rmSync(folder, { recursive: true });
  });

  async function restart(options: string[], requirement: string) {
    await server.kill();
    await server.start(options);
    await query(server.url, `alter user budan@'127.0.0.1' require ${requirement}`);
  }

  /** The account lets no plain connection in. */
  const restartWithTls = (name: string) =>
    restart([`--ssl-cert=${join(folder, `${name}.pem`)}`, `--ssl-key=${join(folder, `${name}.key`)}`], 'ssl');

  async function status(options: string, database = url) {
    const world = await World.create({ database: `${database}?${options}` });
    for (const name of ['localhost.pem', 'other.pem'])
      copyFileSync(join(folder, name), join(world.folder, name));
    const { code, stderr } = await world.cli('status');
    return code === 0 ? 'connected' : stderr;
  }
  const isMariadb = () => execFileSync(serverBinary, ['--version']).includes('MariaDB');
  const byName = () => url.replace('127.0.0.1', 'localhost');

  test('without TLS is used only by a URL that allows plain text', async () => {
    await restart([isMariadb() ? '--skip-ssl' : '--tls-version='], 'none');
    expect(await status('ssl-mode=REQUIRED')).toContain('demands TLS');
    const world = await World.start();
    await world.stop();
    expect((await world.cli('db', 'copy', '--to', `${url}?ssl-mode=REQUIRED`)).stderr).toContain(
      'demands TLS',
    );
    expect(await query(url, 'show tables')).toEqual([]);
    expect(await status('ssl-mode=PREFERRED')).toBe('connected');
    expect(await status('ssl-mode=disabled&connectionLimit=2&charset=utf8mb4')).toBe('connected');
  }, 180_000);

  test('with TLS is used encrypted, and its certificate is checked as the URL says', async () => {
    await restartWithTls('localhost');
    expect(await status('ssl-mode=REQUIRED')).toBe('connected');
    expect(await status('ssl-mode=PREFERRED')).toBe('connected');
    expect(await status('ssl={"rejectUnauthorized":false}')).toBe('connected');
    expect(await status('ssl-mode=DISABLED')).toContain('Access denied');
    expect(await status('ssl-mode=VERIFY_IDENTITY&ssl-ca=localhost.pem', byName())).toBe('connected');
    expect(await status('ssl-mode=VERIFY_IDENTITY', byName())).toContain("check the server's certificate");
    const wrongPassword = url.replace('budan@', 'budan:100%41@');
    expect(await status('ssl-mode=REQUIRED', wrongPassword)).toContain('write it as %25');
    expect(await status('', wrongPassword)).toContain(
      isMariadb() ? 'Access denied' : 'add ssl-mode=REQUIRED',
    );
    expect(await status('ssl-ca=other.pem')).toContain("check the server's certificate");
    expect(await status('ssl-ca=missing.pem')).toContain('ssl-ca cannot be read');
  }, 180_000);

  test('with a certificate for another name passes VERIFY_CA only', async () => {
    await restartWithTls('other');
    expect(await status('ssl-mode=VERIFY_CA&ssl-ca=other.pem', byName())).toBe('connected');
    expect(await status('ssl-mode=VERIFY_IDENTITY&ssl-ca=other.pem', byName())).toContain('does not match');
  }, 180_000);
});
