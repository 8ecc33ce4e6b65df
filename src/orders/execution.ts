import type { Config } from '../config/schema.js';
import { messageOf } from '../input/input-error.js';
import type { Logger } from '../logging/logger.js';
import type { Redactor } from '../logging/redaction.js';
import { callbackAnswer } from '../platforms/platform.js';
import { createCallContext, type CallContext } from '../pool/call-context.js';
import type { Interruption } from '../retry/lifecycle.js';
import type { Attempt } from '../retry/runner.js';
import { supplierAnswer } from '../suppliers/supplier.js';
import { within, type Clock } from '../time/clock.js';
import type { FailedOrderStrategy, OrderOutcome, OrderTask } from './task.js';

/** Lets a call that times itself out say whether it had been sent. */
const GRACE_MS = 25;

/** Runs a strategy on a worker. Whatever it does, the outcome is plain, valid, short, free of secrets and on time. */
export async function executeTask(
  strategy: FailedOrderStrategy,
  task: OrderTask,
  { leaseEndsAt, retryCount, start }: Omit<Attempt, 'subjectId'> & { start: () => boolean },
  { config, log, redactor, clock }: { config: Config; log: Logger; redactor: Redactor; clock: Clock },
): Promise<OrderOutcome | Interruption> {
  const party =
    task.step === 'callback' ? config.platforms.get(task.platform) : config.suppliers.get(task.supplier);
  if (!party) return { status: 'not-started', message: 'the destination is no longer configured' };
  const startedAt = clock.now();
  const deadlineAt = startedAt + party.timeout;
  if (deadlineAt > leaseEndsAt) return { status: 'not-started', message: 'too little of the lease was left' };
  if (!start()) return { status: 'not-started', message: 'the task was taken back' };

  const { traceId, orderId, platform, outOrderId } = task;
  const bindings = { traceId, orderId, platform, outOrderId };
  const call = createCallContext({ deadlineAt, retryCount }, log, bindings);
  const outcome = await within(clock, party.timeout + GRACE_MS, checkedOutcome(strategy, task, call), () =>
    unknown('timed out'),
  );

  outcome.durationMs = clock.now() - startedAt;
  outcome.message &&= redactor.excerpt(outcome.message);
  if ('supplierOrderId' in outcome) outcome.supplierOrderId &&= redactor.excerpt(outcome.supplierOrderId);
  return outcome;
}

async function checkedOutcome(
  strategy: FailedOrderStrategy,
  task: OrderTask,
  call: CallContext,
): Promise<OrderOutcome> {
  try {
    const answer = await strategy.execute(task, call);
    const checked = (task.step === 'callback' ? callbackAnswer : supplierAnswer).safeParse(answer);
    return checked.data ?? unknown(`not a valid answer: ${JSON.stringify(answer)}`);
  } catch (error) {
    return unknown(messageOf(error));
  }
}

function unknown(message: string): OrderOutcome {
  return { status: 'unknown', message };
}
