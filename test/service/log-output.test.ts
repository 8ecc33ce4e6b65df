import { execFileSync } from 'node:child_process';
import { closeSync, constants, createReadStream, existsSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { afterTest } from '../support/cleanup.ts';
import { freePort } from '../support/mysql-server.js';
import { launchBudan } from '../support/processes.ts';
import { eventually } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

const ORDERS = 30;
const LINES_PER_ORDER = 10;
const testWithDevFull = existsSync('/dev/full') ? test : test.skip;

function opened(path: string, flags) {
  const fd = openSync(path, flags);
  afterTest(() => closeSync(fd));
  return fd;
}

/** A named pipe that is open, and that nobody reads. */
function unreadPipe(world, name: string) {
  const path = join(world.folder, name);
  execFileSync('mkfifo', [path]);
  return { path, fd: opened(path, constants.O_RDWR) };
}

/** Fills orders on a node whose module logs and prints 30 MB in all. */
async function chattyNode(world, outputs, lineBytes = 100_000) {
  const path = world.write(
    'chatty.mjs',
    `export default ({ builtIn }) => ({ execute(task, call) {
      for (let line = 0; line < ${LINES_PER_ORDER}; line++) call.log.info('x'.repeat(${lineBytes}));
      console.error('y'.repeat(10_000));
      return builtIn.execute(task, call);
    } });`,
  );
  const listen = `127.0.0.1:${await freePort()}`;
  world.configure({ listen, strategies: { RECEIVED: path } }).url = `http://${listen}`;
  const node = launchBudan(['serve', '--config', world.configFile], outputs);
  await eventually(() => fetch(`${world.url}/healthz`, { signal: AbortSignal.timeout(2000) }));
  for (let serial = 0; serial < ORDERS; serial++) await world.place(orderNumber(serial));
  await world.expectCleanLedger({ succeeded: ORDERS });
  return node;
}

async function stop(node) {
  node.child.kill('SIGTERM');
  await eventually(() => expect(node.child.exitCode).toBe(0));
  return node.ended;
}

/** The module's lines, one for each finished order, and `listening`. */
const LINES_BEFORE_STOP = ORDERS * (LINES_PER_ORDER + 1) + 1;

testWithDevFull('a full disk under both outputs stops no order, and no exit', async () => {
  const full = opened('/dev/full', 'w');
  await stop(await chattyNode(await World.create(), { stdout: full, stderr: full }));
});

testWithDevFull('a log that never could be written is counted on standard error at exit', async () => {
  const { stderr } = await stop(await chattyNode(await World.create(), { stdout: opened('/dev/full', 'w') }));
  expect(JSON.parse(stderr.trimEnd().split('\n').at(-1)).dropped).toBeGreaterThanOrEqual(
    LINES_BEFORE_STOP + 2,
  );
});

test('pipes that nobody reads stop no order, and no exit', async () => {
  const world = await World.create();
  await stop(
    await chattyNode(world, { stdout: unreadPipe(world, 'out').fd, stderr: unreadPipe(world, 'err').fd }),
  );
});

test('a reader that comes back gets whole lines, and the number of those that were dropped', async () => {
  const world = await World.create();
  const pipe = unreadPipe(world, 'out');
  await chattyNode(world, { stdout: pipe.fd });
  let text = '';
  createReadStream(pipe.path, 'utf8').on('data', (chunk) => (text += chunk));
  await eventually(() => expect(text.slice(-200)).toMatch(/dropped log lines.*\n$/));

  const lines = text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  const { dropped } = lines.at(-1);
  expect(dropped).toBeGreaterThan(100);
  expect(lines.filter(({ msg }) => /^(x|order finished|listening)/.test(msg)).length + dropped).toBe(
    LINES_BEFORE_STOP,
  );
});

test('a log file is complete after a normal exit', async () => {
  const world = await World.create();
  const path = join(world.folder, 'log');
  await stop(await chattyNode(world, { stdout: opened(path, 'w') }, 1));
  const log = readFileSync(path, 'utf8');
  expect(log.match(/order finished/g)).toHaveLength(ORDERS);
  expect(log).toMatch(/"stopped"}\n$/);
});
