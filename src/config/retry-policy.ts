import { z } from 'zod';
import { oneOrMany, wholeNumber } from '../input/fields.js';
import type { RetryPolicy } from '../retry/policy.js';
import { durationMs } from '../time/duration.js';
import { decimal, section } from './settings.js';

const maxRetries = z.union(
  [z.literal('unlimited').transform(() => Infinity), wholeNumber(0, 1_000_000)],
  'must be a whole number up to 1000000, or unlimited',
);

export function retryPolicy(defaults: RetryPolicy): z.ZodType<RetryPolicy> {
  const written = z
    .strictObject({
      delay: durationMs,
      multiplier: decimal(1, 1000),
      maxDelay: durationMs,
      delays: oneOrMany(durationMs),
      maxRetries,
    })
    .partial()
    .refine(
      ({ delays, delay, multiplier, maxDelay }) => !delays || (delay ?? multiplier ?? maxDelay) === undefined,
      {
        path: ['delays'],
        error: 'cannot be combined with delay, multiplier or maxDelay',
      },
    );

  return section(written).transform((policy) => ({
    delayMs: policy.delay ?? defaults.delayMs,
    multiplier: policy.multiplier ?? defaults.multiplier,
    maxDelayMs: policy.maxDelay ?? defaults.maxDelayMs,
    delaysMs: policy.delays,
    maxRetries: policy.maxRetries ?? defaults.maxRetries,
  }));
}
