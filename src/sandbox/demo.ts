import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseDocument } from 'yaml';
import { packageFile } from '../lib/manifest.js';
import { seededFaults } from './faults.js';
import { JdPlatform } from './jd.js';
import { isSettled } from './ledger.js';
import type { SandboxOrder, SandboxPlatform } from './platform.js';
import type { Sandbox } from './sandbox.js';

const BASE_CONFIG = packageFile('config/sandbox.yaml');
const ORDER_GAP_MS = 50;
/** Enough for about half of the orders. */
const JUHE_BALANCE_FEN = 150_000;
const REPAIR_WITHIN_MS = 60_000;

export const DEMO_ORDERS = 60;

export function writeDemoConfig(sandbox: Sandbox, directory: string, database: string): string {
  const document = parseDocument(readFileSync(BASE_CONFIG, 'utf8'));
  const admin = { listen: '127.0.0.1:0', token: randomBytes(16).toString('hex') };
  const apps = { crm: { token: randomBytes(16).toString('hex'), topics: ['invoice.created'] } };
  const cardKey = randomBytes(32).toString('base64');
  for (const [name, value] of Object.entries({ database, admin, apps, cardKey, ...sandbox.settings }))
    document.set(name, value);
  // Otherwise the request that its statement lacks would be held for two days.
  document.set('suppliers', {
    ...sandbox.settings.suppliers,
    juhe: { ...sandbox.suppliers.juhe.settings, statement: { holdDays: 0 } },
  });
  const file = join(directory, 'budan.yaml');
  writeFileSync(file, document.toString(), { mode: 0o600 });
  return file;
}

export function plantFaults({ suppliers: { juhe, jisu }, platforms }: Sandbox, seed: number): void {
  juhe.balanceFen = JUHE_BALANCE_FEN;
  juhe.pendingMs = jisu.pendingMs = 200;
  juhe.script = seededFaults(seed, {
    charge: { 'drop-answer': 0.2, 'drop-request': 0.08, 'fail-later': 0.05, 'bad-account': 0.05 },
    query: { 'drop-answer': 0.1 },
  });
  // jisuapi does not de-duplicate, so a request that it never saw would have to wait for a person.
  jisu.script = seededFaults(seed, { charge: { 'drop-answer': 0.2 } });
  for (const platform of Object.values(platforms)) {
    platform.script = seededFaults(seed, { callback: { refuse: 0.2, 'drop-answer': 0.05 } });
  }
}

/** Two orders in three come from Pinduoduo, and the rest from JD's two platforms in turn. */
export function demoOrder(
  { platforms }: Sandbox,
  index: number,
): [SandboxPlatform, SandboxOrder & { account: string }] {
  const serial = String(index).padStart(4, '0');
  const account = `1380000${serial}`;
  if (index % 3 !== 0) return [platforms.pdd, { outOrderId: `PDD-${serial}`, product: '50', account }];
  return [
    index % 2 ? platforms.jd : platforms.jd2,
    { outOrderId: `31000${serial}`, product: '100012', account },
  ];
}

/** Places the orders, every tenth one twice as platforms do, and waits until each has its result. */
export async function playDemo(
  sandbox: Sandbox,
  budanUrl: string,
  signal: AbortSignal,
  tell: (news: string) => void,
): Promise<void> {
  for (let index = 1; index <= DEMO_ORDERS && !signal.aborted; index++) {
    const [platform, order] = demoOrder(sandbox, index);
    const copies = index % 10 === 0 ? [order, order] : [order];
    const verdicts = await Promise.all(copies.map((copy) => platform.place(budanUrl, copy)));
    if (verdicts.some((verdict) => verdict !== 'accepted'))
      throw new Error(`order ${order.outOrderId} was not accepted`);
    if (platform instanceof JdPlatform) await platform.poll(budanUrl, order.outOrderId);
    await sleep(ORDER_GAP_MS);
  }

  tell('Somebody tops up the juhe account.');
  sandbox.suppliers.juhe.balanceFen += JUHE_BALANCE_FEN;
  const giveUpAt = Date.now() + REPAIR_WITHIN_MS;
  while (!isSettled(sandbox.ledger.audit()) && Date.now() < giveUpAt && !signal.aborted) await sleep(100);
}
