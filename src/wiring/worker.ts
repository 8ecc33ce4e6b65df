// The entry point of each Piscina thread.
import { Console } from 'node:console';
import { workerData } from 'piscina';
import type { ContainerInstance } from 'typedi';
import type { Config } from '../config/schema.js';
import { secretsOf } from '../config/secrets.js';
import { messageOf } from '../input/input-error.js';
import { divert } from '../logging/log-output.js';
import { createLogger } from '../logging/logger.js';
import { Redactor } from '../logging/redaction.js';
import { traceIdFrom } from '../logging/trace.js';
import { executePush } from '../messages/execution.js';
import type { PushTask } from '../messages/message.js';
import { executeTask } from '../orders/execution.js';
import type { SupplierAbilities } from '../orders/rules.js';
import type { OrderTask } from '../orders/task.js';
import { batchRunner, report, type Assignment, type WorkerData } from '../pool/assignment.js';
import { createCallContext } from '../pool/call-context.js';
import { Tickets } from '../pool/tickets.js';
import { askBalance, type BalanceAnswer } from '../suppliers/balance.js';
import { systemClock } from '../time/clock.js';
import { PUSH_MESSAGE, STRATEGIES, SUPPLIERS } from './strategy-table.js';
import { createWorkerContainer } from './worker-container.js';

export type Inspection = { suppliers: Map<string, SupplierAbilities> } | { problem: string };

// What a user's module prints must not end up in a command's JSON.
globalThis.console = new Console(process.stderr);

const { setup: config, tickets: ticketBuffer } = workerData as WorkerData<Config>;
const tickets = new Tickets(ticketBuffer);
const redactor = new Redactor(secretsOf(config));
for (const stream of [process.stdout, process.stderr]) {
  const write = stream.write.bind(stream);
  divert(stream, (text) => write(redactor.redact(text)));
}
const log = createLogger(config.logLevel, () => redactor, { write: (logLine) => report({ logLine }) });
const surroundings = { config, log, redactor, clock: systemClock };
// A module may add to the environment as it loads, as dotenv does.
const container = createWorkerContainer(config).finally(() => redactor.add(secretsOf(config)));
// Each task reports the failure; unhandled, it would end the thread before the first could.
container.catch(() => undefined);

export async function inspect(): Promise<Inspection> {
  try {
    const suppliers = [...(await container).get(SUPPLIERS)];
    return {
      suppliers: new Map(
        suppliers.map(([name, supplier]) => [
          name,
          { canQuery: 'query' in supplier, canTellBalance: 'balance' in supplier },
        ]),
      ),
    };
  } catch (error) {
    return { problem: redactor.excerpt(messageOf(error)) };
  }
}

export const runBatch = batchRunner(async (assignment) => {
  const parts = await container;
  if (assignment.handler === 'balance') return balance(parts, assignment as Assignment<string>);

  const { ticket, leaseEndsAt, retryCount } = assignment;
  const attempt = { leaseEndsAt, retryCount, start: () => tickets.redeem(ticket) };
  if (assignment.handler === 'push')
    return executePush(parts.get(PUSH_MESSAGE), assignment.task as PushTask, attempt, surroundings);
  const task = assignment.task as OrderTask;
  return executeTask(parts.get(STRATEGIES[task.status].token), task, attempt, surroundings);
});

async function balance(
  parts: ContainerInstance,
  { task: name, ticket }: Assignment<string>,
): Promise<BalanceAnswer> {
  const settings = config.suppliers.get(name);
  if (!settings || !tickets.redeem(ticket)) return { message: 'the task was taken back' };
  const endsAt = systemClock.monotonic() + settings.timeout;
  const call = createCallContext({ endsAt, retryCount: 0 }, surroundings, {
    traceId: traceIdFrom(undefined),
  });
  return askBalance(parts.get(SUPPLIERS).get(name), call, redactor);
}
