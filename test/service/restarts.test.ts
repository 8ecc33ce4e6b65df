// What must not be taken for a restore.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { temporaryFolder } from '../support/cleanup.ts';
import { describeEachDatabase, describeMysql, newMysqlDatabase } from '../support/databases.ts';
import { ROOT } from '../support/processes.ts';
import { eventually, times } from '../support/waiting.ts';
import { orderNumber, shortLease, World } from '../support/world.ts';

/** Leaves orders without a result, which a doubt would hold. */
async function placeWaiting(world, first = 0) {
  await world.cliJson('pause', '--supplier', 'own');
  await Promise.all(times(3, (index) => world.place(orderNumber(first + index))));
}

async function expectNoPersonNeeded(world, succeeded) {
  await world.cliJson('resume', '--all');
  await world.expectCleanLedger({ succeeded });
  expect((await world.cliJson('status')).databaseTrouble).toBeNull();
}

async function end(node, signal) {
  node.child.kill(signal);
  await node.ended;
}

describeEachDatabase('no person is needed', (newDatabase) => {
  const create = async (settings = {}) => World.create({ database: await newDatabase(), ...settings });

  test('after a stop, a kill, and commands that work on orders in between', async () => {
    const world = await create(shortLease(2000));
    const first = await world.serveInProcessOfItsOwn();
    await placeWaiting(world);
    await end(first, 'SIGTERM');
    await world.cliJson('orders', 'cancel', 'N0', '--note', 'the buyer asked');
    const second = await world.serveInProcessOfItsOwn();
    await world.cliJson('job', 'run', 'retry-failed-orders');
    await placeWaiting(world, 3);
    await end(second, 'SIGKILL');

    await world.serve();

    await expectNoPersonNeeded(world, 5);
  });

  test('after `db copy`, while the source charges nothing', async () => {
    const world = await World.start();
    await placeWaiting(world);
    await world.stop();
    const [source, database] = [world.settings.database, await newDatabase()];

    await world.cliJson('db', 'copy', '--to', database);

    await expectNoPersonNeeded(await world.configure({ database }).serve(), 3);
    await world.restart({ database: source });
    await world.cliJson('resume', '--all');
    await world.runJob({ ignoreDueTime: true });
    expect((await world.cliJson('status')).databaseTrouble).toMatchObject({ kind: 'copied' });
    expect(world.ledger.audit().chargedTwice).toEqual([]);
  });

  test('when stateFolder is lost while no order is unfinished', async () => {
    const world = await (await create()).serve();
    await world.place(orderNumber(9));
    await world.expectCleanLedger();

    await world.restart({ stateFolder: temporaryFolder() });
    await placeWaiting(world);

    await expectNoPersonNeeded(world, 4);
  });
});

describeMysql('no person is needed on MySQL', () => {
  test('in a rolling restart onto machines that have no witness', async () => {
    const world = await World.create({ database: await newMysqlDatabase() });
    const old = await world.serveInProcessOfItsOwn();
    await placeWaiting(world);

    await world.configure({ stateFolder: temporaryFolder() }).serve();
    await eventually(() => expect(world.logs.map(({ msg }) => msg)).toContain('the database is vouched for'));
    await end(old, 'SIGTERM');

    await expectNoPersonNeeded(world, 3);
  });

  test('when two nodes are killed, and each comes back with its own stateFolder', async () => {
    const world = await World.create({ database: await newMysqlDatabase() });
    const folders = times(2, () => temporaryFolder());
    const nodes = [];
    for (const stateFolder of folders)
      nodes.push(await world.configure({ stateFolder }).serveInProcessOfItsOwn());
    await placeWaiting(world);
    await Promise.all(nodes.map((node) => end(node, 'SIGKILL')));

    for (const stateFolder of folders) await world.configure({ stateFolder }).serveInProcessOfItsOwn();

    await expectNoPersonNeeded(world, 3);
  });
});

test('a stateFolder that cannot be written stops no order, is logged, and takes a witness once it is mended', async () => {
  const world = await World.create();
  const obstacle = join(world.folder, world.write('a-file', ''));
  const stateFolder = join(obstacle, 'state');
  await world.configure({ stateFolder }).serve();
  await world.place(orderNumber(9));
  await world.expectCleanLedger({ succeeded: 1 });
  expect(world.logs.filter(({ msg }) => msg.startsWith('stateFolder cannot be written'))).toHaveLength(1);
  await placeWaiting(world);

  rmSync(obstacle);
  await eventually(() => expect(readdirSync(stateFolder)).not.toEqual([]));
  await world.restart();

  await expectNoPersonNeeded(world, 4);
});

test('on a system that keeps no birth times a restart needs no person, and a witness that was written again vouches for nothing', async () => {
  const stateFolder = temporaryFolder();
  const world = await World.create({ stateFolder });
  const preload = JSON.stringify(join(ROOT, 'test/support/no-birth-times.cjs'));
  const serve = () => world.serveInProcessOfItsOwn({ env: { NODE_OPTIONS: `--require ${preload}` } });
  const first = await serve();
  await placeWaiting(world);
  await end(first, 'SIGTERM');

  const second = await serve();
  await expectNoPersonNeeded(world, 3);

  await placeWaiting(world, 3);
  await end(second, 'SIGTERM');
  await sleep(1100);
  // In place, as when an unpacked copy is given the old inode.
  for (const name of readdirSync(stateFolder))
    writeFileSync(join(stateFolder, name), readFileSync(join(stateFolder, name)));
  await eventually(async () =>
    expect((await world.cliJson('status')).databaseTrouble).toMatchObject({ kind: 'unvouched' }),
  );
});
