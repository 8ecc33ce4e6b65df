import { EventEmitter, once } from 'node:events';
import { messageOf } from '../input/input-error.js';
import type { Logger } from '../logging/logger.js';
import type { TransactionTime } from '../store/database.js';
import { CommitInDoubtError, DatabaseUnavailableError } from '../store/database-errors.js';
import type { RecordStore, Selector } from '../store/record-store.js';
import { sleep, within, type Clock } from '../time/clock.js';
import type { Destinations } from './destinations.js';
import { NEW_WORK, type CallTraits, type Health, type Slot } from './gate.js';
import type { Random } from './ids.js';
import type { Tray } from './lane.js';
import type { Interruption, Lifecycle, Moment } from './lifecycle.js';
import type { Change, Entry } from './record.js';
import { Stepper } from './stepper.js';

const SETTLE_AGAIN_MS = 250;
const LOOKS_FOR_DOUBTFUL_CLAIM = 5;
const COMMIT_IN_DOUBT: Interruption = {
  status: 'not-started',
  message: 'the commit of the claim was in doubt',
};

/** Whoever collects calls sets their own limit. */
const COLLECTORS_SLOT: Slot = { release: () => undefined };

/** What the runner needs to know of one kind of subject. */
export interface SubjectKind<Subject, Task, Outcome> {
  lifecycle: Lifecycle<Subject, Task, Outcome>;
  leaseMs(): number;
  /** Makes the call. Never rejects. */
  perform: (task: Task, attempt: Attempt) => Promise<Outcome | Interruption>;
  healthOf(outcome: Outcome | Interruption, task: Task): Health;
}

export interface Attempt {
  subjectId: string;
  retryCount: number;
  /** By the monotonic clock. Nothing may be sent later. */
  leaseEndsAt: number;
}

/** Told where a subject came to rest, or undefined if its claim passed to somebody else. */
export type Follower<Subject> = (change: Change<Subject> | undefined) => void;

/** Where some work was queued, and as what. */
export interface Turn extends CallTraits {
  destination: string;
}

export interface WriteOptions<Subject> {
  /** Given if a dispatcher gave this write its turn. */
  turn?: Turn;
  /** False if the write must start no call. */
  mayClaim?: boolean;
  /** Claims in these trays, and nowhere else. The caller has the calls made, and settles them. */
  collects?: readonly Tray[];
  follower?: Follower<Subject>;
}

export type StepperAt<Subject, Task, Outcome> = (time: TransactionTime) => Stepper<Subject, Task, Outcome>;

interface Claim<Subject, Task> {
  change: Change<Subject>;
  task: Task;
  slot: Slot;
  leaseEndsAt: number;
}

export interface Surroundings {
  destinations: Destinations;
  clock: Clock;
  random: Random;
  log: Logger;
}

