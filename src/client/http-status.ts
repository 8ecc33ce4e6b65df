/** The status of an HTTP client's answer: fetch's, or one like it, such as undici's, axios's or Node's own. */
export function httpStatusOf(result: unknown): number | undefined {
  if (typeof result !== 'object' || result === null || !('headers' in result)) return undefined;
  const { status, statusCode } = result as { status?: unknown; statusCode?: unknown };
  return [status, statusCode].find((code) => typeof code === 'number');
}
