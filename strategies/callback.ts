import type { CallbackAnswer, Platform } from '../src/domain/orders/platform.js';
import type { CallbackTask, FailedOrderStrategy } from '../src/domain/orders/task.js';
import type { CallContext } from '../src/engine/pool/call-context.js';
import type { Registry } from '../src/lib/registry.js';

/** Tells the platform one of the two results. It never tells the other, whatever a strategy that wraps it passes on. */
export abstract class CallbackStrategy implements FailedOrderStrategy<CallbackTask> {
  protected abstract readonly succeeded: boolean;

  constructor(private readonly platforms: Registry<Platform>) {}

  async execute({ platform, status, result }: CallbackTask, call: CallContext): Promise<CallbackAnswer> {
    if (result.succeeded !== this.succeeded)
      throw new Error(`that is not the result of an order which is ${status}`);
    return this.platforms.get(platform).notify(result, call);
  }
}
