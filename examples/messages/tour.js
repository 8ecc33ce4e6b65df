// npm run example [-- mysql://user:password@host/empty-database]
// Runs the service and two apps, each in a process of its own, and plays the operator.
import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const [BUDAN, CRM] = [here('../../dist/bin/budan.js'), here('../../dist/examples/messages/crm.js')];
const CONFIG = ['--config', here('budan.yaml')];

const folder = mkdtempSync(join(tmpdir(), 'budan-example-'));
const env = {
  ...process.env,
  DATABASE: process.argv[2] ?? `sqlite:${join(folder, 'budan.db')}`,
  ERP_SIGNING_SECRET: `whsec_${randomBytes(24).toString('base64')}`,
};
const processes = [];

try {
  await tour();
} finally {
  for (const { kill } of processes.reverse()) await kill();
  rmSync(folder, { recursive: true });
}

async function tour() {
  const erp = start('erp', [here('erp.js')]);
  [, env.ERP_URL] = await erp.said(/listening on (\S+)/);
  const service = start('budan', [BUDAN, 'serve', ...CONFIG], { isQuiet: true });
  [, env.BUDAN_URL] = await service.said(/"url":"(.+?)"/);
  const crm = start('crm', [CRM]);

  console.log(
    '\n1. crm sends a message. erp is broken, so the push is retried at growing gaps, then parked.\n',
  );
  crm.tell('invoice');
  await service.said(/"messageId":"invoice-1".*message parked/);

  console.log(
    '\n2. A recorded method of crm fails too. It waits for a person, with the bank account redacted.\n',
  );
  crm.tell('sign');
  const [, callId] = await service.said(/"messageId":"([^"]+)".*"call:erp:book".*message parked/);
  await command('messages', 'list', '--state', 'parked');

  console.log(
    '\n3. erp is repaired, and an operator resends both. The result handler updates the contract.\n',
  );
  erp.tell('repair');
  await command('messages', 'resend', '--app', 'erp', '--note', 'erp is back');
  await command('messages', 'resend', '--calls');
  await service.said(/"messageId":"invoice-1".*message confirmed/);
  await service.said(/"call:erp:book".*message confirmed/);
  await command('messages', 'show', 'invoice-1');
  await command('messages', 'show', callId);

  console.log('\n4. crm is killed in the middle of a redo task, which comes back to its successor.\n');
  crm.tell('report');
  await crm.said(/building the report/);
  await crm.kill();
  start('new crm', [CRM]);
  await service.said(/"messageId":"report-2026-03".*message confirmed/);
  await command('messages', 'show', 'report-2026-03');
}

function start(name, args, { isQuiet = false } = {}) {
  const child = spawn(process.execPath, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const lines = [];
  createInterface(child.stdout).on('line', (line) => {
    lines.push(line);
    if (!isQuiet) console.log(`[${name}] ${line}`);
  });

  async function said(pattern) {
    for (
      const endsAt = Date.now() + 30_000;
      Date.now() < endsAt && child.exitCode === null;
      await sleep(20)
    ) {
      const match = pattern.exec(lines.join('\n'));
      if (match) return match;
    }
    throw new Error(`${name} never said ${pattern}`);
  }
  const started = {
    said,
    tell: (line) => child.stdin.write(`${line}\n`),
    kill: () => child.kill('SIGKILL') && exited,
  };
  processes.push(started);
  return started;
}

async function command(...args) {
  const { stdout } = await promisify(execFile)(process.execPath, [BUDAN, ...args, ...CONFIG], { env });
  console.log(
    `\n$ budan ${args.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ')}\n${stdout}`,
  );
}
