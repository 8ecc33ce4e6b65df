// Which days the schedule fetches by itself. What a person has done about a day is never undone.
import { coversDay, type Statement } from './statement.js';

export const LOOK_BACK_DAYS = 7;
/** In runs of the schedule. */
const RUNS_BETWEEN_FETCHES = 6;

/** The latest try at one supplier's day. */
export interface Fetch {
  triedAt: number;
  /** `unfinished` is under way, or has failed. */
  state: 'unfinished' | 'has-pending' | 'fetched';
}

export interface DayFacts {
  day: string;
  /** The supplier's, with the withdrawn ones. */
  statements: Statement[];
  /** Requests were sent on it, or the day before holds some that it may list. */
  expectsRequests: boolean;
  hasOpenDiscrepancies: boolean;
  lastFetch: Fetch | undefined;
}

export function statementOfDay(statements: Statement[], day: string): Statement | undefined {
  return statements.find((statement) => !statement.withdrawal && coversDay(statement, day));
}

/** A person gave a file for it, or withdrew its statement. */
export function isLeftToPerson(statements: Statement[], day: string): boolean {
  const current = statementOfDay(statements, day);
  return current ? !current.origin?.isFetched : statements.some((statement) => coversDay(statement, day));
}

/** `runEveryMs` is the gap between one node's runs. A try that another node has just made counts for all. */
export function isFetchDue(
  { day, statements, expectsRequests, hasOpenDiscrepancies, lastFetch }: DayFacts,
  { now, runEveryMs }: { now: number; runEveryMs: number },
): boolean {
  if (isLeftToPerson(statements, day)) return false;
  const runsSince = Math.round(Math.abs(now - (lastFetch?.triedAt ?? -Infinity)) / runEveryMs);
  const isFetched = statementOfDay(statements, day) !== undefined;
  if (!isFetched) return expectsRequests && runsSince >= 1;
  if (lastFetch?.state === 'unfinished') return runsSince >= 1;
  return (hasOpenDiscrepancies || lastFetch?.state === 'has-pending') && runsSince >= RUNS_BETWEEN_FETCHES;
}
