import type { CallTraits, Slot } from './gate.js';
import { newId } from './ids.js';
import { isTray, waitsForSlotOnly, type Lane, type Tray } from './lane.js';
import {
  CONTINUE,
  type Call,
  type Interruption,
  type Lifecycle,
  type Moment,
  type Settlement,
} from './lifecycle.js';
import { isClaimed, type Change, type Entry, type HistoryEvent, type RetryRecord } from './record.js';

const LEASE_ENDED: Interruption = { status: 'lost', message: 'the lease ended without an answer' };

/** Where a stepper gets slots, and hands in the claims that it makes with them. */
export interface ClaimDesk<Subject, Task> {
  leaseMs: number;
  /** Whether this process still holds the claim's outcome, or is waiting for it. */
  holds(token: string): boolean;
  reserve(destination: string, call: CallTraits, tray: Tray | undefined): Slot | undefined;
  accept(change: Change<Subject>, task: Task, slot: Slot): void;
}

/** Turns a lifecycle's decisions into changes to records, inside one transaction. */
export class Stepper<Subject, Task, Outcome> {
  constructor(
    private readonly lifecycle: Lifecycle<Subject, Task, Outcome>,
    readonly moment: Moment,
    private readonly desk: ClaimDesk<Subject, Task>,
  ) {}

  /** By the wall clock, for whoever is told: when a lease that begins now will end. */
  get leaseEndsAt(): number {
    return this.moment.now + this.desk.leaseMs;
  }

  /** A subject that is about to be stored for the first time. It has an outcome if its first call was made elsewhere. */
  start(id: string, subject: Subject, outcome?: Outcome): Change<Subject> {
    const record: RetryRecord = {
      id,
      // For a subject that is parked before it has had one.
      destination: 'none',
      lane: 'new',
      dueAt: this.moment.steadyNow,
      expiresAt: null,
      retryCount: 0,
      followsSetback: false,
      token: null,
      isWoken: false,
      parkedReason: null,
      version: 0,
    };
    return outcome === undefined
      ? this.advance(draft({ record, subject }))
      : this.settle({ record, subject }, outcome);
  }

  /** A record that nobody is working on. Undefined if it would only go on waiting as before. */
  resume(entry: Entry<Subject>): Change<Subject> | undefined {
    if (entry.record.token !== null) return this.hasten(entry);
    const change = this.advance(draft(entry));
    const isStillWaiting =
      change.record.token === null &&
      change.record.destination === entry.record.destination &&
      change.record.lane === entry.record.lane &&
      change.record.dueAt === entry.record.dueAt &&
      change.subject === entry.subject &&
      !change.isDone;
    return isStillWaiting ? undefined : change;
  }

  /** Whether the subject's next call would be one that has failed before. */
  hasFailedBefore({ subject }: Entry<Subject>): boolean {
    const begun = this.lifecycle.begin(subject, this.moment);
    return 'task' in begun && begun.hasFailedBefore;
  }

  /** Takes up a record at once, whenever it is due. A claim still on it must have run out. */
  hasten(entry: Entry<Subject>): Change<Subject> {
    if (entry.record.token === null)
      return this.apply(entry, { subject: entry.subject, history: [], next: CONTINUE });
    // The database was away for longer than the lease, and the outcome is about to be written.
    if (this.desk.holds(entry.record.token)) return this.renew(entry);
    const lost = this.lifecycle.settle(entry.subject, LEASE_ENDED, this.moment, entry.record.isWoken);
    // The lease has served as the backoff.
    return this.apply(entry, lost.next.action === 'retry' ? { ...lost, next: CONTINUE } : lost);
  }

  settle(entry: Entry<Subject>, outcome: Outcome | Interruption): Change<Subject> {
    return this.apply(
      entry,
      this.lifecycle.settle(entry.subject, outcome, this.moment, entry.record.isWoken),
    );
  }

  /** Has the next call made now, or as soon as the one in flight settles. */
  wake(entry: Entry<Subject>, news: HistoryEvent): Change<Subject> {
    const { record } = entry;
    const woken = { ...entry, record: { ...record, isWoken: true } };
    const change = isClaimed(record, this.moment.steadyNow) ? draft(woken) : this.hasten(woken);
    change.history.unshift(news);
    return change;
  }

