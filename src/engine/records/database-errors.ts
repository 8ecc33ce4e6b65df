import { messageOf } from '../../lib/errors.js';

/** The database could not do it now. Nothing was written, unless this is a `CommitInDoubtError`. */
export class DatabaseUnavailableError extends Error {
  constructor(cause: unknown) {
    // The driver's error is not kept as a cause: it carries the statement, with accounts in it.
    super(`the database is unavailable: ${messageOf(cause)}`);
  }
}

/** The server is up, and something such as a lock is in the way of this transaction. */
export class ObstacleError extends DatabaseUnavailableError {}

/** The commit was sent, but not acknowledged. */
export class CommitInDoubtError extends DatabaseUnavailableError {}
