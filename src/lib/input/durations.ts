import { z } from 'zod';
import { DAY_MS, LONGEST_DURATION_MS, UNIT_MS } from '../duration.js';

const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/;

const EXPECTED = 'must be a duration such as 250ms, 30s, 2m, 1h or 7d';

/** `30s` and the like, as milliseconds, however long. */
export const ageMs = z
  .string(EXPECTED)
  .regex(DURATION, EXPECTED)
  .transform((text) => {
    const [, amount = '', unit = ''] = DURATION.exec(text) ?? [];
    return Math.round(Number(amount) * (UNIT_MS[unit] ?? 0));
  });

export const durationMs = ageMs.refine((ms) => ms <= LONGEST_DURATION_MS, 'must be at most 365d');

/** A duration that is handed to a timer, which cannot wait for weeks. */
export const timerMs = durationMs.refine((ms) => ms > 0 && ms <= DAY_MS, 'must be between 1ms and 1d');
