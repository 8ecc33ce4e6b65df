// npm run month -- --help
import { deepStrictEqual } from 'node:assert';
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { program } from 'commander';
import { formatMoney } from '#src/lib/money.js';
import { ThrowawayServer } from '../support/mysql-server.js';
import { countOption, databaseOption } from '../support/options.js';
import { filesOf } from './files.js';
import { generateMonth, PLATFORMS, settingsOf, SUPPLIERS } from './generating.js';

const MAIN = new URL('../../dist/bin/budan.js', import.meta.url).pathname;
const HAS_DIFFERENCES = 3;
const SIGNS = { charged: 1, income: 1, coupon: 1, refund: -1 };

const values = program
  .addOption(countOption('--orders <count>', 'on each database', 300_000))
  .addOption(countOption('--days <count>', 'of the month', 31))
  .addOption(databaseOption())
  .parse()
  .opts();
for (const kind of values.database) await run(kind, values);

async function run(kind, { orders: count, days }) {
  const folder = mkdtempSync(join(tmpdir(), 'budan-month-'));
  const server = kind === 'mysql' ? await ThrowawayServer.create() : undefined;
  try {
    const database = (await server?.createDatabaseWithUser()) ?? `sqlite:${join(folder, 'budan.db')}`;
    writeFileSync(
      join(folder, 'budan.yaml'),
      JSON.stringify({ ...settingsOf(database), stateFolder: folder }),
    );
    const month = await generateMonth(join(folder, 'budan.yaml'), count, days);

    const startedAt = performance.now();
    const files = await reconcileAll(folder, month);
    const seconds = Math.round((performance.now() - startedAt) / 1000);
    console.log(`${kind}: ${count} orders; ${month.entries.length} rows in ${files} files took ${seconds} s`);
    await checkDifferences(folder, month);
    await checkTotals(folder, month);
  } finally {
    await server?.remove();
    rmSync(folder, { recursive: true });
  }
}

async function budan(folder, ...args) {
  const options = { cwd: folder, maxBuffer: 2 ** 28 };
  const { stdout } = await promisify(execFile)(process.execPath, [MAIN, ...args, '--json'], options).catch(
    (error) => {
      if (error.code !== HAS_DIFFERENCES) throw error;
      return error;
    },
  );
  return JSON.parse(stdout);
}

async function reconcileAll(folder, month) {
  let files = 0;
  for (const { party, date, until = date, content } of filesOf(month)) {
    writeFileSync(join(folder, 'file.csv'), content);
    const side = PLATFORMS.includes(party) ? '--platform' : '--supplier';
    await budan(folder, 'reconcile', side, party, '--date', date, '--until', until, 'file.csv');
    files++;
  }
  return files;
}

async function checkDifferences(folder, { planted }) {
  const found = (await budan(folder, 'discrepancies', 'list')).map((row) => ({
    kind: row.kind,
    party: row.supplier ?? row.platform,
    reference: row.requestId ?? row.outOrderId,
    amountFen: row.amountFen,
  }));
  const [foundTexts, plantedTexts] = [found, planted].map(
    (all) => new Set(all.map((one) => JSON.stringify(one))),
  );
  const lacking = (texts, others) => [...texts].filter((text) => !others.has(text)).slice(0, 20);
  deepStrictEqual(
    {
      count: found.length,
      missed: lacking(plantedTexts, foundTexts),
      unplanted: lacking(foundTexts, plantedTexts),
    },
    { count: planted.length, missed: [], unplanted: [] },
  );
  const kinds = new Set(planted.map(({ kind }) => kind));
  console.log(
    `  ${planted.length} differences of ${kinds.size} kinds were planted; each is found once, and nothing else`,
  );
}

/** What the books say, with the differences, must be what the files say. */
async function checkTotals(folder, { days, entries, planted }) {
  const period = ['--since', days[0], '--until', days.at(-1)];
  const summary = await budan(folder, 'summary', '--by', 'month', ...period);
  const statements = await budan(folder, 'statements', 'list', ...period);
  const sum = (items, isOfParty, fenOf) =>
    items.filter(isOfParty).reduce((total, item) => total + (fenOf(item) ?? 0), 0);

  for (const name of [...SUPPLIERS, ...PLATFORMS]) {
    const isPlatform = PLATFORMS.includes(name);
    const isOfParty = ({ party, supplier, platform }) => [party, supplier, platform].includes(name);
    const listedFen = sum(entries, isOfParty, ({ type, fen }) => (SIGNS[type] ?? 0) * fen);
    const bookedFen = sum(summary, isOfParty, (row) => (isPlatform ? row.revenueFen : row.costFen));
    const differenceFen = sum(planted, isOfParty, ({ amountFen }) => amountFen);
    const feeFen = sum(statements, isOfParty, ({ totals }) => totals.feeFen);
    deepStrictEqual(
      { name, listedFen: isPlatform ? bookedFen + differenceFen : bookedFen - differenceFen, feeFen },
      { name, listedFen, feeFen: sum(entries, isOfParty, ({ type, fen }) => (type === 'fee' ? -fen : 0)) },
    );
    const [listed, booked, different, fees] = [listedFen, bookedFen, differenceFen, feeFen].map((fen) =>
      formatMoney(fen),
    );
    console.log(`  ${name}: listed ${listed}, booked ${booked}, differences ${different}, fees ${fees}`);
  }
}
