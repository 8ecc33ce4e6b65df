// Wrote format-1.db and format-1.sql. It needs a built checkout of release 0.1.0 (commit 8bf88fb), and MariaDB:
//
//   faketime '2025-03-01 10:00:00 +0800' node test/upgrade/write-format-1.js PATH_TO_RELEASE
//
// The date is in the past so that every delay and lease in the fixtures has run out on any machine.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import Database from 'better-sqlite3';
import { freePort, query, ThrowawayServer } from '../support/mysql-server.js';
import { format1Settings } from './format-1-settings.js';

const run = promisify(execFile);
const released = (path) => resolve(process.argv[2], 'dist/src', path);
const { Ledger } = await import(released('sandbox/ledger.js'));
const { Shop } = await import(released('sandbox/shop.js'));
const { HttpSupplier } = await import(released('sandbox/http-supplier.js'));
const { statementOf } = await import(released('sandbox/statement.js'));

/** Keeps this machine's names out of the fixtures. */
const ANONYMOUS = `data:text/javascript,import os from 'node:os'; import module from 'node:module';
  os.hostname = () => 'node-1'; os.userInfo = () => ({ username: 'operator' }); module.syncBuiltinESMExports();`;
const NO_RETRY = { maxRetries: 0 };
const SLOW = { delay: '5m' };

