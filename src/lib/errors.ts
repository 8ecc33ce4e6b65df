import { describeReason, type Reason } from './reasons/reason.js';

/** Its message is for a person. Given a reason, it can be told in either language. */
export class ExpectedError extends Error {
  readonly reason?: Reason;

  constructor(problem: Reason | string) {
    super(typeof problem === 'string' ? problem : describeReason(problem));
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

/** Node's own errors are not always `instanceof Error`, and user code may throw anything. */
export function messageOf(error: unknown): string {
  if (typeof error !== 'object' || error === null) return String(error);
  const { message, code } = error as { message?: unknown; code?: unknown };
  return (
    [message, code].find((text): text is string => typeof text === 'string' && text !== '') ?? 'unknown error'
  );
}

export function errorCode(error: unknown): string {
  const { code } = error as { code?: unknown };
  return typeof code === 'string' ? code : '';
}
