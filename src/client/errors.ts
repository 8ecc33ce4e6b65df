export class BudanError extends Error {
  override name = 'BudanError';

  /** `status` is that of the service's answer, if one came. */
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

/** A call was made, and budan may not know of it. */
export class LostRecordError extends BudanError {
  override name = 'LostRecordError';

  /** `record` is JSON, already redacted. It can still be posted to `/messages/record`, any number of times. */
  constructor(
    cause: string,
    readonly record: string,
  ) {
    super(`the record of a call was not stored: ${cause}`);
  }
}

/** Hears of what goes wrong in the background, where there is no caller to throw to. */
export type ErrorListener = (error: BudanError) => void;

function printError(error: BudanError): void {
  console.error(`budan: ${error.message}${error instanceof LostRecordError ? ` ${error.record}` : ''}`);
}

/** A listener that fails must neither break a business call nor hide the error. */
export function safely(listener: (error: BudanError) => unknown = printError): ErrorListener {
  return (error) => {
    new Promise((resolve) => resolve(listener(error))).catch(() => printError(error));
  };
}
