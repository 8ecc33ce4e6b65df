import type { Config } from '../config/schema.js';
import { callbackAnswer } from '../platforms/platform.js';
import type { CallContext } from '../pool/call-context.js';
import { callInTime, type WorkerAttempt, type WorkerSurroundings } from '../pool/timed-call.js';
import type { Interruption } from '../retry/lifecycle.js';
import { supplierAnswer } from '../suppliers/supplier.js';
import type { FailedOrderStrategy, OrderOutcome, OrderTask } from './task.js';

/** Runs a strategy on a worker. It may be the user's own, so its answer is checked. */
export function executeTask(
  strategy: FailedOrderStrategy,
  task: OrderTask,
  attempt: WorkerAttempt,
  surroundings: WorkerSurroundings & { config: Config },
): Promise<OrderOutcome | Interruption> {
  const { config, redactor } = surroundings;
  const { traceId, orderId, platform, outOrderId } = task;
  const party =
    task.step === 'callback' ? config.platforms.get(platform) : config.suppliers.get(task.supplier);
  const bindings = { traceId, orderId, platform, outOrderId };

  const make = async (call: CallContext): Promise<OrderOutcome> => {
    const answer = await strategy.execute(task, call);
    const { data: outcome } = (task.step === 'callback' ? callbackAnswer : supplierAnswer).safeParse(answer);
    if (!outcome) return unknown(`not a valid answer: ${JSON.stringify(answer)}`);
    if ('supplierOrderId' in outcome) outcome.supplierOrderId &&= redactor.excerpt(outcome.supplierOrderId);
    return outcome;
  };
  return callInTime({ timeoutMs: party?.timeout, bindings, make, unknown }, attempt, surroundings);
}

function unknown(message: string): OrderOutcome {
  return { status: 'unknown', message };
}
