import type { CallbackTask, FailedOrderStrategy } from '../src/orders/task.js';
import type { CallbackAnswer, Platform } from '../src/platforms/platform.js';
import type { CallContext } from '../src/pool/call-context.js';
import type { Directory } from '../src/pool/directory.js';

/** For `FAILED`: tells the platform that nothing was charged, so that it refunds the buyer. */
export class CallbackFailureStrategy implements FailedOrderStrategy<CallbackTask> {
  constructor(private readonly platforms: Directory<Platform>) {}

  execute({ platform, result }: CallbackTask, call: CallContext): Promise<CallbackAnswer> {
    return this.platforms.get(platform).notify(result, call);
  }
}
