import type { Config } from '../config/schema.js';
import { secretsOf } from '../config/secrets.js';
import { InputError, messageOf } from '../input/input-error.js';
import { createLogger, type LogSink } from '../logging/logger.js';
import { Redactor } from '../logging/redaction.js';
import type { Outcome, PushTask } from '../messages/message.js';
import { limitsOf } from '../operations/limits.js';
import { OrderRules } from '../orders/rules.js';
import type { OrderOutcome, OrderTask } from '../orders/task.js';
import { WorkerPool } from '../pool/worker-pool.js';
import type { Limits } from '../retry/gate.js';
import type { Interruption } from '../retry/lifecycle.js';
import type { Attempt } from '../retry/runner.js';
import type { BalanceAnswer } from '../suppliers/balance.js';
import { systemClock } from '../time/clock.js';
import type { Inspection } from './worker.js';

/** A configuration that has been shown to work, with all that is made from it. */
export interface Setup {
  config: Config;
  rules: OrderRules;
  limits: Map<string, Limits>;
  pool: WorkerPool<Config>;
  redactor: Redactor;
}

/** Starts the worker threads, which is where the user's own modules are loaded and checked. */
export async function prepareSetup(config: Config, logSink: LogSink): Promise<Setup> {
  const redactor = new Redactor(secretsOf(config));
  const log = createLogger(config.logLevel, () => redactor, logSink);
  const workerFile = new URL('worker.js', import.meta.url);
  const pool = new WorkerPool({ workerFile, setup: config, threads: config.threads, log, logSink, redactor });

  const inspection = await (pool.inspect() as Promise<Inspection>).catch((error: unknown) => ({
    problem: `a worker thread could not start: ${redactor.excerpt(messageOf(error))}`,
  }));
  if ('problem' in inspection) {
    await pool.close();
    throw new InputError(inspection.problem);
  }
  const rules = new OrderRules(config, (name) => inspection.suppliers.get(name));
  return { config, rules, limits: limitsOf(config), pool, redactor };
}

/** A reload may come between a claim and its call. A request goes only where it was recorded as going. */
export function performWith(
  { rules, pool }: Setup,
  task: OrderTask,
  attempt: Attempt,
): Promise<OrderOutcome | Interruption> {
  const isSend = task.step === 'send' || task.step === 'repeat';
  if (isSend && rules.suppliers.get(task.supplier)?.identity !== task.supplierIdentity) {
    return Promise.resolve({ status: 'not-started', message: 'the supplier was repointed' });
  }
  return pool.run({ handler: 'perform', activity: isSend ? 'send' : task.step, task }, attempt);
}

export function askBalanceWith({ config, pool }: Setup, supplier: string): Promise<BalanceAnswer> {
  return pool.run(
    { handler: 'balance', activity: 'balance', task: supplier },
    {
      subjectId: supplier,
      retryCount: 0,
      leaseEndsAt: systemClock.monotonic() + config.leaseMs,
    },
  );
}

export function pushWith({ pool }: Setup, task: PushTask, attempt: Attempt): Promise<Outcome | Interruption> {
  return pool.run({ handler: 'push', activity: 'push', task }, attempt);
}
