import type { Random } from '../../lib/ids.js';
import type { Reason } from '../../lib/reasons/reason.js';
import type { DatabaseTrust } from './database-trust.js';
import type { ParkedQueue, PullQueue } from './queue.js';
import type { Entry, HistoryEvent } from './record.js';

/** All that a lifecycle may know of the world. */
export interface StepContext {
  /** By the wall clock, for stamping events. */
  now: number;
  /** By steady time, which never steps. Due times, leases and deadlines go by it. */
  steadyNow: number;
  trust: DatabaseTrust;
  random: Random;
  /** False while the destination takes no new work: it is paused, or its breaker is open. */
  isAvailable(destination: string): boolean;
  /** Whether work under way waits because the destination said that every call will fail until somebody acts. */
  isLockedOut(destination: string): boolean;
}

/** The pure rules of one kind of subject. */
export interface Lifecycle<Subject, Task, Outcome> {
  /** Whether the sweep should have `begin` look at the work that waits behind a lockout. */
  readonly mindsLockouts?: boolean;
  /** The call to make next, or what happens in its place. A call that gets no slot is discarded. */
  begin(subject: Subject, context: StepContext): Call<Subject, Task> | Settlement<Subject>;
  settle(
    subject: Subject,
    outcome: Outcome | Interruption,
    context: StepContext,
    isWoken: boolean,
  ): Settlement<Subject>;
}

export interface Call<Subject, Task> {
  /** As it must be stored before the call is made. */
  subject: Subject;
  destination: string;
  task: Task;
  /** Given if the call could go elsewhere instead: when waiting for it stops making sense. */
  expiresAt?: number;
  /** By steady time. The call is not started unless its time-out ends by then. */
  endsBy?: number;
  /** The subject's last such call there failed, perhaps through a fault of the subject's own. */
  hasFailedBefore: boolean;
  /** Given if the call is not ours to make. Whoever pulls it from there gets the claim. */
  pullQueue?: PullQueue;
}

export interface Settlement<Subject> {
  subject: Subject;
  history: HistoryEvent[];
  next: Next;
  /** The attempt failed or settled nothing, so the claim after it counts as a retry. */
  needsRetry?: boolean;
}

export type Next =
  | { action: 'done' }
  | { action: 'continue' }
  | { action: 'retry'; destination: string; delayMs: number; expiresAt?: number; pullQueue?: PullQueue }
  | {
      action: 'park';
      reason: Reason;
      /** By default it stays where it was. */
      destination?: string;
      /** Given if it may come to go on without a person. */
      queue?: ParkedQueue;
      /** When `begin` must look at it again, if nobody has come by then. */
      expiresAt?: number;
    };

/** What somebody from outside does to a subject. Only a `Next` ends a claim that is on its record. */
export interface Intervention<Subject> extends Omit<Settlement<Subject>, 'next'> {
  /** `keep` leaves the record as it is. `wake` has the next call made now, or as soon as the one in flight settles. */
  next: Next | { action: 'keep' } | { action: 'wake' };
}

/** A pure rule for an intervention. A reason says why it is refused; undefined, that it does not apply. */
export type Rule<Subject> = (entry: Entry<Subject>, context: StepContext) => Decision<Subject>;

export type Decision<Subject> = Intervention<Subject> | Reason | undefined;

export const WAKE = { action: 'wake' } as const;
export const KEEP = { action: 'keep' } as const;
export const CONTINUE: Next = { action: 'continue' };

/** A claim without an outcome. A `lost` call may have been made; a `not-started` one certainly was not. */
export interface Interruption {
  status: 'lost' | 'not-started';
  message: string;
}

export interface Attempt {
  subjectId: string;
  retryCount: number;
  /** By the monotonic clock. Nothing may be sent later. */
  leaseEndsAt: number;
}
