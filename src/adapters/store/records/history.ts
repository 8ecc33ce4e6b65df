import type { Entry, HistoryEvent } from '../../../engine/records/record.js';
import type { Versions } from '../../../engine/records/staleness.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';
import type { BulkOperation, SharedCommits } from '../sql/shared-commits.js';

export type HistoryEntry = HistoryEvent & { at: number };

/** The append-only account of each subject. Most of it is written together with the changes that it explains. */
export class History {
  constructor(
    private readonly database: Database,
    private readonly commits: SharedCommits,
  ) {}

  of(subjectId: string): Promise<HistoryEntry[]> {
    return this.database.read((session) => readEntries(session, subjectId));
  }

  /** For each of these orders whose history has requests: where each of its requests went. */
  async suppliersByRequest(orderIds: string[]): Promise<Map<string, Map<string, string>>> {
    const found = new Map<string, Map<string, string>>();
    if (orderIds.length === 0) return found;
    const rows = await this.database.select(
      (sql, { dialect }) =>
        sql
          .selectFrom('budan_history')
          .select(['subject_id', 'details'])
          .where('subject_id', 'in', dialect.list(orderIds)),
      'report',
    );
    for (const row of rows) {
      const { requestId, supplier } = JSON.parse(row.details) as { requestId?: string; supplier?: string };
      if (requestId && supplier)
        found.set(
          row.subject_id,
          (found.get(row.subject_id) ?? new Map<string, string>()).set(requestId, supplier),
        );
    }
    return found;
  }

  append(id: string, event: HistoryEvent): Promise<undefined> {
    return this.commits.submit(appendAll, { id, history: [event] });
  }
}

const appendAll: BulkOperation<{ id: string; history: HistoryEvent[] }, undefined> = (
  session,
  inputs,
  { now },
) => {
  appendHistory(session, inputs, now);
  return Promise.resolve(inputs.map(() => undefined));
};

export function appendHistory(
  session: Session,
  subjects: { id: string; history: HistoryEvent[]; version?: number }[],
  at: number,
): void {
  const rows = subjects.flatMap(({ id, history, version }) =>
    history.map(({ event, ...details }) => {
      details.version = version;
      return { subject_id: id, at, event, details: JSON.stringify(details) };
    }),
  );
  if (rows.length > 0) session.defer(session.dialect.insert('budan_history', rows));
}

/** Leaves out an answer that is there already, as it is when a commit in doubt had landed after all. */
export async function appendLateAnswers(
  session: Session,
  subjects: { id: string; history: HistoryEvent[] }[],
  at: number,
): Promise<void> {
  for (const { id, history } of subjects) {
    const known = await readEntries(session, id);
    const isKnown = (late: HistoryEvent): boolean =>
      known.some((entry) => Object.entries(late).every(([name, value]) => entry[name] === value));
    appendHistory(
      session,
      [{ id, history: history.filter((late) => !isKnown(late)).map((late) => ({ ...late, isLate: true })) }],
      at,
    );
  }
}

/** Gives its history to each entry that has moved on from the version that was seen. */
export async function loadPastEvents(
  session: Session,
  entries: Entry<unknown>[],
  seen: Versions,
): Promise<void> {
  for (const entry of entries) {
    const { id, version } = entry.record;
    if (version !== seen[id]) entry.pastEvents = await readEntries(session, id);
  }
}

async function readEntries(session: Session, subjectId: string): Promise<HistoryEntry[]> {
  const rows = await session.run(
    session.sql
      .selectFrom('budan_history')
      .select(['at', 'event', 'details'])
      .where('subject_id', '=', subjectId)
      .orderBy('position'),
  );
  return rows.map(({ at, event, details }) => ({ at, event, ...(JSON.parse(details) as object) }));
}
