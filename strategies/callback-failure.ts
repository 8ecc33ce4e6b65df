import { CallbackStrategy } from './callback.js';

/** For `FAILED`: tells the platform that nothing was charged, so that it refunds the buyer. */
export class CallbackFailureStrategy extends CallbackStrategy {
  protected readonly succeeded = false;
}