  /** Applies a settlement, which ends any claim on the record. */
  apply(entry: Entry<Subject>, settlement: Settlement<Subject>): Change<Subject> {
    const change = this.record(draft(entry), settlement);
    return settlement.next.action === 'continue' ? this.advance(change) : change;
  }

  /** Changes the subject, and leaves its record as it is. */
  annotate({ record }: Entry<Subject>, subject: Subject, event: HistoryEvent): Change<Subject> {
    return { ...draft({ record, subject }), history: [event] };
  }

  /** Starts the lease of a claim afresh. */
  renew({ record, subject }: Entry<Subject>): Change<Subject> {
    const dueAt = this.moment.steadyNow + this.desk.leaseMs;
    return draft({ subject, record: { ...record, dueAt, expiresAt: isTray(record.lane) ? dueAt : null } });
  }

  private advance(change: Change<Subject>): Change<Subject> {
    const begun = this.lifecycle.begin(change.subject, this.moment);
    if ('task' in begun) return this.claimOrQueue(change, begun);
    const settled = this.record(change, begun);
    return begun.next.action === 'continue' ? this.advance(settled) : settled;
  }

  private claimOrQueue(change: Change<Subject>, call: Call<Subject, Task>): Change<Subject> {
    const { record } = change;
    const { destination, tray, hasFailedBefore } = call;
    const isNewWork = call.expiresAt !== undefined;
    const slot = this.desk.reserve(destination, { isNewWork, hasFailedBefore }, tray);
    if (!slot) {
      const expiresAt = call.expiresAt ?? null;
      const lane = tray ?? queueFor(record.lane, isNewWork);
      return { ...change, record: { ...record, destination, lane, expiresAt } };
    }

    const leaseEndsAt = this.moment.steadyNow + this.desk.leaseMs;
    const claimed: Change<Subject> = {
      ...change,
      subject: call.subject,
      record: {
        ...record,
        destination,
        lane: tray ?? 'retry',
        dueAt: leaseEndsAt,
        // No job drains a tray, and whoever collected the call may never come back.
        expiresAt: tray ? leaseEndsAt : null,
        retryCount: record.retryCount + (record.followsSetback ? 1 : 0),
        followsSetback: false,
        token: newId(this.moment.now, this.moment.random),
      },
    };
    this.desk.accept(claimed, call.task, slot);
    return claimed;
  }

  private record(change: Change<Subject>, settlement: Settlement<Subject>): Change<Subject> {
    const { subject, next, wasSetback = false } = settlement;
    const history = [...change.history, ...settlement.history];
    const waiting = (lane: Lane, dueAt: number | null, rest?: Partial<RetryRecord>): Change<Subject> => ({
      subject,
      history,
      isDone: next.action === 'done',
      record: {
        ...change.record,
        lane,
        dueAt,
        expiresAt: null,
        followsSetback: change.record.followsSetback || wasSetback,
        token: null,
        isWoken: false,
        parkedReason: null,
        ...rest,
      },
    });

    switch (next.action) {
      case 'done':
      case 'continue':
        return waiting('next', this.moment.steadyNow);
      case 'retry':
        return waiting(
          next.tray ?? (next.expiresAt === undefined ? 'retry' : 'restart'),
          this.moment.steadyNow + next.delayMs,
          {
            destination: next.destination,
            expiresAt: next.expiresAt ?? null,
          },
        );
      case 'park':
        history.push({ event: 'parked', message: next.reason });
        return waiting(next.lane ?? 'retry', null, {
          destination: next.destination ?? change.record.destination,
          parkedReason: next.reason,
        });
    }
  }
}

function queueFor(lane: Lane, couldGoElsewhere: boolean): Lane {
  if (couldGoElsewhere) return waitsForSlotOnly(lane) ? 'new' : 'restart';
  return waitsForSlotOnly(lane) ? 'next' : 'retry';
}

function draft<Subject>({ record, subject }: Entry<Subject>): Change<Subject> {
  return { record: { ...record, version: record.version + 1 }, subject, history: [], isDone: false };
}
