import type { JobRun } from '../../../domain/views/status.js';
import type { Database } from '../sql/database.js';

/** Followed by the admin's log id. */
export const XXL_JOB_ACTOR = 'xxl-job ';
export const RUN_HEARTBEAT_MS = 1000;
/** A run that has been silent for this long died with its process. */
const ABANDONED_AFTER_MS = 30_000;

export type RunProgress = Pick<JobRun, 'done' | 'total'>;
type RunEnding = Pick<JobRun, 'state' | 'report' | 'error' | 'errorCode'>;
type RunStart = Pick<JobRun, 'id' | 'job' | 'actor' | 'parametersJson'>;

/** The runs that somebody asked for, and scheduled fetches of statements. A schedule's other beats are not among them. */
export class JobRunStore {
  constructor(private readonly database: Database) {}

  start({ id, job, actor, parametersJson: parameters }: RunStart): Promise<void> {
    const row = { id, job, actor, parameters, done: 0, total: 0, ending: null };
    return this.database.write(({ dialect }, now) =>
      dialect.insert('budan_job_runs', [{ ...row, started_at: now, updated_at: now }]),
    );
  }

  update(id: string, progress: RunProgress, ending?: RunEnding): Promise<void> {
    const change = { ...progress, ending: ending ? JSON.stringify(ending) : null };
    return this.database.write(({ sql }, now) =>
      sql
        .updateTable('budan_job_runs')
        .set({ ...change, updated_at: now })
        .where('id', '=', id),
    );
  }

  /** Newest first. `before` is the id of the last run of the page before. */
  list(limit: number, includesXxlJob: boolean, before?: string): Promise<JobRun[]> {
    return this.database.read(async (session) => {
      const rows = await session.run(
        session.sql
          .selectFrom('budan_job_runs')
          .selectAll()
          .$if(!includesXxlJob, (runs) => runs.where('actor', 'not like', `${XXL_JOB_ACTOR}%`))
          .$if(before !== undefined, (runs) => runs.where('id', '<', before ?? ''))
          .orderBy('id', 'desc')
          .limit(limit),
      );
      const now = await session.now();
      return rows.map(({ parameters, started_at, updated_at, ending, ...run }) => ({
        ...run,
        parametersJson: parameters,
        startedAt: started_at,
        updatedAt: updated_at,
        ...(ending === null
          ? { state: now - updated_at > ABANDONED_AFTER_MS ? ('abandoned' as const) : ('running' as const) }
          : (JSON.parse(ending) as RunEnding)),
      }));
    }, 'report');
  }
}
