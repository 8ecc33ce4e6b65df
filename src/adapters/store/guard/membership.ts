import { CommitInDoubtError } from '../../../engine/records/database-errors.js';
import type { DatabaseTrust, Doubt } from '../../../engine/records/database-trust.js';
import { messageOf } from '../../../lib/errors.js';
import type { Random } from '../../../lib/ids.js';
import { within } from '../../../lib/time/clock.js';
import type { Database, Manner, Work } from '../sql/database.js';
import type { DatabaseState } from '../sql/database-state.js';
import { allEnded } from '../sql/shared-commits.js';
import {
  countCommit,
  hasAnythingToDoubt,
  isCountIntact,
  lockState,
  noteHeartbeat,
  readCounts,
  retire,
  saveDoubt,
} from './commit-counts.js';
import type { WitnessFolder } from './state-folder.js';
import { leastDoubt, VOUCHED, type CommitCount, type Witness } from './vouching.js';

export const HEARTBEAT_MS = 1000;
/** After this long without a commit, a process has not run throughout: a dump may have been taken and loaded meanwhile. */
export const LONGEST_GAP_MS = 5 * HEARTBEAT_MS;
/** For how long the orders from before wait for others to vouch, before they are parked. */
export const VOUCH_WITHIN_MS = 2 * LONGEST_GAP_MS;

/** A process that works on orders. */
export interface Participant {
  name: string;
  /** A node serves until it is stopped. Any other process is a command. */
  isNode: boolean;
  folder: WitnessFolder;
  random: Random;
}

/** The transaction was rolled back, and may be tried again once the process has joined afresh. */
export class MembershipEndedError extends Error {}

/** One unbroken spell of a process's work on one server, with the count and the witness of its commits. */
export class Membership {
  readonly id: string;
  readonly witness: Witness;
  /** What this process cannot vouch for. */
  doubt: Doubt;
  hasEnded = false;
  private readonly joinedAt: number;
  /** When the latest confirmed commit began, by the monotonic clock. */
  private confirmedAt = -Infinity;
  private baseline: ReadonlyMap<string, number> | undefined;
  private searchForDoubt: Promise<boolean> | undefined;

  constructor(
    private readonly database: Database,
    private readonly participant: Participant,
    private readonly count: CommitCount,
    private readonly joinedState: DatabaseState,
    /** Why the witness is only in memory, if it is. */
    public folderProblem: string | undefined,
  ) {
    const { id, epoch, doubt } = count;
    this.id = id;
    this.doubt = doubt;
    this.witness = {
      id,
      epoch,
      databaseId: joinedState.id,
      recoveredAt: joinedState.recoveredAt,
      commits: 0,
    };
    this.joinedAt = database.clock.monotonic();
  }

  get isVouchedFor(): boolean {
    return this.doubt.beforeEpoch === 0;
  }

  get isAwaitingOthers(): boolean {
    const { clock } = this.database;
    return (
      !this.isVouchedFor && this.participant.isNode && clock.monotonic() - this.joinedAt < VOUCH_WITHIN_MS
    );
  }

  get hasLapsed(): boolean {
    return this.database.clock.monotonic() - this.confirmedAt > LONGEST_GAP_MS;
  }

  /** Resolves only once the witness has the commit, so nothing that it allows can happen unwitnessed. */
  async transact<T>(work: Work<T>, manner?: Manner): Promise<T> {
    let commits: number | undefined;
    const { result, startedAt } = await this.database.transact(async (session, time) => {
      const { commits: witnessed } = this.witness;
      const trust = this.withOwnDoubt(time.trust);
      // Not awaited yet, so that it travels with the first read of the work.
      const reading = session.isOptimistic || isCountIntact(session, { id: this.id, witnessed });
      const working = (async () => work(session, { ...time, trust }))();
      await allEnded<unknown>([Promise.resolve(reading), working]);
      const [isIntact, result] = [await reading, await working];
      if (!this.isUnbroken(time.state) || !isIntact) {
        this.hasEnded = true;
        throw new MembershipEndedError();
      }
      countCommit(session, { id: this.id, witnessed }, time.steadyNow, (counted) => (commits = counted));
      return { result, startedAt: time.startedAt };
    }, manner);

    if (commits !== undefined && this.confirm(commits, startedAt)) return result;
    this.hasEnded = true;
    throw new CommitInDoubtError('the commit could not be witnessed');
  }

