import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { databaseUrl } from '../../adapters/settings/database-url.js';
import type { Config } from '../../adapters/settings/schema.js';
import { Store } from '../../adapters/store/store.js';
import { wholeNumber } from '../../lib/input/fields.js';
import { validate } from '../../lib/input/validate.js';
import { InputError } from '../../lib/reasons/errors.js';
import { systemClock } from '../../lib/time/clock.js';
import { DEMO_ORDERS, demoOrder, plantFaults, playDemo, writeDemoConfig } from '../../sandbox/demo.js';
import { isClean, type Audit } from '../../sandbox/ledger.js';
import {
  placeBackgroundOrders,
  placeTroubledOrders,
  PRACTICE_ORDERS,
  startTroubledApp,
} from '../../sandbox/practice.js';
import { Sandbox } from '../../sandbox/sandbox.js';
import { statementWithDifferences } from '../../sandbox/statement.js';
import { loadConfig } from '../config/load.js';
import { Service } from '../wiring/service.js';
import { stopSignal, untilAborted } from './context.js';
import { narrator } from './demo-narrator.js';
import { playShop } from './demo-shop.js';
import { reconcileDemo } from './demo-statement.js';
import { EXIT } from './exit-codes.js';
import { formatTable } from './output.js';

export interface DemoOptions {
  keep?: boolean;
  database: string;
  seed: string;
}

export async function demo(options: DemoOptions): Promise<void> {
  const seed = validate(wholeNumber(0, Number.MAX_SAFE_INTEGER), options.seed, '--seed');
  const stopping = stopSignal();
  const directory = mkdtempSync(join(tmpdir(), 'budan-demo-'));
  const sandbox = await new Sandbox().start();
  let service: Service | undefined;
  try {
    const configFile = writeDemoConfig(sandbox, directory, options.database);
    const config = loadConfig(configFile);
    await refuseUsedDatabase(config);
    let isNarrating = true;
    service = await Service.start(config, {
      write: (line) => (isNarrating ? narrator.write(line) : undefined),
    });
    const url = service.url ?? '';

    console.log(
      `budan is at ${url}. Pinduoduo and JD send it ${DEMO_ORDERS} orders.\nThe suppliers drop answers, callbacks are refused, and halfway juhe runs out of balance.\n`,
    );
    plantFaults(sandbox, seed);
    await playDemo(sandbox, url, stopping, (news) => console.log(`\n${news}\n`));
    const { orderSearch } = service.app.services.store;
    // A callback whose answer was dropped is still being repeated when the ledger already has it.
    const untilFinished = (): Promise<void> =>
      waitUntil(async () => !(await orderSearch.hasAny({ isUnfinished: true })), stopping);
    await untilFinished();
    if (!stopping.aborted) await playShop(sandbox, service, untilFinished);
    const audit = sandbox.ledger.audit();
    console.log(`\n${summary(sandbox, audit)}`);
    const statement = stopping.aborted
      ? undefined
      : statementWithDifferences([...sandbox.suppliers.juhe.bookings.values()]);
    const isReconciled = statement !== undefined && (await reconcileDemo(service.app, statement));
    if (!isClean(audit) || !isReconciled) process.exitCode = EXIT.failed;

    if (!options.keep || stopping.aborted) return;
    isNarrating = false;
    console.log('\nNow parking some work for you to practise on…');
    await stayUp(sandbox, service, stopping, () =>
      console.log(`\n${invitation(sandbox, service as Service, configFile)}`),
    );
  } finally {
    await service?.stop();
    await sandbox.stop();
    rmSync(directory, { recursive: true, force: true });
  }
}

async function stayUp(
  sandbox: Sandbox,
  { app, url = '' }: Service,
  stopping: AbortSignal,
  onReady: () => void,
): Promise<void> {
  const crm = await startTroubledApp(url, app.config.apps.get('crm')?.token[0] ?? '');
  try {
    const troubles = await placeTroubledOrders(sandbox, url);
    const { orderSearch } = app.services.store;
    await waitUntil(
      async () =>
        (await orderSearch.versions({ isParked: true }, PRACTICE_ORDERS)).length === PRACTICE_ORDERS,
      stopping,
    );
    troubles.heal();
    const background = placeBackgroundOrders(sandbox, url, stopping);
    await app.jobRunner.run('check-balances', {}, { actor: 'demo' });
    onReady();
    await Promise.all([background, untilAborted(stopping)]);
  } finally {
    await crm.stop();
  }
}

/** The demo's workers would take real orders to the sandbox. */
async function refuseUsedDatabase(config: Config): Promise<void> {
  const store = await Store.open(databaseUrl(config), systemClock);
  const isUsed = await Promise.all([store.orderSearch.hasAny({}), store.messageSearch.hasAny({})])
    .then((found) => found.includes(true))
    .finally(() => store.close());
  if (isUsed)
    throw new InputError('--database already holds orders or messages; the demo needs an empty one');
}

async function waitUntil(isSo: () => Promise<boolean>, stopping: AbortSignal): Promise<void> {
  for (let checks = 0; checks < 200 && !stopping.aborted && !(await isSo()); checks++) await sleep(100);
}

function summary({ parties, ledger }: Sandbox, audit: Audit): string {
  const faults = parties.flatMap(({ calls }) => calls).filter(({ fault }) => fault).length;
  const listed = (orders: string[]): string => `${orders.length} ${orders.slice(0, 5).join(' ')}`;
  const table = formatTable([
    ['  orders acknowledged', String(audit.acknowledged)],
    ['  faults injected', String(faults)],
    ['  charged and notified', String(audit.succeeded)],
    ...['juhe', 'jisu', 'fulu', 'own'].map((name) => [
      `    by ${name}`,
      String([...ledger.charges, ...ledger.issuedCards].filter(({ supplier }) => supplier === name).length),
    ]),
    ['  failed and notified', String(audit.failed)],
    ['  lost', listed(audit.lost)],
    ['  charged twice', listed(audit.chargedTwice)],
    ['  falsely reported', listed(audit.falselyReported)],
    ['  not notified', listed(audit.notNotified)],
    [
      '  cards lost or wrong',
      listed([...audit.cardsUndelivered, ...audit.wrongCards, ...audit.cardsSoldTwice]),
    ],
  ]);
  const verdict = isClean(audit) ? 'None lost, none charged twice, all notified.' : 'THE LEDGER DISAGREES.';
  return `The sandbox's ledger\n${table}\n${verdict}`;
}

function invitation(sandbox: Sandbox, { url = '', adminUrl = '', app }: Service, configFile: string): string {
  const [platform, order] = demoOrder(sandbox, 1001);
  const { path, body } = platform.submission(order);
  const budan = `node ${relative(process.cwd(), process.argv[1] ?? '')}`;
  return [
    'Still up; Ctrl-C stops it. Open the console:',
    `  ${adminUrl}/#token=${app.config.admin?.token[0] ?? ''}`,
    '',
    'Or send an order, then read its story:',
    `  curl ${url}/platforms/${platform.name}${path} -d '${body}'`,
    `  ${budan} orders show ${order.outOrderId} --config ${configFile}`,
  ].join('\n');
}
