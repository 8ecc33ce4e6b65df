import { appendFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadConfig } from '../dist/src/app/config/load.js';
import { Store } from '../dist/src/adapters/store/store.js';
import { systemClock } from '../dist/src/lib/time/clock.js';
import { dayBefore, dayOf } from '../dist/src/lib/time/zoned-time.js';
import { measureCommand } from './command.js';
import { printTable, rounded } from './figures.js';
import { fill } from './filling.js';
import { startBudan } from './systems.js';

const ROWS = 1_000_000;
const DIFFERS_EVERY = 1000;

/** The command, on a statement of every stored order, one in a thousand with another amount. */
export async function statement(world, { databases }) {
  const rows = [];
  for (const kind of databases) {
    const { configFile, remove } = await startBudan(world, kind, (file) => fill(file, 'finished', ROWS));
    try {
      const file = await writeStatement(configFile);
      rows.push([kind, ...(await reconcile(configFile, file)), ...(await reconcile(configFile, file))]);
    } finally {
      await remove();
    }
  }
  printTable(
    `Reconciling ${rounded(ROWS)} rows`,
    ['Database', 'Seconds', 'Peak memory, MB', 'The same again, seconds', 'MB'],
    rows,
  );
}

async function writeStatement(configFile) {
  const file = join(dirname(configFile), 'statement.csv');
  const store = await Store.open(loadConfig(configFile).database, systemClock);
  writeFileSync(file, '平台单号,商户订单号,充值号码,金额,状态\n');
  let serial = 0;
  for await (const orders of store.tables.pages('budan_orders')) {
    const lineOf = (order) =>
      `S${serial},${order.request_id},${order.account},${++serial % DIFFERS_EVERY ? '49.50' : '49.90'},成功\n`;
    appendFileSync(file, orders.map(lineOf).join(''));
  }
  await store.close();
  return file;
}

async function reconcile(configFile, file) {
  const today = dayOf(Date.now(), loadConfig(configFile).timezone);
  const args = ['reconcile', '--supplier', 'quick', '--date', dayBefore(today), '--until', today, file];
  const { output, seconds, megabytes } = await measureCommand(configFile, ...args);
  const { matched, differenceCount } = JSON.parse(output);
  if (differenceCount !== ROWS / DIFFERS_EVERY || matched + differenceCount !== ROWS)
    throw new Error(`${matched} matched, and ${differenceCount} differed`);
  return [rounded(seconds), rounded(megabytes)];
}
