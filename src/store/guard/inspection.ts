import { messageOf } from '../../input/input-error.js';
import { within } from '../../time/clock.js';
import type { Database, TransactionTime } from '../database.js';
import type { Session } from '../session.js';
import { hasOpenOrders, lockState, readCounts, updateState } from './commit-counts.js';
import { stopped, unfit, unvouched, unwritable, type DatabaseTrouble } from './database-trouble.js';
import { findStop } from './joining.js';
import { HEARTBEAT_MS, LONGEST_GAP_MS, VOUCH_WITHIN_MS } from './membership.js';
import type { WitnessFolder } from './state-folder.js';
import type { CommitCount, FoundWitness } from './vouching.js';

const WRITE_WITHIN_MS = 4000;

/** How the database stands, for a person. It needs no node, and stores no stop. */
export async function inspect(
  database: Database,
  folder: WitnessFolder,
): Promise<DatabaseTrouble | undefined> {
  const [files, elsewhere] = [folder.read(), folder.readElsewhere()];
  const { trouble, isIdle } = await database.read(async (session) => {
    const time = await database.timeIn(session);
    const counts = await readCounts(session, 'all');
    const stop = time.state.stop ?? (await findStop(session, time.state, counts, { files, elsewhere }));
    if (stop) return { trouble: stopped(stop) };
    const unfitness = await session.dialect.unfitness(session);
    if (unfitness !== undefined) return { trouble: unfit(unfitness) };
    const atWork = counts.filter(({ isAtWork }) => isAtWork);
    return {
      trouble: await lackOfWitnesses(session, time, atWork, files),
      isIdle: time.steadyNow - time.state.workedAt > 1.5 * HEARTBEAT_MS,
    };
  }, 'report');
  return (isIdle ? await writeFailure(database) : undefined) ?? trouble;
}

async function lackOfWitnesses(
  session: Session,
  { state, steadyNow }: TransactionTime,
  atWork: CommitCount[],
  files: FoundWitness[],
): Promise<DatabaseTrouble | undefined> {
  const alive = atWork.filter(({ isNode, seenAt }) => isNode && steadyNow - seenAt < LONGEST_GAP_MS);
  const inDoubt = alive.filter(
    ({ doubt }) => doubt.beforeEpoch > 0 && steadyNow - doubt.since > VOUCH_WITHIN_MS,
  );
  if (alive.length > 0 && inDoubt.length === 0) return undefined;

  const attested = new Set([
    ...alive.flatMap(({ id, attests }) => [id, ...attests]),
    ...(alive.length > 0 ? [] : files.filter(({ isOriginal }) => isOriginal).map(({ id }) => id)),
  ]);
  const missing = atWork.filter(({ id }) => !attested.has(id));
  if (missing.length === 0) return undefined;
  const isAnyAtStake =
    alive.length > 0 || (await hasOpenOrders(session, state.restored.beforeEpoch, state.epoch + 1));
  return isAnyAtStake ? unvouched(missing.map(({ process }) => process)) : undefined;
}

/** No node has written lately, which may be because none can. */
async function writeFailure(database: Database): Promise<DatabaseTrouble | undefined> {
  const writing = database.transact(async (session) => {
    // There and back, since a write that changes nothing does not reach the disk.
    const { workedAt } = await lockState(session);
    for (const worked_at of [workedAt + 1, workedAt]) updateState(session, { worked_at });
  });
  const failure = writing.then(() => undefined, messageOf);
  const cause = await within(database.clock, WRITE_WITHIN_MS, failure, () => 'a write has not ended in time');
  return cause === undefined ? undefined : unwritable(cause);
}
