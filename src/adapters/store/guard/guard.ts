import { EventEmitter } from 'node:events';
import type { DatabaseTrouble } from '../../../domain/views/status.js';
import { DatabaseUnavailableError, ObstacleError } from '../../../engine/records/database-errors.js';
import { messageOf } from '../../../lib/errors.js';
import { newId } from '../../../lib/ids.js';
import { sleep } from '../../../lib/time/clock.js';
import { migrateIfOlder } from '../migrations/migrate.js';
import type { Database, Manner, Work } from '../sql/database.js';
import { stopped, troubleOf } from './database-trouble.js';
import { join } from './joining.js';
import { LONGEST_GAP_MS, Membership, MembershipEndedError, type Participant } from './membership.js';

const MAX_JOINS_PER_WRITE = 2;
const LOOK_FOR_OTHERS_MS = 250;

/** Stands between orders and a database that may have gone back in time, or may lose what it commits. */
export class DatabaseGuard extends EventEmitter<{ change: [] }> {
  private participant: Participant | undefined;
  private membership: Membership | undefined;
  /** Kept until a join is confirmed, so that one in doubt leaves no count behind that nothing vouches for. */
  private nextId: string | undefined;
  private joining: Promise<void> | undefined;
  private readonly commitsUnderWay = new Set<Promise<unknown>>();
  private halt: DatabaseTrouble | undefined;
  private writeFailure: DatabaseTrouble | undefined;

  constructor(private readonly database: Database) {
    super();
  }

  /** While it is, nothing may be taken in or started. */
  get isHalted(): boolean {
    return this.halt !== undefined;
  }

  get isVouchedFor(): boolean {
    return !this.halt && this.membership?.isVouchedFor === true;
  }

  /** Why this process can take no order now, if it cannot. */
  get trouble(): DatabaseTrouble | undefined {
    return (
      this.halt ??
      this.writeFailure ??
      (this.membership?.hasLapsed ? troubleOf('unwritable', { code: 'write-timeout' }) : undefined)
    );
  }

  get folderProblem(): string | undefined {
    return this.membership?.folderProblem;
  }

  /** From now on each commit of an order is counted and witnessed. `beat` must then be called every `HEARTBEAT_MS`. */
  attend(participant: Participant): void {
    this.participant = participant;
  }

  /** Never rejects: what went wrong is the `trouble`. Resolves to how long each other process has been silent. */
  async beat(): Promise<{ silentMs: number }[]> {
    const { database } = this;
    try {
      await migrateIfOlder(database);
      const unfitness = await database.read((session) => session.dialect.unfitness(session));
      if (unfitness !== undefined) this.setHalt(troubleOf('unfit', unfitness));
      else if (this.halt) await this.rejoin();
      return (await this.asMember((membership) => membership.heartbeat())) ?? [];
    } catch (error) {
      this.writeFailure = troubleOf('unwritable', messageOf(error));
      return [];
    } finally {
      this.emit('change');
    }
  }

  /** The first beat of a command, which is short-lived. If only others can vouch, it waits for those that seem alive. */
  async beatUntilVouchedFor(): Promise<void> {
    const { clock } = this.database;
    const endsAt = clock.monotonic() + LONGEST_GAP_MS;
    for (;;) {
      const isAnyAlive = (await this.beat()).some(({ silentMs }) => silentMs < LONGEST_GAP_MS);
      if (this.isVouchedFor || !isAnyAlive || clock.monotonic() > endsAt) return;
      await sleep(clock, LOOK_FOR_OTHERS_MS);
    }
  }

  /** For every transaction that writes orders. */
  async transact<T>(work: Work<T>, manner?: Manner): Promise<T> {
    const counted = await this.asMember(async (membership) => ({
      result: await membership.transact(work, manner),
    }));
    if (counted) return counted.result;
    return this.database.transact(
      (session, time) =>
        work(session, this.participant ? { ...time, trust: { ...time.trust, isHalted: true } } : time),
      manner,
    );
  }

  async leave(): Promise<void> {
    await Promise.allSettled([this.joining, ...this.commitsUnderWay]);
    await this.membership?.leave();
  }

  /** Undefined, with nothing done, if this process is halted or does not attend. */
  private async asMember<T>(commit: (membership: Membership) => Promise<T>): Promise<T | undefined> {
    for (let joins = 0; this.participant && !this.halt;) {
      const { membership } = this;
      if (!membership || membership.hasEnded || membership.hasLapsed) {
        if (++joins > MAX_JOINS_PER_WRITE) throw new DatabaseUnavailableError('it is too slow');
        await this.rejoin();
        continue;
      }
      const committing = commit(membership);
      this.commitsUnderWay.add(committing);
      try {
        const result = await committing;
        this.writeFailure = undefined;
        return result;
      } catch (error) {
        if (error instanceof MembershipEndedError) continue;
        if (error instanceof DatabaseUnavailableError && !(error instanceof ObstacleError)) {
          // What answers after an outage may be a replica, or a server that has lost its last commits.
          membership.hasEnded = true;
          this.writeFailure = troubleOf('unwritable', error.message);
        }
        throw error;
      } finally {
        this.commitsUnderWay.delete(committing);
      }
    }
    return undefined;
  }

  private rejoin(): Promise<void> {
    return (this.joining ??= this.join().finally(() => (this.joining = undefined)));
  }

  private async join(): Promise<void> {
    if (this.participant) this.setHalt(await this.joinUnlessHalted(this.participant));
  }

  private async joinUnlessHalted(participant: Participant): Promise<DatabaseTrouble | undefined> {
    const { database, membership: previous } = this;
    if (previous) previous.hasEnded = true;
    // A commit that is confirmed late must be in the witness before the database is held against it.
    await Promise.allSettled(this.commitsUnderWay);
    const unfitness = await database.read((session) => session.dialect.unfitness(session));
    if (unfitness !== undefined) return troubleOf('unfit', unfitness);

    this.nextId ??= newId(database.clock.now(), participant.random);
    const joined = await join(database, participant, this.nextId, previous);
    if (!(joined instanceof Membership)) return stopped(joined);
    this.membership = joined;
    this.nextId = undefined;
    return undefined;
  }

  private setHalt(halt: DatabaseTrouble | undefined): void {
    this.halt = halt;
    this.emit('change');
  }
}
