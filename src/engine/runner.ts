import { EventEmitter, once } from 'node:events';
import { messageOf } from '../lib/errors.js';
import type { Random } from '../lib/ids.js';
import type { Logger } from '../lib/logging/logger.js';
import { sleep, within, type Clock } from '../lib/time/clock.js';
import type { Destinations } from './destinations/destinations.js';
import { NEW_WORK, UNUSED, type CallTraits, type Health, type Slot } from './destinations/gate.js';
import { CommitInDoubtError, DatabaseUnavailableError } from './records/database-errors.js';
import type { Attempt, Interruption, Lifecycle, StepContext } from './records/lifecycle.js';
import type { PullQueue } from './records/queue.js';
import type { Change, Entry } from './records/record.js';
import type { RecordStore, Selector, TransactionTime } from './records/record-store.js';
import { Transitions } from './transitions.js';

const SETTLE_AGAIN_MS = 250;
const LOOKS_FOR_DOUBTFUL_CLAIM = 5;
const COMMIT_IN_DOUBT: Interruption = {
  status: 'not-started',
  message: 'the commit of the claim was in doubt',
};

/** Whoever pulls calls sets their own limit. */
const PULLERS_SLOT: Slot = { release: () => undefined };

/** What the runner needs to know of one kind of subject. */
export interface SubjectKind<Subject, Task, Outcome> {
  lifecycle: Lifecycle<Subject, Task, Outcome>;
  leaseMs(): number;
  /** Makes the call. Never rejects. */
  perform: (task: Task, attempt: Attempt) => Promise<Outcome | Interruption>;
  healthOf(outcome: Outcome | Interruption, task: Task): Health;
  /** Whether a subject may have another destination to go to. */
  canReroute: boolean;
  /** Writes the lines for one commit. */
  logChange(log: Logger, change: Change<Subject>): void;
  logFields(subject: Subject, more: object): object;
}

/** Told where a subject came to rest, or undefined if its claim passed to somebody else. */
export type RestListener<Subject> = (change: Change<Subject> | undefined) => void;

/** Where some work was queued, and as what. */
export interface QueuedCall extends CallTraits {
  destination: string;
}

export interface WriteOptions<Subject> {
  /** How the work was queued, if a dispatcher gave this write its turn. */
  queued?: QueuedCall;
  /** False if the write must start no call. */
  mayClaim?: boolean;
  /** Claims in these queues, and nowhere else. The caller has the calls made, and settles them. */
  pulls?: readonly PullQueue[];
  onRest?: RestListener<Subject>;
}

export type TransitionsAt<Subject, Task, Outcome> = (
  time: TransactionTime,
) => Transitions<Subject, Task, Outcome>;

interface Claim<Subject, Task> {
  change: Change<Subject>;
  task: Task;
  call: CallTraits;
  slot: Slot;
  leaseEndsAt: number;
}

export interface Runtime {
  destinations: Destinations;
  clock: Clock;
  random: Random;
  log: Logger;
}

export interface RunnerEvents<Subject> {
  committed: [Change<Subject>];
  /** A subject came to rest, and no `onRest` has taken charge of it. */
  rested: [change: Change<Subject>, steadyNow: number];
  idle: [];
}

/** Commits claims, makes their calls and stores the outcomes. Fresh work and retries both pass through here. */
export class Runner<Subject, Task, Outcome> extends EventEmitter<RunnerEvents<Subject>> {
  private activities = 0;
  private readonly heldTokens = new Set<string | null>();
  private wasDrained = false;
  private state: 'running' | 'draining' | 'stopped' = 'running';

  constructor(
    readonly kind: SubjectKind<Subject, Task, Outcome>,
    readonly records: RecordStore<Subject>,
    readonly runtime: Runtime,
  ) {
    super();
  }

  /**
   * Runs one write to the store, then makes the calls that it claimed. A transaction may be tried several
   * times, so only claims among the changes that `persist` resolves to are acted on.
   */
  async write(
    persist: (transitionsAt: TransitionsAt<Subject, Task, Outcome>) => Promise<Change<Subject>[]>,
    options: WriteOptions<Subject> = {},
  ): Promise<Change<Subject>[]> {
    const claims = new Map<Change<Subject>, Claim<Subject, Task>>();
    let steadyNow = 0;
    this.activities++;
    try {
      const changes = await persist((time) => {
        ({ steadyNow } = time);
        return this.createTransitions(time, claims, options);
      });
      for (const change of changes) {
        this.kind.logChange(this.runtime.log, change);
        this.emit('committed', change);
        const claim = claims.get(change);
        claims.delete(change);
        if (claim && !options.pulls) this.hold(change, this.execute(claim, options.onRest));
        else if (options.onRest) options.onRest(change);
        else this.emit('rested', change, steadyNow);
      }
      return changes;
    } catch (error) {
      // If the commit did land, say that nothing was sent: otherwise the call would stay in doubt.
      if (error instanceof CommitInDoubtError) {
        for (const { change } of claims.values()) this.hold(change, this.disown(change));
      }
      throw error;
    } finally {
      for (const { slot } of claims.values()) slot.release(UNUSED);
      this.endActivity();
    }
  }

  /** The commonest write: `decide` sees each selected record under its lock. */
  revise(
    selector: Selector,
    decide: (
      entries: Entry<Subject>[],
      transitions: Transitions<Subject, Task, Outcome>,
    ) => Change<Subject>[],
    options?: WriteOptions<Subject>,
  ): Promise<Change<Subject>[]> {
    return this.write(
      (transitionsAt) =>
        this.records.revise(selector, (entries, time) => decide(entries, transitionsAt(time))),
      options,
    );
  }

