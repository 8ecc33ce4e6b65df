import { execFileSync, spawnSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { afterTest, temporaryFolder } from '../support/cleanup.ts';
import { describeMysql, newMysqlDatabase, newSqliteDatabase } from '../support/databases.ts';
import { query, serverBinary, ThrowawayServer } from '../support/mysql-server.js';
import { TcpRelay } from '../support/tcp-relay.js';
import { eventually, times } from '../support/waiting.ts';
import { ADMIN_TOKEN, orderNumber, World } from '../support/world.ts';

async function relayedDatabase() {
  const relay = await TcpRelay.to(await newMysqlDatabase());
  afterTest(() => relay.close());
  return relay;
}

async function expectRefusal(world, cause: string | RegExp) {
  await eventually(async () => {
    const ready = await fetch(`${world.url}/readyz`);
    expect([ready.status, await ready.text()]).toEqual([503, expect.stringMatching(cause)]);
  });
  expect(await world.platforms.shop.sendOnce(world.url, orderNumber(99))).toBe('send-again');
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  await eventually(async () =>
    expect(await (await fetch(`${world.service.adminUrl}/metrics`, { headers })).text()).toMatch(
      /database_up 0/,
    ),
  );
}

(serverBinary ? describe : describe.skip)('a MySQL server that could lose commits', () => {
  test('gets no order until each setting is mended, and the setting is named', async () => {
    const server = await ThrowawayServer.create();
    afterTest(() => server.remove());
    await server.kill();
    await server.start([
      '--log-bin=binlog',
      '--server-id=1',
      '--sync-binlog=1',
      '--innodb-flush-log-at-trx-commit=0',
    ]);
    const world = await World.start({ database: await server.createDatabaseWithUser() });
    const settings = [
      ['innodb_flush_log_at_trx_commit', 0, 1],
      ['innodb_flush_log_at_trx_commit', 2, 1],
      ['sync_binlog', 0, 1],
      ['binlog_format', 'STATEMENT', 'ROW'],
    ];

    for (const [index, [name, wrong, right]] of settings.entries()) {
      await query(server.url, `set global ${name} = ${wrong}`);
      await expectRefusal(world, `${name} is ${wrong}`);
      await query(server.url, `set global ${name} = ${right}`);
      await world.place(orderNumber(index));
      await world.expectCleanLedger({ succeeded: index + 1 });
    }

    // Its data can be moved to a better server, but only with its witnesses.
    await world.cliJson('pause', '--all');
    await world.place(orderNumber(9));
    await world.stop();
    await query(server.url, 'set global sync_binlog = 0');
    const copyWith = async (stateFolder) =>
      world.configure({ stateFolder }).cli('db', 'copy', '--to', await newSqliteDatabase());
    expect((await copyWith(temporaryFolder())).stderr).toContain('nothing shows that');
    expect(await copyWith(undefined)).toMatchObject({ code: 0 });
  });
});

describeMysql('a MySQL server', () => {
  test('whose SKIP LOCKED takes no lock does not let two nodes charge one order', async () => {
    const relay = await relayedDatabase();
    relay.toServer = (text) =>
      text.replace(/for update skip locked/gi, (clause) => ' '.repeat(clause.length));
    // A slow link and few slots keep both nodes at the same rows, for longer than they take to hear of the resume.
    relay.delayMs = 10;
    const world = await World.create({ database: relay.url, suppliers: { own: { concurrency: 4 } } });
    await world.serveInProcessOfItsOwn();
    await world.serve();
    await world.cliJson('pause', '--supplier', 'own');
    await Promise.all(times(200, (index) => world.place(orderNumber(index))));

    await world.cliJson('resume', '--all');

    await world.expectCleanLedger({ succeeded: 200 });
  });

  test('that lacks SKIP LOCKED, as MariaDB before 10.6 does, is refused at every start', async () => {
    const relay = await relayedDatabase();
    const world = await World.start({ database: relay.url });
    await world.cliJson('pause', '--supplier', 'own');
    await world.place(orderNumber(1));
    await world.stop();
    await world.cliJson('resume', '--all');

    relay.toServer = (text) => text.replace(/skip locked/gi, 'skip l0cked');

    await expect(world.serve()).rejects.toThrow('budan needs MySQL 8.0.17 or MariaDB 10.6');
    expect(world.suppliers.own.calls).toEqual([]);
  });
});

/** A disk that is small enough to fill takes the right to mount one, which few users have. */
const canMount = spawnSync('unshare', ['--mount', 'true']).status === 0;

(canMount ? describe : describe.skip)('SQLite on a disk that is full', () => {
  test('takes no order, says so everywhere without flooding the log, and goes on when there is room', async () => {
    const disk = temporaryFolder();
    execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=16m', 'tmpfs', disk]);
    afterTest(() => execFileSync('umount', ['--lazy', disk]));
    const world = await World.start({ database: `sqlite:${join(disk, 'budan.db')}` });
    await world.place(orderNumber(1));
    await world.expectCleanLedger();

    expect(() => writeFileSync(join(disk, 'filler'), Buffer.alloc(16 * 2 ** 20))).toThrow(/ENOSPC/);

    await expectRefusal(world, /full/);
    const linesBefore = world.logLines.length;
    expect((await world.cli('status')).stdout).toMatch(/DATABASE: .*full/);
    expect(world.logLines.length - linesBefore).toBeLessThan(5);
    rmSync(join(disk, 'filler'));
    await world.place(orderNumber(2));
    await world.expectCleanLedger({ succeeded: 2 });
  });
});

(process.platform === 'linux' ? describe : describe.skip)('SQLite whose writes the system refuses', () => {
  test('takes no order, says so without flooding the log, and goes on when they are let through', async () => {
    const world = await World.create();
    const { child, output } = await world.serveInProcessOfItsOwn();
    const limitFileSize = (bytes) => execFileSync('prlimit', [`--pid=${child.pid}`, `--fsize=${bytes}:`]);
    await world.place(orderNumber(1));
    await world.expectCleanLedger();

    limitFileSize(0);

    await eventually(async () => {
      const ready = await fetch(`${world.url}/readyz`);
      expect([ready.status, await ready.text()]).toEqual([503, expect.stringContaining('be written')]);
    });
    const logged = output.stdout.length;
    for (let index = 2; index < 50; index++)
      expect(await world.platforms.shop.sendOnce(world.url, orderNumber(index))).toBe('send-again');
    expect(output.stdout.slice(logged).split('\n').length).toBeLessThan(10);
    limitFileSize('unlimited');
    await world.place(orderNumber(2));
    await world.expectCleanLedger({ succeeded: 2 });
  });
});
