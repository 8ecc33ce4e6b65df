// The entry point of each Piscina thread.
import { Console } from 'node:console';
import { workerData } from 'piscina';
import type { ContainerInstance } from 'typedi';
import type { Config } from '../config/schema.js';
import { secretsOf } from '../config/secrets.js';
import { messageOf } from '../input/input-error.js';
import { createLogger } from '../logging/logger.js';
import { Redactor } from '../logging/redaction.js';
import { traceIdFrom } from '../logging/trace.js';
import { executeTask } from '../orders/execution.js';
import type { SupplierAbilities } from '../orders/rules.js';
import type { OrderOutcome, OrderTask } from '../orders/task.js';
import { batchRunner, report, type Assignment, type WorkerData } from '../pool/assignment.js';
import { createCallContext } from '../pool/call-context.js';
import { Tickets } from '../pool/tickets.js';
import type { Interruption } from '../retry/lifecycle.js';
import { askBalance, type BalanceAnswer } from '../suppliers/balance.js';
import { systemClock } from '../time/clock.js';
import { STRATEGIES, SUPPLIERS } from './strategy-table.js';
import { createWorkerContainer } from './worker-container.js';

export type Inspection = { suppliers: Map<string, SupplierAbilities> } | { problem: string };

// What a user's module prints must not end up in a command's JSON.
globalThis.console = new Console(process.stderr);

const { setup: config, tickets: ticketBuffer } = workerData as WorkerData<Config>;
const tickets = new Tickets(ticketBuffer);
const redactor = new Redactor(secretsOf(config));
const log = createLogger(config.logLevel, () => redactor, { write: (logLine) => report({ logLine }) });
const container = createWorkerContainer(config);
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

export const runBatch = batchRunner(async (assignment) =>
  assignment.handler === 'balance'
    ? balance(await container, assignment as Assignment<string>)
    : perform(await container, assignment as Assignment<OrderTask>),
);

function perform(
  parts: ContainerInstance,
  { task, ticket, leaseEndsAt, retryCount }: Assignment<OrderTask>,
): Promise<OrderOutcome | Interruption> {
  const strategy = parts.get(STRATEGIES[task.status].token);
  return executeTask(
    strategy,
    task,
    { leaseEndsAt, retryCount, start: () => tickets.redeem(ticket) },
    { config, log, redactor, clock: systemClock },
  );
}

async function balance(
  parts: ContainerInstance,
  { task: name, ticket }: Assignment<string>,
): Promise<BalanceAnswer> {
  const settings = config.suppliers.get(name);
  if (!settings || !tickets.redeem(ticket)) return { message: 'the task was taken back' };
  const call = createCallContext({ deadlineAt: Date.now() + settings.timeout, retryCount: 0 }, log, {
    traceId: traceIdFrom(undefined),
  });
  return askBalance(parts.get(SUPPLIERS).get(name), call, redactor);
}
