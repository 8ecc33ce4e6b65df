import { percentile, printTable, ratioToBest, spread } from './figures.js';
import { SYSTEMS, systemsNamed } from './systems.js';

export const ORDERS = 10_000;

/** The systems take turns, each time freshly started on an empty store, and warmed up. */
export async function throughput(world, { rounds, only }) {
  const results = systemsNamed(only).map((name) => ({ name, perSecond: [], ackP99: [] }));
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

  printTable(
    `${ORDERS} orders on 64 connections, median (lowest–highest) of ${rounds} rounds`,
    ['System', 'Orders/s', '× best BullMQ', '× pg-boss', 'Ack p99, ms'],
    results.map(({ name, perSecond, ackP99 }) => [
      name,
      spread(perSecond),
      ratioToBest(perSecond, results, 'BullMQ'),
      ratioToBest(perSecond, results, 'pg-boss'),
      spread(ackP99),
    ]),
  );
}
