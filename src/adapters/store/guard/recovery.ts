import type { Attribution } from '../../../engine/records/attribution.js';
import { newId, secureRandom } from '../../../lib/ids.js';
import type { Database } from '../sql/database.js';
import type { DatabaseState, Stop } from '../sql/database-state.js';
import type { Session } from '../sql/session.js';
import { lockState, readCounts, retire, updateState } from './commit-counts.js';
import type { CommitCount, Witness } from './vouching.js';

/** For an order that had arrived, and was not yet committed, when the copy was taken. */
const MARGIN_MS = 60_000;

export interface Recovery {
  wasStopped: boolean;
  /** Orders that arrived from then on may be missing. */
  missingSince: number;
}

/** The stop that is stored in a database, and what ends it. */
export class Stops {
  constructor(private readonly database: Database) {}

  async stop(cause: Stop['cause']): Promise<void> {
    await this.database.transact(async (session) => {
      const { stop } = await lockState(session);
      updateState(session, { stop: JSON.stringify(stop ?? ({ cause } satisfies Stop)) });
    });
  }

  /**
   * Stops a database whose copy will take over. Resolves to the state as it was before, and to a witness
   * that every backup of it is behind.
   */
  handOver(): Promise<{ state: DatabaseState; witness: Witness }> {
    return this.database.transact(async (session, { now }) => {
      const state = await lockState(session);
      const { id: databaseId, epoch } = state;
      const recoveredAt = state.recoveredAt + 1;
      const stop: Stop = state.stop ?? { cause: 'copied', recoveredAt };
      updateState(session, { stop: JSON.stringify(stop) });
      return { state, witness: { id: newId(now, secureRandom), databaseId, recoveredAt, epoch, commits: 1 } };
    });
  }

  /** Puts every order without a result in doubt, forgives all witnesses so far, and ends any stop. */
  recover(attribution: Attribution, { dryRun }: { dryRun: boolean }): Promise<Recovery> {
    return this.database.transact(async (session, { now, steadyNow }) => {
      const state = await lockState(session);
      const atWork = await readCounts(session, 'at-work');
      const keptUntil = lastKeptAt(state, atWork);
      const lastKept = keptUntil === undefined ? await lastArrival(session) : keptUntil + now - steadyNow;
      if (!dryRun) {
        updateState(session, {
          epoch: state.epoch + 1,
          doubt_before: state.epoch + 1,
          // Whoever stored the stop may have taken a step of the clock for downtime.
          doubt_since: Math.min(state.stop?.at ?? Infinity, steadyNow),
          // By the clock, so that it is also later than a recovery which this copy has forgotten.
          recovered_at: Math.max(now, state.recoveredAt + 1, (state.stop?.recoveredAt ?? 0) + 1),
          recovery: JSON.stringify(attribution),
          stop: null,
        });
        retire(session, atWork);
      }
      return {
        wasStopped: state.stop !== undefined,
        missingSince: Math.min(now, lastKept ?? now) - MARGIN_MS,
      };
    });
  }

  /** For a new database that has been given the rows of another. Whoever joins it first will trust it. */
  async takeOver(state: DatabaseState): Promise<void> {
    await this.database.transact((session) =>
      updateState(session, {
        epoch: state.epoch + 1,
        doubt_before: state.restored.beforeEpoch,
        doubt_since: state.restored.since,
        stop: state.stop ? JSON.stringify(state.stop) : null,
        clock_offset: state.clockOffsetMs,
        worked_at: state.workedAt,
        absences: JSON.stringify(state.absences),
      }),
    );
  }
}

/** A steady time up to which the database is whole. Undefined if no process has ever counted its commits there. */
function lastKeptAt({ stop, absences }: DatabaseState, atWork: CommitCount[]): number | undefined {
  // Without a stop, nodes may have worked on since the restore, which to them ended an absence.
  const [absentFrom = 0] = stop ? [] : (absences.at(-1) ?? []);
  const times = [...atWork.map(({ seenAt }) => seenAt), stop?.lastKeptAt ?? 0, absentFrom].filter(
    (time) => time > 0,
  );
  return times.length > 0 ? Math.min(...times) : undefined;
}

async function lastArrival(session: Session): Promise<number | undefined> {
  const [latest] = await session.run(
    session.sql.selectFrom('budan_orders').select('received_at').orderBy('id', 'desc').limit(1),
  );
  return latest?.received_at;
}
