import { waitsForSlotOnly, type Lane } from './lane.js';

/** Whether it lacks nothing but a slot. */
export function isReady({ record, isDone }: Change<unknown>): boolean {
  return !isDone && waitsForSlotOnly(record.lane);
}

/** The engine's row for one unfinished subject. It has the subject's id. */
export interface RetryRecord {
  id: string;
  destination: string;
  lane: Lane;
  /** By steady time, as is the next. While claimed, the end of the lease. Null while parked. */
  dueAt: number | null;
  /** When the sweep must look again. While it is set and nobody has the record, the sweep may also move it. */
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
  /** Its history so far. Loaded only for a selector with `seen`, and only if the version differs. */
  pastEvents?: HistoryEvent[];
}

export interface HistoryEvent {
  event: string;
  /** Present on the event of a call. */
  answer?: string;
  message?: string;
  /** Of the record that was written with it. The store fills it in. */
  version?: number;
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
