// The one comparison of what a person saw with what is stored now, for orders and messages alike.
import { isParked, type Entry, type HistoryEvent } from './record.js';

/** By id: the version of each retry record as a person saw it. */
export type Versions = Record<string, number>;

/** Says how budan's own work since that version has changed what an action would mean, if it has. */
export type ChangeOfMeaning<Subject> = (
  subject: Subject,
  history: HistoryEvent[],
  seenVersion: number,
) => string | undefined;

const NOT_SEEN = 'it is not among the versions that were seen; look at it again';

/** What a caller says that it saw. One that does not say has seen what it selected. */
export function seenVersions(
  given: Versions | undefined,
  selected: [id: string, version: number][],
): Versions {
  if (!given) return Object.fromEntries(selected);
  return Object.fromEntries(selected.flatMap(([id]) => (given[id] === undefined ? [] : [[id, given[id]]])));
}

/**
 * Why an action is stale, if it is. The entry must be locked, and loaded with `seen`.
 * Routine retries move the version too, and are let pass: otherwise busy work could never be stopped.
 */
export function staleness<Subject>(
  { record, subject, pastEvents = [] }: Entry<Subject>,
  seen: Versions,
  changeOfMeaning: ChangeOfMeaning<Subject>,
): string | undefined {
  const seenVersion = seen[record.id];
  if (seenVersion === undefined) return NOT_SEEN;
  if (seenVersion === record.version) return undefined;
  const isRoutine =
    seenVersion < record.version &&
    !isParked(record) &&
    !eventsSince(pastEvents, seenVersion).some((event) => isByPerson(event) || event.event === 'parked');
  if (!isRoutine) return changedSince(pastEvents, seenVersion);
  const change = changeOfMeaning(subject, pastEvents, seenVersion);
  return change === undefined ? undefined : refusal(change);
}

/** The refusal of a stale action: the last thing that a person did since, or else that budan did. */
export function changedSince(history: HistoryEvent[], seenVersion: number | undefined): string {
  if (seenVersion === undefined) return NOT_SEEN;
  const since = eventsSince(history, seenVersion);
  const event = since.findLast(isByPerson) ?? since.at(-1);
  return refusal(event ? describeChange(event) : 'budan took it up');
}

/** An event without a version changed no record, or was written before events had one. */
export function eventsSince(history: HistoryEvent[], seenVersion: number): HistoryEvent[] {
  return history.filter(({ version }) => version !== undefined && version > seenVersion);
}

export function describeChange(change: HistoryEvent): string {
  const { event, action, actor, note, supplier, platform, answer, message } = change;
  const aside = (text: unknown): string => (typeof text === 'string' ? ` (${text})` : '');
  if (event === 'operator')
    return `${action === 'stopped' ? 'parked' : String(action)} by ${String(actor)}${aside(note)}`;
  if (event === 'statement') return `settled from the statement of ${String(supplier)} by ${String(actor)}`;
  if (event === 'parked' || event === 'failed') return `${event} by budan${aside(message)}`;
  if (answer === undefined) return `budan recorded a ${event}${aside(supplier)}`;
  return `budan's ${event}${aside(supplier ?? platform)} ended as ${answer}`;
}

function isByPerson({ actor }: HistoryEvent): boolean {
  return actor !== undefined;
}

function refusal(change: string): string {
  return `it changed in the meantime: ${change}; look at it again`;
}
