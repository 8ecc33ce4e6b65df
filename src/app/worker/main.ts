// The entry point of each Piscina thread.
import { Console } from 'node:console';
import { workerData } from 'piscina';
import type { Config } from '../../adapters/settings/schema.js';
import type { PushTask } from '../../domain/messages/message.js';
import type { SupplierAbilities } from '../../domain/orders/rules.js';
import type { OrderTask } from '../../domain/orders/task.js';
import { batchRunner, report, type WorkerData } from '../../engine/pool/batches.js';
import { StartFlags } from '../../engine/pool/start-flags.js';
import { messageOf } from '../../lib/errors.js';
import { divert } from '../../lib/logging/log-output.js';
import { createLogger } from '../../lib/logging/logger.js';
import { Redactor } from '../../lib/logging/redaction.js';
import { systemClock } from '../../lib/time/clock.js';
import type { PartyTask } from '../../services/operations/party-calls.js';
import { secretsOf } from '../config/secrets.js';
import { cardMask } from './card-calls.js';
import { createWorkerContainer } from './container.js';
import { executeTask } from './order-task.js';
import { executePartyTask } from './party-task.js';
import { executePush } from './push-task.js';
import { PLATFORMS, PUSH_MESSAGE, strategyFor, SUPPLIERS } from './strategy-table.js';

export type Inspection =
  { suppliers: Map<string, SupplierAbilities>; renewablePlatforms: Set<string> } | { problem: string };

// What a user's module prints must not end up in a command's JSON.
globalThis.console = new Console(process.stderr);

const { setup: config, startFlags: flagBuffer } = workerData as WorkerData<Config>;
const startFlags = new StartFlags(flagBuffer);
const redactor = new Redactor(secretsOf(config));
for (const stream of [process.stdout, process.stderr]) {
  const write = stream.write.bind(stream);
  divert(stream, (text) => cardMask.whenKnown(() => write(redactor.redact(cardMask.hide(text)))));
}
const log = createLogger(config.logLevel, () => redactor, {
  write: (line) => cardMask.whenKnown(() => report({ logLine: cardMask.hideInJson(line) })),
});
// The main thread logs a dying thread's last words, and knows no codes.
process.on('uncaughtExceptionMonitor', (error: unknown) => {
  if (!(error instanceof Error)) return;
  Reflect.set(error, 'stack', cardMask.hide(error.stack ?? ''));
  Reflect.set(error, 'message', cardMask.hide(error.message));
});
const runtime = { config, log, redactor, clock: systemClock };
// A module may add to the environment as it loads, as dotenv does.
const container = createWorkerContainer(config).finally(() => redactor.add(secretsOf(config)));
// Each task reports the failure; unhandled, it would end the thread before the first could.
container.catch(() => undefined);

export async function inspect(): Promise<Inspection> {
  try {
    const suppliers = new Map<string, SupplierAbilities>();
    for (const [name, supplier] of (await container).get(SUPPLIERS))
      suppliers.set(name, {
        canQuery: 'query' in supplier,
        canTellBalance: 'balance' in supplier,
        canList: 'list' in supplier,
      });
    const renewablePlatforms = new Set<string>();
    for (const [name, platform] of (await container).get(PLATFORMS))
      if (typeof platform.renewToken === 'function') renewablePlatforms.add(name);
    return { suppliers, renewablePlatforms };
  } catch (error) {
    return { problem: redactor.excerpt(messageOf(error)) };
  }
}

export const runBatch = batchRunner(async (batched) => {
  const { handler, task, taskNumber, leaseEndsAt, retryCount, accessToken, secrets } = batched;
  if (secrets) redactor.addShortLived(secrets);
  const parts = await container;
  const attempt = { leaseEndsAt, retryCount, accessToken, start: () => startFlags.take(taskNumber) };
  if (handler === 'push') return executePush(parts.get(PUSH_MESSAGE), task as PushTask, attempt, runtime);
  if (handler === 'party') {
    const parties = (task as PartyTask).group === 'suppliers' ? parts.get(SUPPLIERS) : parts.get(PLATFORMS);
    return executePartyTask(parties, task as PartyTask, attempt, runtime);
  }
  return executeTask(strategyFor((task as OrderTask).status, parts), task as OrderTask, attempt, runtime);
});
