import type { Random } from './ids.js';
import type { ParkedLane, Tray } from './lane.js';
import type { HistoryEvent } from './record.js';
import type { Standing } from './standing.js';

/** All that a lifecycle may know of the world. */
export interface Moment {
  /** By the wall clock, for stamping events. */
  now: number;
  /** By steady time, which never steps. Due times, leases and deadlines go by it. */
  steadyNow: number;
  standing: Standing;
  random: Random;
  /** False while the destination takes no new work: it is paused, or its breaker is open. */
  isAvailable(destination: string): boolean;
}

/** The pure rules of one kind of subject. */
export interface Lifecycle<Subject, Task, Outcome> {
  /** The call to make next, or what happens in its place. A call that gets no slot is discarded. */
  begin(subject: Subject, moment: Moment): Call<Subject, Task> | Settlement<Subject>;
  settle(
    subject: Subject,
    outcome: Outcome | Interruption,
    moment: Moment,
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
  /** The subject's last such call there failed, perhaps through a fault of the subject's own. */
  hasFailedBefore: boolean;
  /** Given if the call is not ours to make. Whoever collects it from there gets the claim. */
  tray?: Tray;
}

export interface Settlement<Subject> {
  subject: Subject;
  history: HistoryEvent[];
  next: Next;
  /** The attempt failed or settled nothing, so the claim after it counts as a retry. */
  wasSetback?: boolean;
}

export type Next =
  | { action: 'done' }
  | { action: 'continue' }
  | { action: 'retry'; destination: string; delayMs: number; expiresAt?: number; tray?: Tray }
  | {
      action: 'park';
      reason: string;
      /** By default it stays where it was. */
      destination?: string;
      /** Given if it may come to go on without a person. */
      lane?: ParkedLane;
    };

export const CONTINUE: Next = { action: 'continue' };

/** A claim without an outcome. A `lost` call may have been made; a `not-started` one certainly was not. */
export interface Interruption {
  status: 'lost' | 'not-started';
  message: string;
}
