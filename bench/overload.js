import { percentile, printTable, rounded } from './figures.js';
import { startBudan } from './systems.js';
import { ORDERS } from './throughput.js';

const DURATION_MS = 60_000;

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

async function offer(world, url, perSecond) {
  const { total, finished, putOff, answerMs } = await world.offer(url, perSecond, DURATION_MS);
  await world.untilAllDone(300_000);
  const lost = world.awaited.size;
  world.awaited.clear();
  const late = answerMs.filter((ms) => ms > 500).length;
  return [
    perSecond,
    (finished * 1000) / DURATION_MS,
    total - putOff,
    putOff,
    percentile(answerMs, 0.99),
    percentile(answerMs, 1),
    late,
    lost,
  ].map(rounded);
}
