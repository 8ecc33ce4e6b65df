// The one comparison of what a person saw with what is stored now, for orders and messages alike.
import type { Reason } from '../../lib/reasons/reason.js';
import { isParked, type Entry, type HistoryEvent } from './record.js';

/** By id: the version of each retry record as a person saw it. */
export type Versions = Record<string, number>;

/** Says how budan's own work since that version has changed what an action would mean, if it has. */
export type ChangeOfMeaning<Subject> = (
  subject: Subject,
  history: HistoryEvent[],
  seenVersion: number,
) => Reason | undefined;

/**
 * Why an action is stale, if it is. The entry must be locked, and loaded with `seen`.
 * Routine retries move the version too, and are let pass: otherwise busy work could never be stopped.
 */
export function staleness<Subject>(
  { record, subject, pastEvents = [] }: Entry<Subject>,
  seen: Versions,
  changeOfMeaning: ChangeOfMeaning<Subject>,
): Reason | undefined {
  const seenVersion = seen[record.id];
  if (seenVersion === undefined) return { code: 'not-seen' };
  if (seenVersion === record.version) return undefined;
  const isRoutine =
    seenVersion < record.version &&
    !isParked(record) &&
    !eventsSince(pastEvents, seenVersion).some((event) => isByPerson(event) || event.event === 'parked');
  if (!isRoutine) return changedSince(pastEvents, seenVersion);
  const change = changeOfMeaning(subject, pastEvents, seenVersion);
  return change && { code: 'stale', change };
}

/** The refusal of a stale action: the last thing that a person did since, or else that budan did. */
export function changedSince(history: HistoryEvent[], seenVersion: number | undefined): Reason {
  if (seenVersion === undefined) return { code: 'not-seen' };
  const since = eventsSince(history, seenVersion);
  const event = since.findLast(isByPerson) ?? since.at(-1);
  return { code: 'stale', change: event ? changeIn(event) : { code: 'taken-up' } };
}

/** An event without a version changed no record, or was written before events had one. */
export function eventsSince(history: HistoryEvent[], seenVersion: number): HistoryEvent[] {
  return history.filter(({ version }) => version !== undefined && version > seenVersion);
}

export function changeIn({ event, action, cause, answer, note, ...details }: HistoryEvent): Reason {
  const { actor = '', platform, supplier = platform } = details as Record<string, string | undefined>;
  if (action) {
    const done = { action: action.code === 'park' ? { code: 'parked' as const } : action, actor };
    return typeof note === 'string'
      ? { code: 'by-person-with-note', ...done, note }
      : { code: 'by-person', ...done };
  }
  // Where a peer did it, the cause says so.
  if (cause) return platform !== undefined ? cause : { code: 'by-budan', event, cause };
  if (supplier === undefined) return { code: 'answered', event, answer: String(answer) };
  if (event === 'statement') return { code: 'by-statement', supplier, actor };
  return answer === undefined
    ? { code: 'notified', supplier }
    : { code: 'answered-by', event, party: supplier, answer };
}

function isByPerson({ actor }: HistoryEvent): boolean {
  return actor !== undefined;
}
