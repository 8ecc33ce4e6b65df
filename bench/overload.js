import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';
import { percentile, printTable, rounded } from './figures.js';
import { startBudan } from './systems.js';
import { ORDERS } from './throughput.js';

const DURATION_MS = 60_000;
const CONNECTIONS = 1024;

export async function overload(world, { databases }) {
  const rows = [];
  for (const kind of databases) {
    const system = await startBudan(world, kind);
    try {
      await world.order(system.url, ORDERS);
      const { perSecond } = await world.order(system.url, ORDERS);
      rows.push([kind, ...(await offer(world, system.url, 2 * perSecond))]);
    } finally {
      await system.remove();
    }
  }
  const heading = [
    'Database',
    'Offered/s',
    'Finished/s',
    'Acknowledged',
    '"Send again"',
    'Answer p99, ms',
    'Slowest, ms',
    'Over 500 ms',
    'Lost',
  ];
  printTable('Twice the rate that it can finish, for 60 s', heading, rows);
}

/** Orders leave on a fixed schedule whatever the answers do, and each is timed from when it was due to leave. */
async function offer(world, url, perSecond) {
  const pool = new Pool(url, { connections: CONNECTIONS });
  // Opened beforehand: a busy Node process accepts only one connection in each turn of its event loop.
  const open = async () => (await pool.request({ method: 'GET', path: '/healthz' })).body.dump();
  await Promise.all(Array.from({ length: CONNECTIONS }, open));
  const total = Math.floor((perSecond * DURATION_MS) / 1000);
  const answerMs = [];
  const putOff = [];
  const send = async (dueAt) => {
    const order = world.newOrder();
    if ((await world.send(pool, order)) === 503) putOff.push(order.outOrderId);
    answerMs.push(performance.now() - dueAt);
  };

  const startedAt = performance.now();
  const dueAt = (index) => startedAt + (index * 1000) / perSecond;
  for (let sent = 0; sent < total; await sleep(1)) {
    for (const now = performance.now(); sent < total && dueAt(sent) <= now; sent++) void send(dueAt(sent));
  }
  const finished = total - world.awaited.size;
  await pool.close();
  while (answerMs.length < total) await sleep(10);

  for (const outOrderId of putOff) world.awaited.delete(outOrderId);
  await world.untilAllDone(300_000);
  const lost = world.awaited.size;
  world.awaited.clear();
  const late = answerMs.filter((ms) => ms > 500).length;
  return [
    perSecond,
    (finished * 1000) / DURATION_MS,
    total - putOff.length,
    putOff.length,
    percentile(answerMs, 0.99),
    percentile(answerMs, 1),
    late,
    lost,
  ].map(rounded);
}
