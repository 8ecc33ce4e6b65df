import { DatabaseUnavailableError } from '../../../engine/records/database-errors.js';
import { NO_DOUBT, type DatabaseTrust, type Doubt } from '../../../engine/records/database-trust.js';
import type { Session } from './session.js';

const ABSENT_AFTER_MS = 2500;

/** Why nobody may work on a database until a person has run `db recover`. */
export interface Stop {
  /** It is `behind` a witness, or was written as a `backup`, or has been `copied` to another that took over. */
  cause: 'behind' | 'backup' | 'copied';
  /** The process that found it. */
  by?: string;
  /** When, by steady time. */
  at?: number;
  /** Of the witness that is ahead. A recovery must come after it. */
  recoveredAt?: number;
  /** The steady time of that witness's last commit that the database still has. */
  lastKeptAt?: number;
}

/** What a database says of itself. */
export interface DatabaseState {
  id: string;
  /** Differs between a primary and its replicas. */
  server: string;
  epoch: number;
  /** Grows with each recovery, which forgives the witnesses from before it. */
  recoveredAt: number;
  restored: Doubt;
  stop: Stop | undefined;
  clockOffsetMs: number;
  workedAt: number;
  absences: DatabaseTrust['absences'];
}

export async function readState(session: Session): Promise<DatabaseState> {
  const [row] = await session.run(session.dialect.stateQuery);
  if (!row)
    throw new DatabaseUnavailableError('budan_database is empty, as it is while a dump is being loaded');
  return {
    id: row.id,
    server: String(row.server),
    epoch: row.epoch,
    recoveredAt: row.recovered_at,
    restored: { beforeEpoch: row.doubt_before, since: row.doubt_since },
    stop: row.stop === null ? undefined : (JSON.parse(row.stop) as Stop),
    clockOffsetMs: row.clock_offset,
    workedAt: row.worked_at,
    absences: JSON.parse(row.absences) as DatabaseTrust['absences'],
  };
}

/** As far as the database itself knows. */
export function trustOf(
  { epoch, stop, restored, workedAt, ...state }: DatabaseState,
  steadyNow: number,
): DatabaseTrust {
  // A command may find an absence that no node has ended yet.
  const isAbsent = steadyNow - workedAt > ABSENT_AFTER_MS;
  const absences = isAbsent ? [...state.absences, [workedAt, steadyNow] as const] : state.absences;
  return { epoch, isHalted: stop !== undefined, restored, unvouched: NO_DOUBT, absences };
}