/** Commits claims, makes their calls and stores the outcomes. Fresh work and retries both pass through here. */
export class Runner<Subject, Task, Outcome> extends EventEmitter<{
  committed: [Change<Subject>];
  /** A subject came to rest, and no follower has taken charge of it. */
  rested: [Change<Subject>];
  /** An outcome did not take effect, or has not yet. */
  unrecorded: [claimed: Change<Subject>, outcome: Outcome | Interruption, cause: string];
  idle: [];
}> {
  private activities = 0;
  private readonly heldTokens = new Set<string | null>();
  private wasDrained = false;
  private state: 'running' | 'draining' | 'stopped' = 'running';

  constructor(
    private readonly kind: SubjectKind<Subject, Task, Outcome>,
    readonly records: RecordStore<Subject>,
    readonly surroundings: Surroundings,
  ) {
    super();
  }

  /**
   * Runs one write to the store, then makes the calls that it claimed. A transaction may be tried several
   * times, so only claims among the changes that `persist` resolves to are acted on.
   */
  async write(
    persist: (stepperAt: StepperAt<Subject, Task, Outcome>) => Promise<Change<Subject>[]>,
    options: WriteOptions<Subject> = {},
  ): Promise<Change<Subject>[]> {
    const claims = new Map<Change<Subject>, Claim<Subject, Task>>();
    this.activities++;
    try {
      const changes = await persist((time) => this.createStepper(time, claims, options));
      for (const change of changes) {
        this.emit('committed', change);
        const claim = claims.get(change);
        claims.delete(change);
        if (claim && !options.collects) this.hold(change, this.execute(claim, options.follower));
        else if (options.follower) options.follower(change);
        else this.emit('rested', change);
      }
      return changes;
    } catch (error) {
      // If the commit did land, say that nothing was sent: otherwise the call would stay in doubt.
      if (error instanceof CommitInDoubtError) {
        for (const { change } of claims.values()) this.hold(change, this.disown(change));
      }
      throw error;
    } finally {
      for (const { slot } of claims.values()) slot.release();
      this.endActivity();
    }
  }

  /** The commonest write: `decide` sees each selected record under its lock. */
  revise(
    selector: Selector,
    decide: (entries: Entry<Subject>[], stepper: Stepper<Subject, Task, Outcome>) => Change<Subject>[],
    options?: WriteOptions<Subject>,
  ): Promise<Change<Subject>[]> {
    return this.write(
      (stepperAt) => this.records.revise(selector, (entries, time) => decide(entries, stepperAt(time))),
      options,
    );
  }

  /** Claims nothing more, and waits for the calls in flight to be recorded. False if some could not be. */
  async stop(): Promise<boolean> {
    if (this.state === 'stopped') return this.wasDrained;
    this.state = 'draining';
    const idle = this.activities === 0 ? Promise.resolve(true) : once(this, 'idle').then(() => true);
    this.wasDrained = await within(this.surroundings.clock, this.kind.leaseMs(), idle, () => false);
    this.state = 'stopped';
    return this.wasDrained;
  }

  private createStepper(
    time: TransactionTime,
    claims: Map<Change<Subject>, Claim<Subject, Task>>,
    { turn, mayClaim = true, collects }: WriteOptions<Subject>,
  ): Stepper<Subject, Task, Outcome> {
    const { destinations } = this.surroundings;
    const leaseMs = this.kind.leaseMs();
    return new Stepper(this.kind.lifecycle, this.momentAt(time), {
      leaseMs,
      holds: (token) => this.heldTokens.has(token),
      reserve: (destination, call, tray) => {
        if (!mayClaim || time.standing.isHalted || this.state !== 'running') return undefined;
        if (tray ?? collects) return tray && collects?.includes(tray) ? COLLECTORS_SLOT : undefined;
        const dispatcher = destinations.get(destination);
        return destination === turn?.destination
          ? dispatcher.gate.reserve(call, turn)
          : dispatcher.reserveInPassing(call);
      },
      accept: (change, task, slot) =>
        claims.set(change, { change, task, slot, leaseEndsAt: time.startedAt + leaseMs }),
    });
  }

  private momentAt({ now, steadyNow, standing }: TransactionTime): Moment {
    const { destinations, random } = this.surroundings;
    const isAvailable = (destination: string): boolean =>
      destinations.get(destination).gate.isAvailable(NEW_WORK);
    return { now, steadyNow, standing, random, isAvailable };
  }

  private async execute(claim: Claim<Subject, Task>, follower?: Follower<Subject>): Promise<void> {
    const { id: subjectId, retryCount } = claim.change.record;
    const outcome = await this.kind.perform(claim.task, {
      subjectId,
      retryCount,
      leaseEndsAt: claim.leaseEndsAt,
    });
    claim.slot.release(this.kind.healthOf(outcome, claim.task));
    if (!(await this.settle(claim.change, outcome, follower))) follower?.(undefined);
  }

  /** The commit may still be under way on the server, so a claim that is not there yet is looked for again. */
  private async disown(claimed: Change<Subject>): Promise<void> {
    for (let looks = 1; !(await this.settle(claimed, COMMIT_IN_DOUBT)); looks++) {
      if (looks === LOOKS_FOR_DOUBTFUL_CLAIM || this.state !== 'running') return;
      await sleep(this.surroundings.clock, SETTLE_AGAIN_MS);
    }
  }

  /** An answer may be the only proof of a charge, so it is held for as long as the database is away. */
  private async settle(
    claimed: Change<Subject>,
    outcome: Outcome | Interruption,
    follower?: Follower<Subject>,
  ): Promise<boolean> {
    for (let tries = 1; this.state !== 'stopped'; tries++) {
      try {
        return await this.settleOnce(claimed, outcome, follower);
      } catch (error) {
        const isPassing = error instanceof DatabaseUnavailableError;
        if (tries === 1 || !isPassing) this.emit('unrecorded', claimed, outcome, messageOf(error));
        if (!isPassing) return false;
        await sleep(this.surroundings.clock, SETTLE_AGAIN_MS);
      }
    }
    return false;
  }

  private async settleOnce(
    claimed: Change<Subject>,
    outcome: Outcome | Interruption,
    follower?: Follower<Subject>,
  ): Promise<boolean> {
    const { record, subject } = claimed;
    const changes = await this.write(
      (stepperAt) =>
        this.records.settle(record, {
          held: (current, time) => stepperAt(time).settle({ record: current, subject }, outcome),
          // The subject is no longer ours to change, but a person may need to know what was answered.
          superseded: (time) =>
            this.kind.lifecycle
              .settle(subject, outcome, this.momentAt(time), false)
              .history.filter(({ answer }) => answer !== undefined && outcome !== COMMIT_IN_DOUBT),
        }),
      { follower },
    );
    if (changes.length === 0 && outcome !== COMMIT_IN_DOUBT)
      this.emit('unrecorded', claimed, outcome, 'the claim had ended');
    return changes.length > 0;
  }

  private hold({ record: { token } }: Change<Subject>, untilSettled: Promise<unknown>): void {
    this.activities++;
    this.heldTokens.add(token);
    void untilSettled.finally(() => {
      this.heldTokens.delete(token);
      this.endActivity();
    });
  }

  private endActivity(): void {
    if (--this.activities === 0) this.emit('idle');
  }
}
