import { DatabaseUnavailableError } from '../../../engine/records/database-errors.js';
import { NO_DOUBT, type DatabaseTrust, type Doubt } from '../../../engine/records/database-trust.js';
import type { Session } from './session.js';
import type { DatabaseRow } from './tables.js';

const ABSENT_AFTER_MS = 2500;
/** Others go on while a transaction is on its way, so a heartbeat may be this much later than its time. */
const LATEST_HEARTBEAT_MS = 1000;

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
  const query = `select *, ${session.dialect.serverName} as server from budan_database`;
  const [row] = (await session.execute(query)) as (DatabaseRow & { server: string })[];
  if (!row)
    throw new DatabaseUnavailableError('budan_database is empty, as it is while a dump is being loaded');
  return {
    id: row.id,
    server: row.server,
    epoch: row.epoch,
    recoveredAt: row.recovered_at,
    restored: { beforeEpoch: row.doubt_before, since: row.doubt_since },
    stop: row.stop === null ? undefined : (JSON.parse(row.stop) as Stop),
    clockOffsetMs: row.clock_offset,
    workedAt: row.worked_at,
    absences: JSON.parse(row.absences) as DatabaseTrust['absences'],
  };
}

/** Fails the transaction unless the state is still this one, and no heartbeat shows that it is much later than was thought. */
export function expectState(session: Session, state: DatabaseState, steadyNow: number): void {
  session.defer({
    sql: `select count(*) from budan_database where id = ? and epoch = ? and recovered_at = ? and stop is null
      and worked_at <= ? and ${session.dialect.serverName} = ?`,
    parameters: [state.id, state.epoch, state.recoveredAt, steadyNow + LATEST_HEARTBEAT_MS, state.server],
    expected: 1,
  });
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
