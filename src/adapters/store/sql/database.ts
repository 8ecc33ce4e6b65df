import type { Compilable, Kysely } from 'kysely';
import {
  CommitInDoubtError,
  DatabaseUnavailableError,
  ObstacleError,
} from '../../../engine/records/database-errors.js';
import { sleep, type Clock } from '../../../lib/time/clock.js';
import { expectState, readState, trustOf } from './database-state.js';
import type { Connection, Dialect, Purpose, SqlStatement } from './dialect.js';
import { LastReading, type DatabaseTime } from './last-reading.js';
import { Session } from './session.js';
import { SteadyTime } from './steady-time.js';
import type { Tables } from './tables.js';

const MAX_TRIES = 10;
const CONTENTION_PAUSE_MS = 5;

/** Builds a query, given a builder and the session that it will run in. */
type Build<Row> = (sql: Kysely<Tables>, session: Session) => Compilable<Row>;

export type Work<T> = (session: Session, time: DatabaseTime) => T | Promise<T>;

/**
 * An `optimistic` transaction may take for granted what this process last knew, in place of reading it, and so need only
 * one trip. The database checks each guess, and after a wrong one the transaction is run again as a `careful` one.
 */
export type Manner = 'careful' | 'optimistic';

export class Database {
  private readonly steadyTime = new SteadyTime();
  private readonly lastReading: LastReading;

  constructor(
    readonly dialect: Dialect,
    readonly clock: Clock,
  ) {
    this.lastReading = new LastReading(clock);
  }

  read<T>(work: (session: Session) => Promise<T>, purpose: 'read' | 'report' = 'read'): Promise<T> {
    return this.untilUncontended(() => this.withSession(purpose, work));
  }

  select<Row>(build: Build<Row>, purpose?: 'report'): Promise<Row[]> {
    return this.read((session) => session.run(build(session.sql, session)), purpose);
  }

  /** One statement, in a transaction of its own. */
  write(build: (session: Session, now: number) => SqlStatement | Compilable): Promise<void> {
    return this.transact((session, { now }) => session.defer(build(session, now)));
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

  async timeIn(session: Session): Promise<DatabaseTime> {
    const askedAt = this.clock.monotonic();
    const [state, now] = await Promise.all([readState(session), session.now()]);
    const reading = { steadyNow: now + state.clockOffsetMs, askedAt, answeredAt: this.clock.monotonic() };
    const steadyNow = this.steadyTime.correct(reading, state.workedAt);
    return { now, steadyNow, startedAt: askedAt, state, trust: trustOf(state, steadyNow) };
  }

  async steadyNowIn(session: Session): Promise<number> {
    return (await this.timeIn(session)).steadyNow;
  }

  /** `work` is run again from its start after a deadlock or a lost race. */
  transact<T>(work: Work<T>, manner: Manner = 'careful'): Promise<T> {
    let mayGuess = manner === 'optimistic';
    const attempt = async (): Promise<T> => {
      let guessed: DatabaseTime | undefined;
      try {
        return await this.transactOnce(async (session) => {
          guessed = mayGuess ? this.lastReading.projected : undefined;
          mayGuess = false;
          session.isOptimistic = guessed !== undefined;
          if (guessed) expectState(session, guessed.state, guessed.steadyNow);
          return work(session, guessed ?? (await this.readTime(session)));
        });
      } catch (error) {
        if (!guessed || !this.mayBeWrongGuess(error)) throw error;
        this.lastReading.noteWrongGuess();
        return attempt();
      }
    };
    return this.untilUncontended(attempt);
  }

  /** For a migration, which cannot count on any table. */
  transactUntimed<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.untilUncontended(() => this.transactOnce(work));
  }

  private mayBeWrongGuess(error: unknown): boolean {
    if (error instanceof DatabaseUnavailableError) return false;
    return ['contention', 'statement'].includes(this.dialect.classify(error));
  }

  private async readTime(session: Session): Promise<DatabaseTime> {
    const time = await this.timeIn(session);
    this.lastReading.note(time);
    const [stored, offsetMs] = [time.state.clockOffsetMs, time.steadyNow - time.now];
    // Every node sees the same step, and the first to store it wins.
    if (offsetMs !== stored)
      session.defer(
        session.sql
          .updateTable('budan_database')
          .set({ clock_offset: offsetMs })
          .where('clock_offset', '=', stored),
      );
    return time;
  }

  private transactOnce<T>(work: (session: Session) => T | Promise<T>): Promise<T> {
    return this.withSession('write', async (session) => {
      session.defer({ sql: this.dialect.beginStatement });
      const result = await work(session);
      await session.execute('commit').catch((error: unknown) => {
        throw this.dialect.isRefusal(error) ? error : new CommitInDoubtError(error);
      });
      return result;
    });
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
