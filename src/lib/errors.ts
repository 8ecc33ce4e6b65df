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
