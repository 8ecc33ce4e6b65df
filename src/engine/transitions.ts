import { newId } from '../lib/ids.js';
import type { CallTraits, Slot } from './destinations/gate.js';
import {
  CONTINUE,
  type Call,
  type Interruption,
  type Intervention,
  type Lifecycle,
  type Settlement,
  type StepContext,
} from './records/lifecycle.js';
import { isPullQueue, isReadyQueue, type PullQueue, type Queue } from './records/queue.js';
import { isClaimed, type Change, type Entry, type HistoryEvent, type RetryRecord } from './records/record.js';

const LEASE_ENDED: Interruption = { status: 'lost', message: 'the lease ended without an answer' };

/** Gives out slots, and takes the claims that are made with them. */
export interface SlotSource<Subject, Task> {
  leaseMs: number;
  /** Whether this process still holds the claim's outcome, or is waiting for it. */
  holds(token: string): boolean;
  reserve(destination: string, call: CallTraits, pullQueue: PullQueue | undefined): Slot | undefined;
  accept(change: Change<Subject>, task: Task, call: CallTraits, slot: Slot, endsBy?: number): void;
}

/** A subject that is about to get a retry record. */
export interface NewSubject<Subject, Outcome> {
  id: string;
  subject: Subject;
  history?: HistoryEvent[];
  /** Given if its first call was made elsewhere. */
  outcome?: Outcome;
  /** Of the record that it had before, so that no version is used twice. */
  lastVersion?: number;
}

/** Turns a lifecycle's decisions into changes to records, inside one transaction. */
export class Transitions<Subject, Task, Outcome> {
  constructor(
    private readonly lifecycle: Lifecycle<Subject, Task, Outcome>,
    readonly context: StepContext,
    private readonly slots: SlotSource<Subject, Task>,
  ) {}

  /** By the wall clock, for whoever is told: when a lease that begins now will end. */
  get leaseEndsAt(): number {
    return this.context.now + this.slots.leaseMs;
  }

  start(given: NewSubject<Subject, Outcome>): Change<Subject> {
    const { id, subject, history = [], outcome, lastVersion = 0 } = given;
    const record: RetryRecord = {
      id,
      // For a subject that is parked before it has had one.
      destination: 'none',
      queue: 'new',
      dueAt: this.context.steadyNow,
      expiresAt: null,
      retryCount: 0,
      isRetry: false,
      token: null,
      isWoken: false,
      parkedReason: null,
      version: lastVersion,
    };
    const entry = { record, subject };
    return withEarlier(
      history,
      outcome === undefined ? this.advance(draft(entry)) : this.settle(entry, outcome),
    );
  }

  /** A record that nobody is working on. Undefined if it would only go on waiting as before. */
  resume(entry: Entry<Subject>): Change<Subject> | undefined {
    if (entry.record.token !== null) return this.runNow(entry);
    const change = this.advance(draft(entry));
    const isStillWaiting =
      change.record.token === null &&
      change.record.destination === entry.record.destination &&
      change.record.queue === entry.record.queue &&
      change.record.dueAt === entry.record.dueAt &&
      change.subject === entry.subject &&
      !change.isDone;
    return isStillWaiting ? undefined : change;
  }

  /** Whether the subject's next call would be one that has failed before. */
  hasFailedBefore({ subject }: Entry<Subject>): boolean {
    const begun = this.lifecycle.begin(subject, this.context);
    return 'task' in begun && begun.hasFailedBefore;
  }

  /** Takes up a record at once, whenever it is due. A claim still on it must have run out. */
  runNow(entry: Entry<Subject>): Change<Subject> {
    if (entry.record.token === null)
      return this.apply(entry, { subject: entry.subject, history: [], next: CONTINUE });
    // The database was away for longer than the lease, and the outcome is about to be written.
    if (this.slots.holds(entry.record.token)) return this.renew(entry);
    const lost = this.lifecycle.settle(entry.subject, LEASE_ENDED, this.context, entry.record.isWoken);
    // The lease has served as the backoff.
    return this.apply(entry, lost.next.action === 'retry' ? { ...lost, next: CONTINUE } : lost);
  }

  settle(entry: Entry<Subject>, outcome: Outcome | Interruption): Change<Subject> {
    return this.apply(
      entry,
      this.lifecycle.settle(entry.subject, outcome, this.context, entry.record.isWoken),
    );
  }

