/** Each has a column, so changing them takes a migration. The last also stands for anything slower. */
export const ACK_BOUNDS_MS = [2, 5, 10, 25, 50, 100, 250, 500, 1000] as const;
export type AckColumn = `acks_${(typeof ACK_BOUNDS_MS)[number]}`;
const ACK_COLUMNS = ACK_BOUNDS_MS.map((bound): AckColumn => `acks_${bound}`);
export const COUNT_COLUMNS = ['received', 'succeeded', 'failed', ...ACK_COLUMNS] as const;
export type ActivityCounts = Record<(typeof COUNT_COLUMNS)[number], number>;

/** What happened in one stretch of time. */
export type Slice = ActivityCounts & { at: number };

export function emptySlice(at: number): Slice {
  return { at, ...(Object.fromEntries(COUNT_COLUMNS.map((name) => [name, 0])) as ActivityCounts) };
}
