import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Queue } from 'bullmq';
import { printTable, ratioToBest, spread } from './figures.js';
import { BUDAN, SYSTEMS, systemsNamed } from './systems.js';
import { ORDERS } from './throughput.js';

const CALLBACKS = 20_000;
/** For what a system still has to store after its last call. */
const SETTLE_MS = 1000;

/** Callbacks pile up behind a pause. They are timed from the first that arrives after it to the last. */
export async function drain(world, { rounds, only }) {
  const results = systemsNamed(only ?? ['budan', 'BullMQ']).map((name) => ({ name, perSecond: [] }));
  for (let round = 0; round < rounds; round++) {
    for (const { name, perSecond } of results) {
      const system = await SYSTEMS[name](world);
      try {
        await world.order(system.url, ORDERS);
        const resume = await (name.startsWith('budan') ? pileUpInBudan : pileUpInBullmq)(world, system);
        await sleep(SETTLE_MS);
        perSecond.push(await drainRate(world, resume));
      } finally {
        await system.remove();
      }
    }
  }
  printTable(
    `${CALLBACKS} waiting callbacks, median (lowest–highest) of ${rounds} rounds`,
    ['System', 'Callbacks/s', '× best BullMQ'],
    results.map(({ name, perSecond }) => [
      name,
      spread(perSecond),
      ratioToBest(perSecond, results, 'BullMQ'),
    ]),
  );
}

async function drainRate(world, resume) {
  if (world.awaited.size !== CALLBACKS) throw new Error('callbacks were made during the pause');
  let startedAt;
  const platform = (answer) => {
    startedAt ??= performance.now();
    answer();
  };
  return world.having({ platform }, async () => {
    const resuming = resume();
    await world.untilAllDone(120_000);
    const tookMs = performance.now() - startedAt;
    await resuming;
    if (world.awaited.size > 0) throw new Error(`${world.awaited.size} callbacks were never made`);
    return (CALLBACKS * 1000) / tookMs;
  });
}

async function pileUpInBudan(world, { url, configFile }) {
  const budan = (command) =>
    promisify(execFile)(process.execPath, [BUDAN, command, '--platform', 'shop', '--config', configFile]);
  await budan('pause');
  // A service takes a moment to notice a command's pause.
  await sleep(2 * SETTLE_MS);
  const charges = world.charges + CALLBACKS;
  await world.place(url, CALLBACKS);
  while (world.charges < charges) await sleep(50);
  return () => budan('resume');
}

async function pileUpInBullmq(world, { store }) {
  const queue = new Queue('orders', { connection: { host: '127.0.0.1', port: store } });
  await queue.pause();
  const result = { status: 'charged', supplierOrderId: 'S2026030100001', costFen: 4950 };
  await queue.addBulk(
    Array.from({ length: CALLBACKS }, () => world.newOrder()).map((order) => ({
      name: 'order',
      data: { ...order, result },
      opts: { jobId: order.outOrderId },
    })),
  );
  return () => queue.resume().then(() => queue.close());
}
