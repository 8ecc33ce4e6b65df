import type { HistoryEvent } from '../retry/record.js';
import type { Database, Session } from './database.js';
import type { BulkOperation, SharedCommits } from './shared-commits.js';

export type HistoryEntry = HistoryEvent & { at: number };

/** The append-only account of each subject. Most of it is written together with the changes that it explains. */
export class History {
  constructor(
    private readonly database: Database,
    private readonly commits: SharedCommits,
  ) {}

  async of(subjectId: string): Promise<HistoryEntry[]> {
    const rows = await this.database.read((session) =>
      session.run(
        session.sql
          .selectFrom('budan_history')
          .select(['at', 'event', 'details'])
          .where('subject_id', '=', subjectId)
          .orderBy('position'),
      ),
    );
    return rows.map(({ at, event, details }) => ({ at, event, ...(JSON.parse(details) as object) }));
  }

  append(id: string, event: HistoryEvent): Promise<undefined> {
    return this.commits.submit(appendAll, { id, history: [event] });
  }
}

const appendAll: BulkOperation<{ id: string; history: HistoryEvent[] }, undefined> = async (
  session,
  inputs,
  { now },
) => {
  await appendHistory(session, inputs, now);
  return inputs.map(() => undefined);
};

export async function appendHistory(
  session: Session,
  subjects: { id: string; history: HistoryEvent[] }[],
  at: number,
): Promise<void> {
  const rows = subjects.flatMap(({ id, history }) =>
    history.map(({ event, ...details }) => ({ subject_id: id, at, event, details: JSON.stringify(details) })),
  );
  if (rows.length > 0) await session.run(session.sql.insertInto('budan_history').values(rows));
}
