import type { Compilable, CompiledQuery, Kysely } from 'kysely';
import { messageOf } from '../input/input-error.js';
import { sleep, type Clock } from '../time/clock.js';
import type { Connection, Dialect, Purpose } from './dialect.js';
import type { Tables } from './tables.js';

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

export class Session {
  readonly sql: Kysely<Tables>;

  constructor(
    readonly dialect: Dialect,
    readonly connection: Connection,
  ) {
    this.sql = dialect.sql;
  }

  async run<Row>(query: Compilable<Row> | CompiledQuery<Row>): Promise<Row[]> {
    const { sql, parameters } = 'compile' in query ? query.compile() : query;
    return (await this.connection.run(sql, parameters)) as Row[];
  }

  now(): Promise<number> {
    return this.dialect.now(this.connection);
  }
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
      for (const statement of this.dialect.snapshotStatements) await session.connection.run(statement);
      try {
        return await work(session);
      } finally {
        await session.connection.run('rollback');
      }
    }, 'report');
  }

  /** `work` is run again from its start after a deadlock or a lost race. */
  transact<T>(work: (session: Session, time: TransactionTime) => Promise<T>): Promise<T> {
    return this.untilUncontended(() =>
      this.withSession('write', async (session) => {
        await session.connection.run(this.dialect.beginStatement);
        const localNow = this.clock.now();
        const result = await work(session, { localNow, now: await session.now() });
        await session.connection.run('commit').catch((error: unknown) => {
          throw new CommitInDoubtError(error);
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
    if (isSound && purpose === 'write') await connection.run('rollback').catch(() => (isSound = false));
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
