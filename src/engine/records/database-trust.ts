/** What is known of the database and of budan's own past, at the time of one transaction. */
export interface DatabaseTrust {
  /** Grows each time that a process joins the database. A subject keeps the one in which it was last known to be right. */
  epoch: number;
  /** Nothing may be taken in or started. */
  isHalted: boolean;
  /** Left by the last recovery from a restore. */
  restored: Doubt;
  /** Lasts until the database is vouched for. While it `isPassing`, that is expected any moment. */
  unvouched: Doubt & { isPassing: boolean };
  /** The latest spells in which no node was working, by steady time. */
  absences: readonly (readonly [from: number, until: number])[];
}

export interface Doubt {
  /** The database may have forgotten what was done to subjects of earlier epochs. */
  beforeEpoch: number;
  /** By steady time. Nothing that was forgotten happened later. */
  since: number;
}

/** The database may have forgotten what was done to anything of an earlier epoch. */
export function trustedEpoch({ restored, unvouched }: DatabaseTrust): number {
  return Math.max(restored.beforeEpoch, unvouched.beforeEpoch);
}

export const NO_DOUBT: DatabaseTrust['unvouched'] = { beforeEpoch: 0, since: 0, isPassing: false };