  intervene(
    { record }: Entry<Subject>,
    { subject, history, next, needsRetry }: Intervention<Subject>,
  ): Change<Subject> {
    switch (next.action) {
      case 'keep':
        return withEarlier(history, draft({ record, subject }));
      case 'wake': {
        const woken = { subject, record: { ...record, isWoken: true } };
        return withEarlier(
          history,
          isClaimed(record, this.context.steadyNow) ? draft(woken) : this.runNow(woken),
        );
      }
      default:
        return this.apply({ record, subject }, { subject, history, next, needsRetry });
    }
  }

  /** Starts the lease of a claim afresh. */
  renew({ record, subject }: Entry<Subject>): Change<Subject> {
    const dueAt = this.context.steadyNow + this.slots.leaseMs;
    return draft({
      subject,
      record: { ...record, dueAt, expiresAt: isPullQueue(record.queue) ? dueAt : null },
    });
  }

  /** Ends any claim on the record. */
  private apply(entry: Entry<Subject>, settlement: Settlement<Subject>): Change<Subject> {
    const change = this.requeue(draft(entry), settlement);
    return settlement.next.action === 'continue' ? this.advance(change) : change;
  }

  private advance(change: Change<Subject>): Change<Subject> {
    const begun = this.lifecycle.begin(change.subject, this.context);
    if ('task' in begun) return this.claimOrQueue(change, begun);
    const settled = this.requeue(change, begun);
    return begun.next.action === 'continue' ? this.advance(settled) : settled;
  }

  private claimOrQueue(change: Change<Subject>, call: Call<Subject, Task>): Change<Subject> {
    const { record } = change;
    const { destination, pullQueue, hasFailedBefore } = call;
    const isNewWork = call.expiresAt !== undefined;
    const traits = { isNewWork, hasFailedBefore };
    const slot = this.slots.reserve(destination, traits, pullQueue);
    if (!slot) {
      const expiresAt = call.expiresAt ?? null;
      const queue = pullQueue ?? queueFor(record.queue, isNewWork);
      return { ...change, record: { ...record, destination, queue, expiresAt } };
    }

    const claimed = { ...change, subject: call.subject, record: this.claim(record, call) };
    this.slots.accept(claimed, call.task, traits, slot, call.endsBy);
    return claimed;
  }

  /** The one place where a retry is counted. It counts at the claim, so that a call which kills its thread counts too. */
  private claim(record: RetryRecord, { destination, pullQueue }: Call<Subject, Task>): RetryRecord {
    const leaseEndsAt = this.context.steadyNow + this.slots.leaseMs;
    return {
      ...record,
      retryCount: record.isRetry ? record.retryCount + 1 : record.retryCount,
      isRetry: false,
      token: newId(this.context.now, this.context.random),
      destination,
      queue: pullQueue ?? 'retry',
      dueAt: leaseEndsAt,
      // No job drains a pull queue, and whoever pulled the call may never come back.
      expiresAt: pullQueue ? leaseEndsAt : null,
    };
  }

  private requeue(change: Change<Subject>, settlement: Settlement<Subject>): Change<Subject> {
    const { subject, next, needsRetry = false } = settlement;
    const history = [...change.history, ...settlement.history];
    const waiting = (queue: Queue, dueAt: number | null, rest?: Partial<RetryRecord>): Change<Subject> => ({
      subject,
      history,
      isDone: next.action === 'done',
      record: {
        ...change.record,
        queue,
        dueAt,
        expiresAt: null,
        isRetry: change.record.isRetry || needsRetry,
        token: null,
        isWoken: false,
        parkedReason: null,
        ...rest,
      },
    });

    switch (next.action) {
      case 'done':
      case 'continue':
        return waiting('next', this.context.steadyNow);
      case 'retry':
        return waiting(
          next.pullQueue ?? (next.expiresAt === undefined ? 'retry' : 'restart'),
          this.context.steadyNow + next.delayMs,
          {
            destination: next.destination,
            expiresAt: next.expiresAt ?? null,
          },
        );
      case 'park':
        history.push({ event: 'parked', cause: next.reason });
        return waiting(next.queue ?? 'retry', null, {
          destination: next.destination ?? change.record.destination,
          parkedReason: next.reason,
          expiresAt: next.expiresAt ?? null,
        });
    }
  }
}

function queueFor(queue: Queue, couldGoElsewhere: boolean): Queue {
  if (couldGoElsewhere) return isReadyQueue(queue) ? 'new' : 'restart';
  return isReadyQueue(queue) ? 'next' : 'retry';
}

function draft<Subject>({ record, subject }: Entry<Subject>): Change<Subject> {
  return { record: { ...record, version: record.version + 1 }, subject, history: [], isDone: false };
}

export function withEarlier<Subject>(history: HistoryEvent[], change: Change<Subject>): Change<Subject> {
  change.history.unshift(...history);
  return change;
}
