import type { DatabaseTrust } from '../../../engine/records/database-trust.js';
import { messageOf } from '../../../lib/errors.js';
import type { Database } from '../sql/database.js';
import type { DatabaseState, Stop } from '../sql/database-state.js';
import type { Session } from '../sql/session.js';
import {
  addCount,
  deleteCountsBefore,
  hasOrders,
  lockState,
  readCounts,
  retire,
  updateState,
} from './commit-counts.js';
import { HEARTBEAT_MS, Membership, type Participant } from './membership.js';
import {
  EPOCHS_KEPT,
  isAhead,
  isSuperseded,
  leastDoubt,
  type CommitCount,
  type FoundWitness,
  type Witness,
} from './vouching.js';

const ABSENCES_KEPT = 20;

interface WitnessEvidence {
  files: FoundWitness[];
  elsewhere: Witness[];
  previous?: Membership;
}

/**
 * Holds the database against the participant's witnesses, and either stores a stop or begins a membership.
 * `previous` is the one that this process had before, which is a witness in memory.
 */
export async function join(
  database: Database,
  participant: Participant,
  id: string,
  previous: Membership | undefined,
): Promise<Membership | Stop> {
  const { name, isNode, folder } = participant;
  const joined = await database.transact(async (session, { steadyNow, startedAt }) => {
    // Before the counts, or the witness of a process that is at work would seem to be ahead of them.
    const [files, elsewhere] = [folder.read(), folder.readElsewhere()];
    const state = await lockState(session);
    const counts = await readCounts(session, 'all');
    if (state.stop) return state.stop;
    const stop = await findStop(session, state, counts, { files, elsewhere, previous });
    if (stop) {
      updateState(session, { stop: JSON.stringify({ ...stop, by: name, at: steadyNow }) });
      return stop;
    }

    const epoch = state.epoch + 1;
    // Made first, since a count that no file can vouch for would take a person if the process died now.
    const empty = { id, databaseId: state.id, recoveredAt: state.recoveredAt, epoch, commits: 0 };
    const folderProblem = failureOf(() => folder.write(empty));
    const atWork = counts.filter((count) => count.isAtWork && count.id !== previous?.id);
    const attests = files
      .filter(
        (file) =>
          folderProblem === undefined && file.isOriginal && atWork.some((count) => count.id === file.id),
      )
      .map((file) => file.id);
    const doubt = leastDoubt(
      { id, attests, doubt: { beforeEpoch: epoch, since: steadyNow } },
      atWork,
      undefined,
    );
    const count = {
      id,
      process: name,
      isNode,
      epoch,
      isAtWork: true,
      commits: 1,
      witnessed: 0,
      seenAt: steadyNow,
      doubt,
      attests,
    };

    updateState(session, { epoch, ...(isNode && returnFromAbsence(state, steadyNow)) });
    addCount(session, count);
    retire(session, previous ? [previous] : []);
    deleteCountsBefore(session, epoch - EPOCHS_KEPT);
    const superseded = files.filter(
      (file) => file.id === previous?.id || (file.id !== id && isSuperseded(file, state, counts)),
    );
    return { count, state, startedAt, folderProblem, superseded };
  });
  if ('cause' in joined) return joined;

  const { count, state, startedAt, folderProblem, superseded } = joined;
  const membership = new Membership(database, participant, count, state, folderProblem);
  membership.confirm(count.commits, startedAt);
  // One that stays behind does no harm.
  if (membership.folderProblem === undefined)
    failureOf(() => folder.remove(superseded.map((file) => file.id)));
  return membership;
}

/** Why nobody may work on this database, as far as these witnesses show. */
export async function findStop(
  session: Session,
  state: DatabaseState,
  counts: CommitCount[],
  { files, elsewhere, previous }: WitnessEvidence,
): Promise<Stop | undefined> {
  const witnesses = previous ? [...files, previous.witness] : files;
  // A backup is often restored to a new address. But a copy that was tried out elsewhere must not stop the original.
  const isNewHere = !witnesses.some(({ databaseId, commits }) => databaseId === state.id && commits > 0);
  const ahead = (isNewHere ? elsewhere : witnesses).filter((witness) => isAhead(witness, state, counts));
  if (ahead.length > 0) {
    const lastKept = counts.filter((count) => ahead.some(({ id }) => id === count.id));
    return {
      cause: 'behind',
      recoveredAt: Math.max(...ahead.map(({ recoveredAt }) => recoveredAt)),
      lastKeptAt: lastKept.length > 0 ? Math.min(...lastKept.map(({ seenAt }) => seenAt)) : undefined,
    };
  }
  const wasSwapped = previous !== undefined && previous.witness.databaseId !== state.id;
  // A copy of format 1 has no id. It gets a new one, although this location has had a later format.
  const isFromBeforeUpgrade =
    state.epoch === 0 && witnesses.some(({ commits }) => commits > 0) && (await hasOrders(session));
  return wasSwapped || isFromBeforeUpgrade ? { cause: 'behind' } : undefined;
}

function returnFromAbsence(
  { workedAt, absences }: DatabaseState,
  steadyNow: number,
): { worked_at: number; absences: string } {
  const wasAbsent = steadyNow - workedAt > 1.5 * HEARTBEAT_MS;
  const all: DatabaseTrust['absences'] = wasAbsent ? [...absences, [workedAt, steadyNow]] : absences;
  // The oldest two become one, which errs towards parking an order instead of failing it.
  const [first, second, ...rest] = all;
  const kept = first && second && all.length > ABSENCES_KEPT ? [[first[0], second[1]], ...rest] : all;
  return { worked_at: Math.max(workedAt, steadyNow), absences: JSON.stringify(kept) };
}

function failureOf(attempt: () => void): string | undefined {
  try {
    attempt();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
