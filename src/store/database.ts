import { messageOf } from '../input/input-error.js';
import { sleep, type Clock } from '../time/clock.js';
import type { Connection, Dialect, Purpose } from './dialect.js';
import { Session } from './session.js';

const MAX_TRIES = 10;
const CONTENTION_PAUSE_MS = 5;

/** The database could not do it now. Nothing was written, unless this is a `CommitInDoubtError`. */
export class DatabaseUnavailableError extends Error {
  constructor(cause: unknown) {
    // The driver's error is not kept as a cause: it carries the statement, with accounts in it.
    super(`the database is unavailable: ${messageOf(cause)}`);
  }
}

/** The server is up, and something such as a lock is in the way of this transaction. */
export class ObstacleError extends DatabaseUnavailableError {}

/** The commit was sent, but not acknowledged. */
export class CommitInDoubtError extends DatabaseUnavailableError {}

export interface TransactionTime {
  /** By the database's clock, which all nodes share. */
  now: number;
  /** By this process's clock, and no later than `now`. */
  localNow: number;
}

export class Database {
  constructor(
    readonly dialect: Dialect,
    readonly clock: Clock,
  ) {}

  read<T>(work: (session: Session) => Promise<T>, purpose: 'read' | 'report' = 'read'): Promise<T> {
    return this.untilUncontended(() => this.withSession(purpose, work));
  }

  /** Several reads that must agree with each other. */
  snapshot<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.read(async (session) => {
      for (const sql of this.dialect.snapshotStatements) session.defer({ sql });
      try {
        return await work(session);
      } finally {
        // If the transaction never began, the error that matters is the one that stopped it.
        await session.executeAlone('rollback').catch(() => undefined);
      }
    }, 'report');
  }

  /** `work` is run again from its start after a deadlock or a lost race. */
  transact<T>(work: (session: Session, time: TransactionTime) => T | Promise<T>): Promise<T> {
    return this.untilUncontended(() =>
      this.withSession('write', async (session) => {
        session.defer({ sql: this.dialect.beginStatement });
        const localNow = this.clock.now();
        const result = await work(session, { localNow, now: await session.now() });
        await session.execute('commit').catch((error: unknown) => {
          throw this.dialect.isRefusal(error) ? error : new CommitInDoubtError(error);
        });
        return result;
      }),
    );
  }

  private async withSession<T>(purpose: Purpose, work: (session: Session) => Promise<T>): Promise<T> {
    const connection = await this.dialect.connect(purpose).catch((error: unknown) => {
      throw new DatabaseUnavailableError(error);
    });
    try {
      const result = await work(new Session(this.dialect, connection));
      connection.release();
      return result;
    } catch (error) {
      await this.abandon(connection, purpose, error);
      throw error;
    }
  }

  private async abandon(connection: Connection, purpose: Purpose, error: unknown): Promise<void> {
    let isSound = !(error instanceof DatabaseUnavailableError) && this.dialect.classify(error) !== 'outage';
    if (isSound && purpose === 'write')
      await connection.run([{ sql: 'rollback' }]).catch(() => (isSound = false));
    if (isSound) connection.release();
    else connection.destroy();
  }

  private async untilUncontended<T>(attempt: () => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return await attempt();
      } catch (error) {
        const fault = this.dialect.classify(error);
        if (error instanceof DatabaseUnavailableError || fault === 'statement') throw error;
        if (fault === 'obstacle') throw new ObstacleError(error);
        if (fault === 'outage' || tries === MAX_TRIES) throw new DatabaseUnavailableError(error);
        await sleep(this.clock, CONTENTION_PAUSE_MS * (tries - 1) ** 2);
      }
    }
  }
}
