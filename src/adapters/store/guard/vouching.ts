// What witnesses and commit counts say of a database, as pure rules. docs/restoring.md has them in words.
import type { Doubt } from '../../../engine/records/database-trust.js';
import type { DatabaseState } from '../sql/database-state.js';

/** The count of a process that has left is deleted this many epochs after it joined. */
export const EPOCHS_KEPT = 1000;

export const VOUCHED: Doubt = { beforeEpoch: 0, since: 0 };

/** How many commits of one process a database is known to have had, kept outside that database. */
export interface Witness {
  id: string;
  databaseId: string;
  recoveredAt: number;
  epoch: number;
  commits: number;
}

export interface FoundWitness extends Witness {
  /** A copy may be as old as a backup of the database, so it can accuse but not vouch. */
  isOriginal: boolean;
}

/** The database's side of a witness. */
export interface CommitCount {
  id: string;
  process: string;
  isNode: boolean;
  epoch: number;
  isAtWork: boolean;
  commits: number;
  witnessed: number;
  seenAt: number;
  doubt: Doubt;
  attests: string[];
}

/** Whether the database lacks something that it had confirmed to this witness. */
export function isAhead(witness: Witness, state: DatabaseState, counts: CommitCount[]): boolean {
  if (witness.commits === 0 || witness.databaseId !== state.id) return false;
  if (witness.recoveredAt !== state.recoveredAt) return witness.recoveredAt > state.recoveredAt;
  const count = counts.find(({ id }) => id === witness.id);
  return count ? count.commits < witness.commits : witness.epoch >= state.epoch - EPOCHS_KEPT;
}

/** Whether the witness of any process that joins now will notice all that this one would. */
export function isSuperseded(witness: Witness, state: DatabaseState, counts: CommitCount[]): boolean {
  if (witness.databaseId !== state.id) return false;
  const count = counts.find(({ id }) => id === witness.id);
  // One without commits or a count may belong to a process that is joining this moment.
  return count ? !count.isAtWork : witness.commits > 0;
}

/**
 * The least doubt that `own` can have, given all who are at work.
 *
 * What another process has stored may itself come from a restored copy. So its word counts only once its witness has
 * passed `baseline`, the counts as they were after `own` had joined: any copy that lacks `own` is then behind it.
 */
export function leastDoubt(
  own: Pick<CommitCount, 'id' | 'doubt' | 'attests'>,
  atWork: CommitCount[],
  baseline: ReadonlyMap<string, number> | undefined,
): Doubt {
  const advancing = atWork.filter(({ id, witnessed }) => baseline && witnessed > (baseline.get(id) ?? 0));
  const speakers = [own, ...advancing];
  const attested = new Set(speakers.flatMap(({ id, attests }) => [id, ...attests]));
  if (atWork.every(({ id }) => attested.has(id))) return VOUCHED;
  return speakers.map(({ doubt }) => doubt).reduce((a, b) => (b.beforeEpoch < a.beforeEpoch ? b : a));
}
