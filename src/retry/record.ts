/**
 * Where a record waits at its destination:
 * `new` has not been started, `next` is under way and only lacks a slot, `retry` waits for the job.
 */
export const LANES = ['new', 'next', 'retry'] as const;
export type Lane = (typeof LANES)[number];

/** The engine's row for one unfinished subject. It has the subject's id. */
export interface RetryRecord {
  id: string;
  destination: string;
  lane: Lane;
  /** While claimed, the end of the lease. Null while parked. */
  dueAt: number | null;
  /** Set while the subject is committed to no destination: the sweep may move it, and looks again then. */
  expiresAt: number | null;
  retryCount: number;
  /** Whether the next claim adds to `retryCount`. */
  followsSetback: boolean;
  token: string | null;
  /** News came while a call was in flight. */
  isWoken: boolean;
  parkedReason: string | null;
  version: number;
}

export interface Entry<Subject> {
  record: RetryRecord;
  subject: Subject;
}

export interface HistoryEvent {
  event: string;
  /** Present on the event of a call. */
  answer?: string;
  message?: string;
  [detail: string]: string | number | boolean | undefined;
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

export function isParked(record: RetryRecord): boolean {
  return record.parkedReason !== null;
}
