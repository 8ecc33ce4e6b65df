import type { TranscriptEntry } from '../../lib/http/transcript.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { isReadyQueue, type QueueAddress } from './queue.js';

/** The engine's row for one unfinished subject. It has the subject's id. */
export interface RetryRecord extends QueueAddress {
  id: string;
  /** By steady time, as is the next. While claimed, the end of the lease. Null while parked. */
  dueAt: number | null;
  /** When the sweep must look again. While it is set and nobody has the record, the sweep may also move it. */
  expiresAt: number | null;
  retryCount: number;
  /** Whether the next claim adds to `retryCount`. */
  isRetry: boolean;
  token: string | null;
  /** News came while a call was in flight. */
  isWoken: boolean;
  parkedReason: Reason | null;
  version: number;
}

export interface Entry<Subject> {
  record: RetryRecord;
  subject: Subject;
  /** Its history so far. Loaded only for a selector with `seen`, and only if the version differs. */
  pastEvents?: HistoryEvent[];
}

/** A subject as a search found it. */
export interface StoredSubject {
  id: string;
  /** What an action on it is compared with. */
  version: number;
  /** Absent once the subject is finished. */
  record?: RetryRecord;
}

export interface HistoryEvent {
  event: string;
  /** Present on the event of a call. */
  answer?: string;
  supplier?: string;
  requestId?: string;
  /** What a peer or the network said. */
  message?: string;
  /** Why budan parked or failed the subject, or what a discrepancy is. */
  cause?: Reason;
  /** Why the call went where it did. */
  routing?: Reason;
  /** What a person did. */
  action?: Reason;
  /** Of the record that was written with it. The store fills it in. */
  version?: number;
  [detail: string]: string | number | boolean | Reason | TranscriptEntry[] | undefined;
}

/** What one commit writes for one subject. */
export interface Change<Subject> extends Entry<Subject> {
  history: HistoryEvent[];
  /** The record is deleted. */
  isDone: boolean;
}

export function isClaimed(record: RetryRecord, now: number): boolean {
  return record.token !== null && !isDue(record, now);
}

export function isDue(record: RetryRecord, now: number): boolean {
  return record.dueAt !== null && record.dueAt <= now;
}

export function hasExpired({ expiresAt }: RetryRecord, now: number): boolean {
  return expiresAt !== null && expiresAt <= now;
}

export function isParked(record: RetryRecord): boolean {
  return record.parkedReason !== null;
}

/** Whether it lacks nothing but a slot. */
export function isReady({ record, isDone }: Change<unknown>): boolean {
  return !isDone && isReadyQueue(record.queue);
}
