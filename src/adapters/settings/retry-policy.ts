import { z } from 'zod';
import type { RetryPolicy } from '../../engine/records/policy.js';
import { durationMs } from '../../lib/input/durations.js';
import { oneOrMany, wholeNumber } from '../../lib/input/fields.js';
import { decimal, section } from '../../lib/input/setting-fields.js';

const maxRetries = z.union(
  [z.literal('unlimited').transform(() => Infinity), wholeNumber(0, 1_000_000)],
  'must be a whole number up to 1000000, or unlimited',
);

export const writtenPolicy = z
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
export type WrittenPolicy = z.output<typeof writtenPolicy>;

export function retryPolicy(defaults: RetryPolicy): z.ZodType<RetryPolicy> {
  return section(writtenPolicy).transform((written) => withDefaults(written, defaults));
}

export function withDefaults(
  { delay, multiplier, maxDelay, delays, maxRetries }: WrittenPolicy,
  defaults: RetryPolicy,
): RetryPolicy {
  const hasOwnFormula = (delay ?? multiplier ?? maxDelay) !== undefined;
  return {
    delayMs: delay ?? defaults.delayMs,
    multiplier: multiplier ?? defaults.multiplier,
    maxDelayMs: maxDelay ?? defaults.maxDelayMs,
    delaysMs: delays ?? (hasOwnFormula ? undefined : defaults.delaysMs),
    maxRetries: maxRetries ?? defaults.maxRetries,
  };
}
