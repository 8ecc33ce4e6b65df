/** Lanes whose records lack nothing but a slot. New work has nothing open at its destination. */
export const READY_LANES = ['new', 'next'] as const;
/** Their counterparts for records that wait for a job. */
export const JOB_LANES = ['restart', 'retry'] as const;

/** Holds calls that are not ours to make: they wait until somebody collects them. */
export type Tray = `tray:${string}`;
export const ANY_TRAY: Tray = 'tray:';

/** Lanes of parked records that go on by themselves: when the configuration changes, or the database is vouched for. */
export type ParkedLane = 'unconfigured' | 'unvouched';

/** Where a record waits at its destination. */
export type Lane = (typeof READY_LANES)[number] | (typeof JOB_LANES)[number] | Tray | ParkedLane;

export function isTray(lane: Lane): lane is Tray {
  return lane.startsWith(ANY_TRAY);
}

export function isNewWork(lane: Lane): boolean {
  return lane === 'new' || lane === 'restart';
}

export function waitsForSlotOnly(lane: Lane): boolean {
  return lane === 'new' || lane === 'next';
}
