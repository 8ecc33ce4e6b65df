import { CallbackStrategy } from './callback.js';

/** For `CHARGED`: tells the platform that the buyer has the goods. */
export class CallbackSuccessStrategy extends CallbackStrategy {
  protected readonly succeeded = true;
}
