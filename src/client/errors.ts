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

/** Thrown by a handler, it parks the message at once, whatever retries are left. */
export class NeedsPersonError extends BudanError {
  override name = 'NeedsPersonError';
}

/** Hears of what goes wrong in the background, where there is no caller to throw to. */
export type ErrorListener = (error: BudanError) => unknown;
