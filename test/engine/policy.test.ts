import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { newId, secureRandom } from '#src/lib/ids.js';
import { delayBeforeRetry } from '#src/engine/records/policy.js';

const delays = (policy, ...retries) => retries.map((nth) => delayBeforeRetry(policy, nth, () => 0));

test('delays grow by the multiplier up to the cap', () => {
  expect(delays({ delayMs: 100, multiplier: 3, maxDelayMs: 1000 }, 1, 2, 3, 4)).toEqual([
    100, 300, 900, 1000,
  ]);
});

test('listed delays are used in turn, and the last repeats', () => {
  expect(delays({ delayMs: 1, multiplier: 2, maxDelayMs: 1, delaysMs: [10, 70] }, 1, 2, 3)).toEqual([
    10, 70, 70,
  ]);
});

test('retry 2,000 of an unlimited policy has a finite, capped delay', () => {
  expect(delays({ delayMs: 5000, multiplier: 2, maxDelayMs: 60_000 }, 2000)).toEqual([60_000]);
  expect(delays({ delayMs: 5000, multiplier: 2 }, 2000)).toEqual([365 * 86_400_000]);
  expect(delays({ delayMs: 0, multiplier: 2 }, 2000)).toEqual([0]);
});

test('jitter adds up to a tenth', () => {
  fc.assert(
    fc.property(fc.double({ min: 0, max: 1, noNaN: true }), (draw) => {
      const delayMs = delayBeforeRetry({ delayMs: 1000, multiplier: 1 }, 1, () => draw);
      expect(Math.abs(delayMs - (1000 + 100 * draw))).toBeLessThanOrEqual(1);
    }),
    { seed: 1 },
  );
});

test('ids sort by time, and differ within one millisecond', () => {
  const ids = [5, 36, 1_800_000_000_000, 1_800_000_000_001].map((now) => newId(now, secureRandom));
  expect(ids.toSorted()).toEqual(ids);
  expect(new Set(Array.from({ length: 10_000 }, () => newId(1, secureRandom))).size).toBe(10_000);
});
