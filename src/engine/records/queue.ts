// Each destination has these queues. Their names are stored in the column `lane`.

/** For records that lack nothing but a slot. `new` is for work that has nothing open at its destination. */
export const READY_QUEUES = ['new', 'next'] as const;

/** Their counterparts for records that wait until a retry job takes them. */
export const SCHEDULED_QUEUES = ['restart', 'retry'] as const;

export const NEW_WORK_QUEUES: readonly Queue[] = ['new', 'restart'];
export const UNDER_WAY_QUEUES: readonly Queue[] = ['next', 'retry'];

/** For calls that are not ours to make: they wait until somebody pulls them. */
export type PullQueue = `tray:${string}`;
export const PULL_PREFIX: PullQueue = 'tray:';

/** For parked records that go on by themselves: when the configuration changes, or the database is vouched for. */
export type ParkedQueue = 'unconfigured' | 'unvouched';

export type Queue =
  (typeof READY_QUEUES)[number] | (typeof SCHEDULED_QUEUES)[number] | PullQueue | ParkedQueue;

export interface QueueAddress {
  destination: string;
  queue: Queue;
}

export function isPullQueue(queue: Queue): queue is PullQueue {
  return queue.startsWith(PULL_PREFIX);
}

export function isNewWork(queue: Queue): boolean {
  return NEW_WORK_QUEUES.includes(queue);
}

export function isReadyQueue(queue: Queue): boolean {
  return queue === 'new' || queue === 'next';
}

export function isScheduledQueue(queue: Queue): boolean {
  return queue === 'restart' || queue === 'retry';
}