  async stop(): Promise<boolean> {
    if (this.state === 'stopped') return this.wasDrained;
    this.state = 'draining';
    const idle = this.activities === 0 ? Promise.resolve(true) : once(this, 'idle').then(() => true);
    this.wasDrained = await within(this.runtime.clock, this.kind.leaseMs(), idle, () => false);
    this.state = 'stopped';
    return this.wasDrained;
  }

  private createTransitions(
    time: TransactionTime,
    claims: Map<Change<Subject>, Claim<Subject, Task>>,
    { queued, mayClaim = true, pulls }: WriteOptions<Subject>,
  ): Transitions<Subject, Task, Outcome> {
    const { destinations } = this.runtime;
    const leaseMs = this.kind.leaseMs();
    // Of a try that was rolled back. Reserving afresh would take a second slot, or find none.
    const earlier = claims.size > 0 ? [...claims.values()] : [];
    return new Transitions(this.kind.lifecycle, this.contextAt(time), {
      leaseMs,
      holds: (token) => this.heldTokens.has(token),
      reserve: (destination, call, pullQueue) => {
        if (!mayClaim || time.trust.isHalted || this.state !== 'running') return undefined;
        if (pullQueue ?? pulls) return pullQueue && pulls?.includes(pullQueue) ? PULLERS_SLOT : undefined;
        const reused = destinations.isPaused(destination) ? undefined : takeClaim(earlier, destination, call);
        if (reused && claims.delete(reused.change)) return reused.slot;
        const dispatcher = destinations.get(destination);
        return destination === queued?.destination
          ? dispatcher.gate.reserve(call, queued)
          : dispatcher.reserveInPassing(call);
      },
      accept: (change, task, call, slot, endsBy = Infinity) => {
        const leaseEndsAt = time.startedAt + Math.min(leaseMs, endsBy - time.steadyNow);
        claims.set(change, { change, task, call, slot, leaseEndsAt });
      },
    });
  }

  private contextAt({ now, steadyNow, trust }: TransactionTime): StepContext {
    const { destinations, random } = this.runtime;
    const isAvailable = (destination: string): boolean =>
      destinations.get(destination).gate.isAvailable(NEW_WORK);
    const isLockedOut = (destination: string): boolean => destinations.get(destination).gate.isLockedOut;
    return { now, steadyNow, trust, random, isAvailable, isLockedOut };
  }

  private async execute(claim: Claim<Subject, Task>, onRest?: RestListener<Subject>): Promise<void> {
    const { id: subjectId, retryCount } = claim.change.record;
    const outcome = await this.kind.perform(claim.task, {
      subjectId,
      retryCount,
      leaseEndsAt: claim.leaseEndsAt,
    });
    claim.slot.release(this.kind.healthOf(outcome, claim.task));
    if (!(await this.settle(claim.change, outcome, onRest))) onRest?.(undefined);
  }

  /** The commit may still be under way on the server, so a claim that is not there yet is looked for again. */
  private async disown(claimed: Change<Subject>): Promise<void> {
    for (let looks = 1; !(await this.settle(claimed, COMMIT_IN_DOUBT)); looks++) {
      if (looks === LOOKS_FOR_DOUBTFUL_CLAIM || this.state !== 'running') return;
      await sleep(this.runtime.clock, SETTLE_AGAIN_MS);
    }
  }

  /** An answer may be the only proof of a charge, so it is held for as long as the database is away. */
  private async settle(
    claimed: Change<Subject>,
    outcome: Outcome | Interruption,
    onRest?: RestListener<Subject>,
  ): Promise<boolean> {
    for (let tries = 1; this.state !== 'stopped'; tries++) {
      try {
        return await this.settleOnce(claimed, outcome, onRest);
      } catch (error) {
        const isPassing = error instanceof DatabaseUnavailableError;
        if (tries === 1 || !isPassing) this.warnUnrecorded(claimed, outcome, messageOf(error));
        if (!isPassing) return false;
        await sleep(this.runtime.clock, SETTLE_AGAIN_MS);
      }
    }
    return false;
  }

  private async settleOnce(
    claimed: Change<Subject>,
    outcome: Outcome | Interruption,
    onRest?: RestListener<Subject>,
  ): Promise<boolean> {
    const { subject } = claimed;
    const changes = await this.write(
      (transitionsAt) =>
        this.records.settle(claimed, {
          held: (current, time) => transitionsAt(time).settle(current, outcome),
          // The subject is no longer ours to change, but a person may need to know what was answered.
          superseded: (time) =>
            this.kind.lifecycle
              .settle(subject, outcome, this.contextAt(time), false)
              .history.filter(({ answer }) => answer !== undefined && outcome !== COMMIT_IN_DOUBT),
        }),
      { onRest },
    );
    if (changes.length === 0 && outcome !== COMMIT_IN_DOUBT)
      this.warnUnrecorded(claimed, outcome, 'the claim had ended');
    return changes.length > 0;
  }

  private warnUnrecorded({ subject }: Change<Subject>, outcome: Outcome | Interruption, cause: string): void {
    const { status: answer } = outcome as { status: string };
    this.runtime.log.warn(this.kind.logFields(subject, { answer, cause }), 'an answer is not recorded');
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

/** Removes and returns a claim whose slot would serve this call. */
function takeClaim<Subject, Task>(
  claims: Claim<Subject, Task>[],
  destination: string,
  { isNewWork, hasFailedBefore }: CallTraits,
): Claim<Subject, Task> | undefined {
  const place = claims.findIndex(
    ({ change, call }) =>
      change.record.destination === destination &&
      call.isNewWork === isNewWork &&
      call.hasFailedBefore === hasFailedBefore,
  );
  return place < 0 ? undefined : claims.splice(place, 1)[0];
}
