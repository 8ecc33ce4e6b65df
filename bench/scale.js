import { loadConfig } from '../dist/src/app/config/load.js';
import { App } from '../dist/src/app/wiring/app.js';
import { median, printTable, rounded, spread } from './figures.js';
import { fill } from './filling.js';
import { peakMegabytes } from './processes.js';
import { startBudan } from './systems.js';
import { ORDERS } from './throughput.js';
import { timesOf } from './timing.js';

const PROBES = 200;
/** Those that match nothing are the hard ones. */
const CONSOLE_FILTERS = [
  {},
  { isParked: true },
  { isParked: false },
  { isUnfinished: true },
  { platform: 'other' },
  { supplier: 'dead' },
  { supplier: 'quick', platform: 'shop' },
  { supplier: 'quick', platform: 'other' },
  { statuses: ['FAILED_NOTIFIED'] },
  { statuses: ['FAILED_NOTIFIED'], platform: 'shop' },
  { statuses: ['CHARGED_NOTIFIED'], supplier: 'dead' },
  { statuses: ['CALLBACK_FAILED', 'CHARGED_NOTIFIED'] },
  { receivedUntil: 1 },
];

export async function backlog(world, { rounds, databases }) {
  const rows = [];
  for (const kind of databases) {
    await sideBySide(world, kind, rounds, 'stuck', [0, 1_000_000], ([empty, full]) => {
      const share = median(full.rates) / median(empty.rates);
      rows.push([
        kind,
        spread(empty.rates),
        spread(full.rates),
        `${rounded(100 * share)}%`,
        rounded(peakMegabytes(full.pid)),
      ]);
    });
  }
  printTable(
    'Fresh orders/s beside 1,000,000 due records at a dead supplier',
    ['Database', 'No backlog', 'Backlog', 'Kept', 'Peak memory, MB'],
    rows,
  );
}

export async function archive(world, { rounds, databases }) {
  const rows = [];
  for (const kind of databases) {
    await sideBySide(world, kind, rounds, 'finished', [100_000, 1_000_000], async (sides) => {
      for (const { count, rates, ...side } of sides) {
        const share = `${rounded((100 * median(rates)) / median(sides[0].rates))}%`;
        // The first time round only warms this process up.
        await idleCosts(side);
        rows.push([kind, rounded(count), spread(rates), share, ...(await idleCosts(side))]);
      }
    });
  }
  printTable(
    'With finished orders stored',
    [
      'Database',
      'Stored',
      'Orders/s',
      'Kept',
      'Idle tick, ms',
      'By number, ms',
      'By account, ms',
      'Slowest console list, ms',
    ],
    rows,
  );
}

/** Two services that differ only in what is stored take turns. The one whose turn it is not is frozen. */
async function sideBySide(world, kind, rounds, story, counts, report) {
  const sides = [];
  try {
    for (const count of counts) {
      const side = { count, rates: [] };
      sides.push(
        Object.assign(
          side,
          await startBudan(world, kind, async (file) => (side.sample = await fill(file, story, count))),
        ),
      );
      await world.order(side.url, ORDERS);
      process.kill(side.pid, 'SIGSTOP');
    }
    for (let round = 0; round < rounds; round++) {
      for (const { url, pid, rates } of sides) {
        process.kill(pid, 'SIGCONT');
        await world.order(url, ORDERS / 10);
        rates.push((await world.order(url, ORDERS)).perSecond);
        process.kill(pid, 'SIGSTOP');
      }
    }
    for (const { pid } of sides) process.kill(pid, 'SIGCONT');
    await report(sides);
  } finally {
    for (const { pid, remove } of sides) {
      process.kill(pid, 'SIGCONT');
      await remove();
    }
  }
}

async function idleCosts({ configFile, sample }) {
  const app = await App.open(loadConfig(configFile), { write: () => undefined });
  const { orderSearch } = app.services.store;
  const cost = async (work) =>
    rounded(await medianMs(PROBES, () => work(sample[Math.floor(Math.random() * sample.length)])));
  const costs = [
    await cost(() => app.jobRunner.jobs.get('retry-failed-orders').tick()),
    await cost(({ outOrderId }) => orderSearch.list({ outOrderIds: [outOrderId] }, 1000)),
    await cost(({ account }) => orderSearch.list({ accounts: [account] }, 1000)),
  ];
  const lists = [];
  for (const filter of CONSOLE_FILTERS) lists.push(await medianMs(5, () => orderSearch.list(filter, 51)));
  lists.push(await medianMs(5, () => orderSearch.list({ anyOf: [sample[0].account], platform: 'shop' }, 51)));
  lists.push(await medianMs(5, () => orderSearch.list({ platform: 'shop' }, 51, sample[1].id)));
  costs.push(rounded(Math.max(...lists)));
  await app.services.drain();
  await app.close();
  return costs;
}

async function medianMs(probes, work) {
  return median(await timesOf(probes, work));
}
