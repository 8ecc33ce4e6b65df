import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../test/support/mysql-server.js';
import { printTable, spread } from './figures.js';
import { fill } from './filling.js';
import { Installation } from './processes.js';
import { Connections } from './raw-http.js';
import { BUDAN, startBudan } from './systems.js';
import { timesOf } from './timing.js';

const UNFINISHED = 1_000_000;
const PARKED = 50_000;
/** Longer than what the service does after a start. */
const WATCH_MS = 10_000;
const START_WITHIN_MS = 60_000;
const ADMIN_TOKEN = 'bench-admin-token';
/** As the console asks. */
const PARKED_LIST = '/api/orders?parked=true&limit=51';

export async function unfinished(world, { rounds, databases }) {
  const [starts, lists] = [[], []];
  for (const kind of databases) {
    starts.push([kind, ...(await startCosts(world, kind, rounds))]);
    lists.push([kind, ...(await listCosts(world, kind, rounds))]);
  }
  printTable(
    'Starting with 1,000,000 unfinished orders',
    ['Database', 'Until the first acknowledgement, ms', `Slowest of the next ${WATCH_MS / 1000} s, ms`],
    starts,
  );
  printTable(
    'The list of 50,000 parked orders, through the admin API',
    ['Database', 'First page, ms', 'Middle page, ms', 'Last page, ms'],
    lists,
  );
}

async function startCosts(world, kind, rounds) {
  const runs = [];
  const { remove } = await startBudan(world, kind, async (configFile) => {
    await fill(configFile, 'stuck', UNFINISHED);
    while (runs.length < rounds) runs.push(await timeStart(world, configFile));
  });
  await remove();
  return [spread(runs.map(({ firstMs }) => firstMs)), spread(runs.map(({ slowestMs }) => slowestMs))];
}

async function timeStart(world, configFile) {
  const url = `http://${settingsIn(configFile).listen}`;
  const { remove, ...times } = await Installation.with(async (installation) => {
    const startedAt = performance.now();
    await installation.start(process.execPath, [BUDAN, 'serve', '--config', configFile]);
    while (!(await fetch(`${url}/healthz`, { method: 'HEAD' }).catch(() => undefined))) {
      if (performance.now() - startedAt > START_WITHIN_MS) throw new Error('budan did not start');
      await sleep(10);
    }
    const connection = await Connections.open(url, 1);
    const place = async () => {
      const order = world.newOrder();
      while ((await world.send(connection, order)) === 503);
    };
    await place();
    const firstMs = performance.now() - startedAt;

    let slowestMs = 0;
    for (const endsAt = performance.now() + WATCH_MS; performance.now() < endsAt; await sleep(10))
      slowestMs = Math.max(slowestMs, ...(await timesOf(1, place)));
    connection.close();
    await world.untilAllDone(120_000);
    return { firstMs, slowestMs };
  });
  await remove();
  return times;
}

async function listCosts(world, kind, rounds) {
  const admin = { listen: `127.0.0.1:${await freePort()}`, token: ADMIN_TOKEN };
  let sample;
  const { remove } = await startBudan(world, kind, async (configFile) => {
    writeFileSync(configFile, JSON.stringify({ ...settingsIn(configFile), admin }));
    sample = await fill(configFile, 'parked', PARKED);
  });
  const list = async (paging) => {
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
    const orders = await (await fetch(`http://${admin.listen}${PARKED_LIST}${paging}`, { headers })).json();
    if (orders.length !== 51) throw new Error(`the list was ${JSON.stringify(orders).slice(0, 200)}`);
  };
  try {
    // This also outlasts the look at open requests that follows a start.
    await timesOf(100, () => list(''));
    const costs = [];
    for (const paging of ['', `&before=${sample[sample.length / 2].id}`, `&before=${sample[1].id}`])
      costs.push(spread(await timesOf(10 * rounds, () => list(paging))));
    return costs;
  } finally {
    await remove();
  }
}

function settingsIn(configFile) {
  return JSON.parse(readFileSync(configFile, 'utf8'));
}
