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
