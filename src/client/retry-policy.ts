export type Duration = `${number}${'ms' | 's' | 'm' | 'h' | 'd'}`;

/** Retry n waits `delay × multiplier^(n−1)`, or the nth of `delays`. Omitted keys keep the service's defaults. */
export type RetryPolicy =
  | 'none'
  | 'unlimited'
  | {
      delay?: Duration;
      multiplier?: number;
      maxDelay?: Duration;
      delays?: Duration[];
      maxRetries?: number | 'unlimited';
    };

const DURATION = /^\d+(\.\d+)? ?(ms|s|m|h|d)$/;
const FORMS: Record<string, RegExp | undefined> = {
  delay: DURATION,
  multiplier: /^[1-9]\d*(\.\d+)?$/,
  maxDelay: DURATION,
  delays: DURATION,
  maxRetries: /^(\d+|unlimited)$/,
};

/** The form only. The service has the last word on the ranges. */
export function isRetryPolicy(policy: unknown): boolean {
  if (typeof policy !== 'object' || policy === null) return policy === 'none' || policy === 'unlimited';
  return Object.entries(policy).every(([name, value]: [string, unknown]) =>
    [value ?? []].flat().every((item) => FORMS[name]?.test(JSON.stringify(item).replaceAll('"', ''))),
  );
}
