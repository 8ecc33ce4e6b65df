import { messageOf } from '../errors.js';
import { describeReason, type Reason } from './reason.js';
import type { Language } from './terms.js';

/** Its message is for a person. Given a reason, it can be told in either language. */
export class ExpectedError extends Error {
  readonly reason?: Reason;

  constructor(problem: Reason | string, language?: Language) {
    super(typeof problem === 'string' ? problem : describeReason(problem, language));
    if (typeof problem !== 'string') this.reason = problem;
  }
}

/** Something that a user or a caller gave us is wrong. The message names the field and the cause. */
export class InputError extends ExpectedError {}

/** What was asked for does not exist. */
export class NotFoundError extends ExpectedError {}

/** It was understood, but the state of things does not allow it. */
export class RefusedError extends ExpectedError {}

export function reasonOf(error: unknown): Reason {
  return (error instanceof ExpectedError && error.reason) || { code: 'verbatim', text: messageOf(error) };
}
