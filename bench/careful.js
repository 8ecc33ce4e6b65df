// Whether the limit that adapts does a supplier more harm than a fixed one.
import pLimit from 'p-limit';
import { printTable, rounded } from './figures.js';
import { withBudan } from './systems.js';
import { after, budanSettings } from './world.js';

const TIMEOUT_MS = 10_000;
const SMALL = { workers: 4, eachMs: 1000, durationMs: 40_000 };
const HANG_MS = 3000;
const HANGS = [
  { perSecond: 1000, supplierMs: 0, hangsAfterMs: 0 },
  { perSecond: 100, supplierMs: 200, hangsAfterMs: 5000 },
  { perSecond: 1000, supplierMs: 20, hangsAfterMs: 5000 },
  { perSecond: 1000, supplierMs: 200, hangsAfterMs: 8000 },
];

export async function careful(world) {
  const small = await withEachLimit(world, (url) => overwhelm(world, url));
  printTable(
    `100 orders a second for a supplier with ${SMALL.workers} workers of ${SMALL.eachMs} ms`,
    ['Limit', 'Most calls at once', 'Slowest answer, ms', 'Timed out', 'Answered in time'],
    small.map((figures, place) => [place === 0 ? 'adapts' : 64, ...figures.map(rounded)]),
  );

  const rows = [];
  for (const hang of HANGS)
    rows.push([...Object.values(hang), ...(await withEachLimit(world, (url) => trap(world, url, hang)))]);
  printTable(
    'Orders in doubt at a supplier that hangs',
    ['Orders/s', 'Its answers took, ms', 'It hangs after, ms', 'The limit adapts', 'It is 64'],
    rows,
  );
}

async function withEachLimit(world, work) {
  const results = [];
  for (const concurrency of [undefined, 64]) {
    const { suppliers } = budanSettings(world.url, 1);
    const settings = { suppliers: { ...suppliers, quick: { ...suppliers.quick, concurrency } } };
    results.push(await withBudan(world, 'sqlite', { settings }, ({ url }) => work(url)));
    world.awaited.clear();
  }
  return results;
}

async function overwhelm(world, url) {
  const workers = pLimit(SMALL.workers);
  const tookMs = [];
  let [peak, isOver] = [0, false];
  const supplier = async (answer) => {
    const cameAt = performance.now();
    const working = workers(() => isOver || new Promise(after(SMALL.eachMs)));
    peak = Math.max(peak, workers.activeCount + workers.pendingCount);
    await working;
    if (!isOver) tookMs.push(performance.now() - cameAt);
    answer();
  };
  await world.having({ supplier }, () => world.offer(url, 100, SMALL.durationMs));
  isOver = true;
  const timedOut = tookMs.filter((ms) => ms > TIMEOUT_MS).length;
  return [peak, Math.max(...tookMs), timedOut, tookMs.length - timedOut];
}

async function trap(world, url, { perSecond, supplierMs, hangsAfterMs }) {
  const trapped = [];
  let hangsAt;
  const supplier = (answer) => {
    hangsAt ??= performance.now() + hangsAfterMs;
    after(supplierMs)(() => (performance.now() < hangsAt ? answer() : trapped.push(answer)));
  };
  await world.having({ supplier }, () => world.offer(url, perSecond, hangsAfterMs + HANG_MS));
  // So that the service can stop.
  for (const answer of trapped) answer();
  return trapped.length;
}
