// What a merchant's real suppliers, platforms and networks make budan wait for.
import { median, percentile, printTable, rounded, spread } from './figures.js';
import { peakMegabytes } from './processes.js';
import { withBudan } from './systems.js';
import { ORDERS } from './throughput.js';
import { after } from './world.js';

const OFFERED = { perSecond: 1000, durationMs: 60_000, lastMs: 20_000 };
const DISTANCE_MS = 2;
const RETRY_DELAYS_MS = [300, 500, 700];

export async function slow(world, { databases }) {
  const rows = [];
  const { perSecond, durationMs, lastMs } = OFFERED;
  for (const kind of databases) {
    const calledBackAt = [];
    const platform = (answer) => after(200)(() => (calledBackAt.push(performance.now()), answer()));
    await withBudan(world, kind, {}, ({ url, pid }) =>
      world.having({ supplier: after(2000), platform }, async () => {
        const { total, putOff, answerMs } = await world.offer(url, perSecond, durationMs);
        const endedAt = performance.now();
        const lately = calledBackAt.filter((at) => at > endedAt - lastMs).length;
        await world.untilAllDone(120_000);
        const figures = [
          (lately * 1000) / lastMs,
          total - putOff - world.awaited.size,
          (performance.now() - endedAt) / 1000,
        ];
        rows.push([kind, ...[...figures, percentile(answerMs, 0.99), peakMegabytes(pid)].map(rounded)]);
        world.awaited.clear();
      }),
    );
  }
  printTable(
    `${perSecond} orders a second for ${durationMs / 1000} s; the supplier takes 2 s, and the platform 200 ms`,
    [
      'Database',
      `Finished/s in the last ${lastMs / 1000} s`,
      'Finished',
      'Seconds after the last order',
      'Ack p99, ms',
      'Peak memory, MB',
    ],
    rows,
  );
}

/** Both go through the same relay, so that its own cost does not count as distance. */
export async function distance(world, { rounds }) {
  const sides = [0, DISTANCE_MS].map((distanceMs) => ({ distanceMs, rates: [] }));
  for (let round = 0; round < rounds; round++) {
    for (const { distanceMs, rates } of sides) {
      await withBudan(world, 'mysql', { distanceMs }, async ({ url }) => {
        await world.order(url, ORDERS);
        rates.push((await world.order(url, ORDERS)).perSecond);
      });
    }
  }
  printTable(
    `Fresh orders with MariaDB at a distance, median (lowest–highest) of ${rounds} rounds`,
    ['There and back, ms', 'Orders/s', 'Kept'],
    sides.map(({ distanceMs, rates }) => [
      distanceMs,
      spread(rates),
      rounded(median(rates) / median(sides[0].rates)),
    ]),
  );
}

/** Each callback is refused until its retries are used up. A retry is due when its record says so. */
export async function lateness(world, { rounds, databases }) {
  const rows = [];
  const settings = { retry: { callback: { delays: RETRY_DELAYS_MS.map((ms) => `${ms}ms`) } } };
  for (const kind of databases) {
    const lateMs = [];
    await withBudan(world, kind, { settings }, async ({ url }) => {
      for (let round = 0; round < 2 * rounds; round++) {
        const calledAt = [];
        const platform = (answer) =>
          answer(calledAt.push(performance.now()) > RETRY_DELAYS_MS.length ? undefined : 400);
        await world.having({ platform }, () => world.order(url, 1));
        lateMs.push(...RETRY_DELAYS_MS.map((delayMs, nth) => calledAt[nth + 1] - calledAt[nth] - delayMs));
      }
    });
    rows.push([kind, lateMs.length, rounded(median(lateMs)), rounded(percentile(lateMs, 1))]);
  }
  printTable(
    'How long after its delay a retry arrives at an idle service, with the jitter of up to a tenth counted as late',
    ['Database', 'Retries', 'Median, ms', 'Latest, ms'],
    rows,
  );
}
