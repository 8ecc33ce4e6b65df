// Failures leave no state behind to look at, so they are counted from the history as it grows.
import type { Reason } from '../../lib/reasons/reason.js';
import { supplierDestination } from '../orders/destination.js';
import { isToldInFull, pageOfDestination, type AlertCondition, type SentAlerts } from './alert-rules.js';

const DEADLINE_KEY = 'deadline';
const BUCKETS_IN_WINDOW = 10;
const FAILED_SEND_ANSWERS = ['declined', 'unknown', 'not-sent', 'lost'];

export interface AnswerCount {
  supplier: string;
  call: 'send' | 'query';
  answer: string;
  count: number;
}

export interface HistoryTally {
  /** Of the last row that was counted. */
  position: number;
  answers: AnswerCount[];
  failedByDeadline: number;
}

interface FailureThresholds {
  supplierFailures: { percent: number; atLeast: number };
  deadlineFailures: { atLeast: number };
  windowMs: number;
}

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
  told: SentAlerts,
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

/** As of now, however long ago they were last counted. */
export function stillRecent(recent: RecentFailures, time: { now: number; windowMs: number }): RecentFailures {
  return addTally(recent, { position: recent.position, answers: [], failedByDeadline: 0 }, {}, time);
}

export function conditionsInRecent(
  { buckets, deadline }: RecentFailures,
  { supplierFailures, deadlineFailures, windowMs }: FailureThresholds,
): AlertCondition[] {
  const conditions: AlertCondition[] = [];
  if (deadline && deadline.count >= deadlineFailures.atLeast) {
    const cause: Reason = { code: 'alert-deadline', total: deadline.count };
    conditions.push({
      key: DEADLINE_KEY,
      kind: 'deadline',
      count: deadline.count,
      cause,
      page: 'orders?status=FAILED_NOTIFIED',
    });
  }
  for (const supplier of new Set(buckets.map((bucket) => bucket.supplier))) {
    const own = buckets.filter((bucket) => bucket.supplier === supplier);
    const sum = (name: 'requests' | 'failures'): number => own.reduce((total, one) => total + one[name], 0);
    const failures = sum('failures');
    // A query may report the failure of a request from before the window.
    const requests = Math.max(sum('requests'), failures);
    if (failures < supplierFailures.atLeast || 100 * failures < supplierFailures.percent * requests) continue;
    const destination = supplierDestination(supplier);
    const cause: Reason = { code: 'alert-failures', failures, requests, destination, windowMs };
    conditions.push({
      key: `failures ${destination}`,
      kind: 'supplier-failures',
      count: 1,
      cause,
      page: pageOfDestination(destination),
    });
  }
  return conditions;
}

/** A request may be queried hundreds of times, so a query counts only when it says that the request failed. */
function isFailure({ call, answer }: AnswerCount): boolean {
  return call === 'send' ? FAILED_SEND_ANSWERS.includes(answer) : answer === 'declined';
}