  /** False if the witness's file is now out of date. */
  confirm(commits: number, startedAt: number): boolean {
    this.confirmedAt = Math.max(this.confirmedAt, startedAt);
    if (commits <= this.witness.commits) return true;
    this.witness.commits = commits;
    return this.folderProblem !== undefined || this.writeWitness();
  }

  /** Shows the others that this process is at work, and hears whether they vouch. Resolves to those others. */
  async heartbeat(): Promise<{ silentMs: number }[]> {
    const hasNothingToDoubt = this.isVouchedFor || !(await this.mayHaveDoubt());
    const { others, doubt, steadyNow } = await this.transact(async (session, { steadyNow }) => {
      const others = (await readCounts(session, 'at-work')).filter(({ id }) => id !== this.id);
      const own = { ...this.count, doubt: this.doubt };
      const doubt = hasNothingToDoubt ? VOUCHED : leastDoubt(own, others, this.baseline);
      if (this.participant.isNode) noteHeartbeat(session, steadyNow);
      if (doubt.beforeEpoch !== this.doubt.beforeEpoch) saveDoubt(session, this.id, doubt);
      // From here on this node's witness stands in for theirs. A command's would not do: it may be another user's.
      if (this.participant.isNode && this.isVouchedFor)
        retire(
          session,
          others.filter(({ seenAt }) => steadyNow - seenAt > VOUCH_WITHIN_MS),
        );
      return { others, doubt, steadyNow };
    });
    this.baseline ??= new Map(others.map(({ id, commits }) => [id, commits]));
    this.doubt = doubt;
    if (this.folderProblem !== undefined) this.writeWitness();
    return others.map(({ seenAt }) => ({ silentMs: steadyNow - seenAt }));
  }

  /** The last to leave stays at work in the database's eyes, so that the next start asks for its witness. */
  async leave(): Promise<void> {
    this.hasEnded = true;
    await this.database.transact(async (session, { steadyNow }) => {
      await lockState(session);
      const atWork = await readCounts(session, 'at-work');
      const own = atWork.find(({ id }) => id === this.id);
      const isSuccessor = ({ id, isNode, seenAt }: CommitCount): boolean =>
        id !== this.id && (!this.participant.isNode || (isNode && steadyNow - seenAt < LONGEST_GAP_MS));
      if (own && own.commits >= this.witness.commits && atWork.some(isSuccessor)) retire(session, [own]);
    });
  }

  private writeWitness(): boolean {
    try {
      this.participant.folder.write(this.witness);
      this.folderProblem = undefined;
    } catch (error) {
      this.folderProblem = messageOf(error);
    }
    return this.folderProblem === undefined;
  }

  private isUnbroken({ id, server, recoveredAt, stop }: DatabaseState): boolean {
    const joined = this.joinedState;
    const isSame = id === joined.id && server === joined.server && recoveredAt === joined.recoveredAt;
    return isSame && !stop && !this.hasEnded && !this.hasLapsed;
  }

  private withOwnDoubt(trust: DatabaseTrust): DatabaseTrust {
    return this.isVouchedFor
      ? trust
      : { ...trust, unvouched: { ...this.doubt, isPassing: this.isAwaitingOthers } };
  }

  /** A long search goes on beside the heartbeats, which must not wait for it. */
  private async mayHaveDoubt(): Promise<boolean> {
    const search = (this.searchForDoubt ??= this.database
      .read(
        (session) =>
          hasAnythingToDoubt(session, this.joinedState.restored.beforeEpoch, this.doubt.beforeEpoch),
        'report',
      )
      .catch(() => true));
    const answer = await within<boolean | undefined>(
      this.database.clock,
      HEARTBEAT_MS,
      search,
      () => undefined,
    );
    if (answer !== undefined) this.searchForDoubt = undefined;
    return answer ?? true;
  }
}