async function fill(database, folder) {
  const ledger = new Ledger();
  const shop = await new Shop('shop', ledger).start();
  const own = await new HttpSupplier('own', ledger).start();
  const spare = await Object.assign(new HttpSupplier('spare', ledger), { deduplicates: true }).start();
  const hooks = createServer(({ url }, response) => response.writeHead(url === '/erp' ? 500 : 200).end());
  await once(hooks.listen(0, '127.0.0.1'), 'listening');
  const hooksUrl = `http://127.0.0.1:${hooks.address().port}`;
  const listen = `127.0.0.1:${await freePort()}`;

  const command = (...args) => ['--import', ANONYMOUS, released('cli/main.js'), ...args];
  const budan = (...args) =>
    run(process.execPath, command(...args, '--json'), { cwd: folder }).then(
      ({ stdout }) => JSON.parse(stdout),
      (error) => (error.code === 3 ? JSON.parse(error.stdout) : Promise.reject(error)),
    );
  const write = (name, text) => writeFileSync(join(folder, name), text);
  const serve = async (retry) => {
    const settings = format1Settings(folder, { shop, own, spare, webhookUrl: `${hooksUrl}/erp` });
    for (const supplier of Object.values(settings.suppliers)) supplier.timeout = '1m';
    const alerts = { webhookUrl: `${hooksUrl}/alerts` };
    const more = { database, listen, retry, alerts, lease: '2m', quietPeriod: '1ms' };
    write('budan.yaml', JSON.stringify({ ...settings, ...more }));
    const node = spawn(process.execPath, command('serve'), {
      cwd: folder,
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    while (!(await fetch(`http://${listen}/readyz`).catch(() => undefined))?.ok) {
      if (node.exitCode !== null) throw new Error('the service did not start');
      await sleep(100);
    }
    return node;
  };
  const place = async (outOrderId, { product = 'vip', supplier, platform } = {}) => {
    own.script = ({ kind }) => (kind === 'charge' ? supplier : undefined);
    shop.script = () => platform;
    await shop.place(`http://${listen}`, { outOrderId, product, account: `account-${outOrderId}` });
    await sleep(1000);
  };
  const post = async (app, path, body) => {
    const headers = { authorization: `Bearer ${app}-app-token` };
    const options = { method: 'POST', headers, body: JSON.stringify(body) };
    return (await fetch(`http://${listen}/messages${path}`, options)).json();
  };
  const message = (id, fields) => ({ id, topic: 'note', payload: { id, text: '话费 🙂' }, ...fields });
  const send = (id, fields) => post('shop', '', message(id, { to: 'crm', ...fields }));
  const sendAndPull = async (id, fields) => {
    await send(id, fields);
    return (await post('crm', '/pull', { wait: '5s' })).messages[0].receipt;
  };

  // With no retries to spend, what goes wrong is parked.
  let node = await serve({ recharge: NO_RETRY, callback: NO_RETRY, check: { delay: '20ms' } });
  for (const number of ['succeeded', 'billed-more', 'billed-as-failed']) await place(number);
  await place('declined', { supplier: 'bad-account' });
  await place('refused', { product: 'no-such-product' });
  await place('parked-untold', { platform: 'refuse' });
  await place('parked-exhausted', { product: 'scarce', supplier: 'decline' });
  await place('parked-unknown', { supplier: 'drop-request' });
  await sleep(3000);
  node.kill();
  await once(node, 'exit');

  const [matching, dearer, reversed] = own.bookings.values();
  write('first.csv', statementOf([matching]));
  write(
    'second.csv',
    statementOf([matching, { ...dearer, costFen: 4990 }, { ...reversed, outcome: 'failed' }]),
  );
  await budan('reconcile', '--supplier', 'own', '--date', '2025-02-28', 'first.csv');
  write('first.csv', statementOf([{ ...matching, requestId: 'NOT-FROM-BUDAN-1' }]));
  await budan('reconcile', '--supplier', 'own', '--date', '2025-02-28', 'first.csv');
  const { differences } = await budan('reconcile', '--supplier', 'own', '--date', '2025-03-01', 'second.csv');
  const { id } = differences.find(({ kind }) => kind === 'status-mismatch');
  await budan('discrepancies', 'close', id, '--note', '供应商已更正');
  write(
    'old.csv',
    'outOrderId,status,product,account\nimported,PDD6,vip,account-imported\nparked-imported,PDD1,vip,account-parked-imported\n',
  );
  await budan('orders', 'import', 'old.csv', '--platform', 'shop');

  // With long delays, it waits.
  node = await serve({ recharge: SLOW, callback: SLOW, check: SLOW });
  await place('waiting', { supplier: 'decline' });
  await place('overdue', { supplier: 'decline' });
  await place('parked-held', { supplier: 'decline' });
  await budan('orders', 'park', 'parked-held', '--note', 'the buyer is checking the number');
  await place('charged-untold', { platform: 'refuse' });
  await place('failed-untold', { supplier: 'bad-account', platform: 'refuse' });
  own.pendingMs = 3_600_000;
  await place('pending');

  await post('crm', '/confirm', { receipt: await sendAndPull('confirmed'), result: { ok: true } });
  for (const id of ['parked', 'discarded'])
    await post('crm', '/fail', { receipt: await sendAndPull(id, { retry: 'none' }), error: 'no' });
  await budan('messages', 'discard', 'discarded', '--note', 'not needed');
  await sendAndPull('pull-claimed');
  await send('pull-waiting');
  await send('delayed', { delay: '1h' });
  await send('push-waiting', { to: 'erp' });
  const call = { provider: 'bank', direction: 'out', operation: 'pay', durationMs: 12 };
  await post('shop', '/record', message('call-succeeded', { ...call, result: 'paid' }));
  await post('shop', '/record', message('call-failed', { ...call, error: 'timed out' }));
  await budan('job', 'run', 'check-balances');
  await budan('job', 'run', 'send-alerts');

  // The node is killed with two calls in flight: one was charged, and one never arrived.
  await place('claimed-charged', { supplier: 'hang' });
  spare.script = () => new Promise(() => undefined);
  await place('claimed-unsent', { product: 'gift' });
  await budan('pause', '--supplier', 'spare', '--note', 'waiting for a top-up');
  await sleep(2000);
  await place('paused', { product: 'gift' });
  node.kill('SIGKILL');
  await once(node, 'exit');
  await Promise.all([shop.stop(), own.stop(), spare.stop()]);
  hooks.close();
}

async function writeSqlite(folder) {
  await fill('sqlite:budan.db', folder);
  const target = join(import.meta.dirname, 'format-1.db');
  rmSync(target, { force: true });
  const database = new Database(join(folder, 'budan.db'));
  database.prepare('vacuum into ?').run(target);
  database.close();
}

async function writeMysql(folder) {
  const server = await ThrowawayServer.create();
  try {
    await query(server.url, 'create database budan');
    await fill(`${server.url}/budan`, folder);
    const connection = ['--no-defaults', '--host=127.0.0.1', `--port=${new URL(server.url).port}`, '-uroot'];
    const { stdout } = await run('mariadb-dump', [...connection, '--compact', 'budan']);
    // Each server reads one of the two comments, and gets the collation that budan would have chosen on it.
    const collation = '/*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */';
    const portable = stdout.replace(/^\/\*.*\n/gm, '').replaceAll('COLLATE=utf8mb4_nopad_bin', collation);
    writeFileSync(join(import.meta.dirname, 'format-1.sql'), `SET NAMES utf8mb4;\n${portable}`);
  } finally {
    await server.remove();
  }
}

await Promise.all(
  [writeSqlite, writeMysql].map(async (writeFixture) => {
    const folder = mkdtempSync(join(tmpdir(), 'budan-format-1-'));
    await writeFixture(folder).finally(() => rmSync(folder, { recursive: true }));
  }),
);
