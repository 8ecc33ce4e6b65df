import type { Config } from '../config/schema.js';
import type { CallContext } from '../pool/call-context.js';
import { callInTime, type WorkerAttempt, type WorkerSurroundings } from '../pool/timed-call.js';
import type { Interruption } from '../retry/lifecycle.js';
import type { Outcome, PushTask } from './message.js';

/** Runs a push on a worker. */
export function executePush(
  strategy: { execute(task: PushTask, call: CallContext): Promise<Outcome> },
  task: PushTask,
  attempt: WorkerAttempt,
  surroundings: WorkerSurroundings & { config: Config },
): Promise<Outcome | Interruption> {
  return callInTime<Outcome>(
    {
      timeoutMs: surroundings.config.apps.get(task.to)?.push?.timeout,
      bindings: { traceId: task.traceId },
      make: (call) => strategy.execute(task, call),
      unknown: (message) => ({ status: 'failed', message, isAppDown: true }),
    },
    attempt,
    surroundings,
  );
}
