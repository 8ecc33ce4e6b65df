import { proxyFor } from '../../adapters/http-client/proxy.js';
import type { Config } from '../../adapters/settings/schema.js';
import type { DeliveryOutcome, PushTask } from '../../domain/messages/message.js';
import type { CallContext } from '../../engine/pool/call-context.js';
import { callInTime, type WorkerAttempt, type WorkerRuntime } from '../../engine/pool/timed-call.js';
import type { Interruption } from '../../engine/records/lifecycle.js';

/** Runs a push on a worker. */
export function executePush(
  strategy: { execute(task: PushTask, call: CallContext): Promise<DeliveryOutcome> },
  task: PushTask,
  attempt: WorkerAttempt,
  runtime: WorkerRuntime & { config: Config },
): Promise<DeliveryOutcome | Interruption> {
  const settings = runtime.config.apps.get(task.to)?.push;
  return callInTime<DeliveryOutcome>(
    {
      timeoutMs: settings?.timeout,
      options: { proxy: proxyFor(settings, runtime.config) },
      bindings: { traceId: task.traceId },
      make: (call) => strategy.execute(task, call),
      unknown: (message) => ({ status: 'failed', message, isAppDown: true }),
    },
    attempt,
    runtime,
  );
}
