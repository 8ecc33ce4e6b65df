/** Something that a user or a caller gave us is wrong. The message names the field and the cause. */
export class InputError extends Error {}

/** What was asked for does not exist. */
export class NotFoundError extends Error {}

/** It was understood, but the state of things does not allow it. */
export class RefusedError extends Error {}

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
