export const UNIT_MS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

export const DAY_MS = 86_400_000;
export const LONGEST_DURATION_MS = 365 * DAY_MS;

export function formatDuration(ms: number): string {
  const [unit, unitMs] = Object.entries(UNIT_MS).find(([, size]) => ms >= size) ?? ['ms', 1];
  return `${Number((ms / unitMs).toFixed(1))}${unit}`;
}
