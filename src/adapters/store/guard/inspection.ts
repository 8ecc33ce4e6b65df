import type { DatabaseTrouble } from '../../../domain/views/status.js';
import { messageOf } from '../../../lib/errors.js';
import type { Reason } from '../../../lib/reasons/reason.js';
import { within } from '../../../lib/time/clock.js';
import type { Database } from '../sql/database.js';
import type { DatabaseTime } from '../sql/last-reading.js';
import { readState, type DatabaseState } from '../sql/database-state.js';
import type { Session } from '../sql/session.js';
import { hasAnythingToDoubt, lockState, readCounts, updateState } from './commit-counts.js';
import { stopped, troubleOf } from './database-trouble.js';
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
    if (unfitness !== undefined) return { trouble: troubleOf('unfit', unfitness) };
    const atWork = counts.filter(({ isAtWork }) => isAtWork);
    return {
      trouble: await lackOfWitnesses(session, time, atWork, files),
      isIdle: time.steadyNow - time.state.workedAt > 1.5 * HEARTBEAT_MS,
    };
  }, 'report');
  return (isIdle ? await writeFailure(database) : undefined) ?? trouble;
}

/** For a database that no process is at work on, however fit its server is. */
export function inspectWitnesses(
  database: Database,
  folder: WitnessFolder,
): Promise<DatabaseTrouble | undefined> {
  const [files, elsewhere] = [folder.read(), folder.readElsewhere()];
  return database.read(async (session) => {
    const state = await readState(session);
    const counts = await readCounts(session, 'all');
    const stop = state.stop ?? (await findStop(session, state, counts, { files, elsewhere }));
    const atWork = counts.filter(({ isAtWork }) => isAtWork);
    return stop ? stopped(stop) : lackOfFiles(session, state, atWork, files);
  }, 'report');
}

async function lackOfWitnesses(
  session: Session,
  { state, steadyNow }: DatabaseTime,
  atWork: CommitCount[],
  files: FoundWitness[],
): Promise<DatabaseTrouble | undefined> {
  const alive = atWork.filter(({ isNode, seenAt }) => isNode && steadyNow - seenAt < LONGEST_GAP_MS);
  if (alive.length === 0) return lackOfFiles(session, state, atWork, files);
  if (!alive.some(({ doubt }) => doubt.beforeEpoch > 0 && steadyNow - doubt.since > VOUCH_WITHIN_MS))
    return undefined;
  const attested = alive.flatMap(({ id, attests }) => [id, ...attests]);
  return lackAmong(atWork, attested);
}

async function lackOfFiles(
  session: Session,
  { restored, epoch }: DatabaseState,
  atWork: CommitCount[],
  files: FoundWitness[],
): Promise<DatabaseTrouble | undefined> {
  const originals = files.filter(({ isOriginal }) => isOriginal).map(({ id }) => id);
  const lack = lackAmong(atWork, originals);
  return lack && (await hasAnythingToDoubt(session, restored.beforeEpoch, epoch + 1)) ? lack : undefined;
}

function lackAmong(atWork: CommitCount[], attested: string[]): DatabaseTrouble | undefined {
  const missing = atWork.filter(({ id }) => !attested.includes(id));
  return missing.length > 0
    ? troubleOf('unvouched', [...new Set(missing.map(({ process }) => process))].join(', '))
    : undefined;
}

/** No node has written lately, which may be because none can. */
async function writeFailure(database: Database): Promise<DatabaseTrouble | undefined> {
  const writing = database.transact(async (session) => {
    // There and back, since a write that changes nothing does not reach the disk.
    const { workedAt } = await lockState(session);
    for (const worked_at of [workedAt + 1, workedAt]) updateState(session, { worked_at });
  });
  const failure = writing.then(() => undefined, messageOf);
  const cause = await within<Reason | string | undefined>(database.clock, WRITE_WITHIN_MS, failure, () => ({
    code: 'write-timeout',
  }));
  return cause === undefined ? undefined : troubleOf('unwritable', cause);
}
