import { LONGEST_DURATION_MS } from '../../lib/duration.js';
import type { Random } from '../../lib/ids.js';

export interface RetryPolicy {
  delayMs: number;
  multiplier: number;
  maxDelayMs?: number;
  /** Replaces the formula. The last one repeats. */
  delaysMs?: number[];
  /** `Infinity` for no limit. */
  maxRetries: number;
}

const JITTER = 0.1;

/** How long to wait before the nth retry, counting from 1. */
export function delayBeforeRetry(policy: RetryPolicy, nth: number, random: Random): number {
  const growth = Math.min(policy.multiplier ** (nth - 1), Number.MAX_SAFE_INTEGER);
  const listedMs = policy.delaysMs?.[Math.min(nth, policy.delaysMs.length) - 1];
  const delayMs = listedMs ?? Math.min(policy.delayMs * growth, policy.maxDelayMs ?? LONGEST_DURATION_MS);
  return Math.floor(delayMs * (1 + JITTER * random()));
}
