import { LostRecordError, type BudanError, type ErrorListener } from './errors.js';

/** Tells the user what went wrong in the background. A listener that fails neither breaks a call nor hides the error. */
export class Reporter {
  private readonly listening = new Set<Promise<unknown>>();

  constructor(private readonly listener: ErrorListener = print) {}

  report(error: BudanError): void {
    const heard = new Promise((resolve) => resolve(this.listener(error)))
      .catch(() => print(error))
      .finally(() => this.listening.delete(heard));
    this.listening.add(heard);
  }

  /** Nothing that a listener starts would be finished now, so it is printed as well. */
  reportAtExit(error: BudanError): void {
    print(error);
    if (this.listener !== print) this.report(error);
  }

  async flush(): Promise<void> {
    await Promise.all(this.listening);
  }
}

function print(error: BudanError): void {
  console.error(`budan: ${error.message}${error instanceof LostRecordError ? ` ${error.record}` : ''}`);
}
