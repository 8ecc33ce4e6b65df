import { median, percentile, printTable, rounded, spread } from './figures.js';
import { SYSTEMS } from './systems.js';

export const ORDERS = 10_000;

/** The systems take turns, each time freshly started on an empty store, and warmed up. */
export async function throughput(world, { rounds, only }) {
  const results = Object.keys(SYSTEMS)
    .filter((name) => only?.some((word) => name.includes(word)) ?? true)
    .map((name) => ({ name, perSecond: [], ackP99: [] }));
  for (let round = 0; round < rounds; round++) {
    for (const { name, perSecond, ackP99 } of results) {
      const system = await SYSTEMS[name](world);
      try {
        await world.order(system.url, ORDERS);
        const run = await world.order(system.url, ORDERS);
        perSecond.push(run.perSecond);
        ackP99.push(percentile(run.ackMs, 0.99));
      } finally {
        await system.remove();
      }
    }
  }

  const ratio = (rates, peer) => {
    const best = Math.max(
      ...results.filter(({ name }) => name.startsWith(peer)).map(({ perSecond }) => median(perSecond)),
    );
    return best > 0 ? rounded(median(rates) / best) : '';
  };
  printTable(
    `${ORDERS} orders on 64 connections, median (lowest–highest) of ${rounds} rounds`,
    ['System', 'Orders/s', '× best BullMQ', '× pg-boss', 'Ack p99, ms'],
    results.map(({ name, perSecond, ackP99 }) => [
      name,
      spread(perSecond),
      ratio(perSecond, 'BullMQ'),
      ratio(perSecond, 'pg-boss'),
      spread(ackP99),
    ]),
  );
}
