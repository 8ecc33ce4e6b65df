// What the engine needs of a database.
import type { StepContext } from './lifecycle.js';
import type { PullQueue, Queue, QueueAddress } from './queue.js';
import type { Change, Entry, HistoryEvent, RetryRecord } from './record.js';
import type { Versions } from './staleness.js';

export interface TransactionTime extends Pick<StepContext, 'now' | 'steadyNow' | 'trust'> {
  /** By this process's monotonic clock, and no later than `now`. */
  startedAt: number;
}

export interface DueRecords {
  destination: string;
  queues: readonly Queue[];
  limit: number;
  newestFirst?: boolean;
}

export type Selector =
  { by: 'id'; ids: readonly string[]; skipsBusy?: boolean; seen?: Versions } | ({ by: 'due' } & DueRecords);

/** Decides on locked entries. It is called again if the transaction has to start over. */
export type Revision<Subject> = (entries: Entry<Subject>[], time: TransactionTime) => Change<Subject>[];

/** What to write for a claim, depending on whether its token is still on the record. */
export interface Settling<Subject> {
  held(current: Entry<Subject>, time: TransactionTime): Change<Subject>;
  superseded(time: TransactionTime): HistoryEvent[];
}

/** The parked records of a queue by id, or the others by due time. */
export interface Page extends QueueAddress {
  isParked?: boolean;
  dueBy?: number;
  after?: RetryRecord;
  newestFirst?: boolean;
  limit: number;
}

export interface QueueState {
  queue: Queue;
  /** Of its first record. */
  dueInMs: number;
}

export interface DueQueues {
  steadyNow: number;
  due: QueueAddress[];
  /** Of the first record that is not due yet. `Infinity` if there is none. */
  nextDueAt: number;
}

/** The retry records of one kind of subject. Only `settle` and `revise` take locks. */
export interface RecordStore<Subject> {
  /** Resolves to the change that was written, or to none if the claim was superseded. */
  settle(claimed: Entry<Subject>, settling: Settling<Subject>): Promise<Change<Subject>[]>;
  revise(selector: Selector, revision: Revision<Subject>): Promise<Change<Subject>[]>;
  steadyNow(): Promise<number>;
  /** Those that have records, as with the next. */
  destinations(): Promise<string[]>;
  queues(destination: string, prefix?: PullQueue): Promise<QueueState[]>;
  dueQueues(among: readonly Queue[]): Promise<DueQueues>;
  page(page: Page): Promise<RetryRecord[]>;
  expiredIds(limit: number): Promise<string[]>;
}

/** Finds the retry records of the subjects that match a filter. */
export interface RecordSearch<Filter> {
  recordPage(filter: Filter, page: Page): Promise<RetryRecord[]>;
  countRecords(filter: Filter, dueBy?: number): Promise<number>;
}
