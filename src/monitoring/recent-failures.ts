// Failures leave no state behind to look at, so they are counted from the history as it grows.
import { supplierDestination } from '../orders/destination.js';
import type { AnswerCount, HistoryTally } from '../store/history-tallies.js';
import { formatDuration } from '../time/duration.js';
import { isToldInFull, type Told, type Trouble } from './alert-rules.js';
import type { AlertSettings } from './alert-settings.js';

const DEADLINE_KEY = 'deadline';
const BUCKETS_IN_WINDOW = 10;
const FAILED_SEND_ANSWERS = ['declined', 'unknown', 'not-sent', 'lost'];

interface SupplierBucket {
  supplier: string;
  at: number;
  requests: number;
  failures: number;
}

export interface RecentFailures {
  /** The history has been counted up to here. */
  position: number;
  buckets: SupplierBucket[];
  /** The orders that the deadline has failed, since it last failed none for a whole window. */
  deadline?: { count: number; lastAt: number };
}

/** Adds what the history has gained, and forgets what has left the window. */
export function addTally(
  before: RecentFailures | undefined,
  { position, answers, failedByDeadline }: HistoryTally,
  told: Told,
  { now, windowMs }: { now: number; windowMs: number },
): RecentFailures {
  const isRecent = (at: number): boolean => Math.abs(now - at) < windowMs;
  const buckets = (before?.buckets ?? []).filter(({ at }) => isRecent(at)).map((bucket) => ({ ...bucket }));
  const at = now - (now % Math.ceil(windowMs / BUCKETS_IN_WINDOW));
  for (const answer of answers) {
    const { supplier, count } = answer;
    let bucket = buckets.find((other) => other.supplier === supplier && other.at === at);
    if (!bucket) buckets.push((bucket = { supplier, at, requests: 0, failures: 0 }));
    if (answer.call === 'send' && answer.answer !== 'not-started') bucket.requests += count;
    if (isFailure(answer)) bucket.failures += count;
  }

  // These orders are refunded, so the count stays until somebody has heard it.
  const isUntold = told[DEADLINE_KEY] !== undefined && !isToldInFull(told[DEADLINE_KEY]);
  const earlier =
    before?.deadline && (isUntold || isRecent(before.deadline.lastAt)) ? before.deadline : undefined;
  const deadline =
    failedByDeadline > 0 ? { count: (earlier?.count ?? 0) + failedByDeadline, lastAt: now } : earlier;
  return { position, buckets, deadline };
}

export function troublesInRecent(
  { buckets, deadline }: RecentFailures,
  { supplierFailures, deadlineFailures, windowMs }: AlertSettings,
): Trouble[] {
  const troubles: Trouble[] = [];
  if (deadline && deadline.count >= deadlineFailures.atLeast) {
    const text = `Orders failed because their deadline passed: ${deadline.count}`;
    troubles.push({ key: DEADLINE_KEY, kind: 'deadline', count: deadline.count, text });
  }
  for (const supplier of new Set(buckets.map((bucket) => bucket.supplier))) {
    const own = buckets.filter((bucket) => bucket.supplier === supplier);
    const sum = (name: 'requests' | 'failures'): number => own.reduce((total, one) => total + one[name], 0);
    const failures = sum('failures');
    // A query may report the failure of a request from before the window.
    const requests = Math.max(sum('requests'), failures);
    if (failures < supplierFailures.atLeast || 100 * failures < supplierFailures.percent * requests) continue;
    const destination = supplierDestination(supplier);
    const text = `${failures} of ${requests} requests to ${destination} were declined or got no clear answer in the last ${formatDuration(windowMs)}`;
    troubles.push({ key: `failures ${destination}`, kind: 'supplier-failures', count: 1, text });
  }
  return troubles;
}

/** A request may be queried hundreds of times, so a query counts only when it says that the request failed. */
function isFailure({ call, answer }: AnswerCount): boolean {
  return call === 'send' ? FAILED_SEND_ANSWERS.includes(answer) : answer === 'declined';
}
