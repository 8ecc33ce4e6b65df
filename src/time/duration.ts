import { z } from 'zod';

const UNIT_MS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/;
const EXPECTED = 'must be a duration such as 250ms, 30s, 2m, 1h or 7d';

export const DAY_MS = 86_400_000;
export const LONGEST_DURATION_MS = 365 * DAY_MS;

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

export function formatDuration(ms: number): string {
  const [unit, unitMs] = Object.entries(UNIT_MS).find(([, size]) => ms >= size) ?? ['ms', 1];
  return `${Number((ms / unitMs).toFixed(1))}${unit}`;
}
