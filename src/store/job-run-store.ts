import type { Database } from './database.js';

/** Followed by the admin's log id. */
export const XXL_JOB_ACTOR = 'xxl-job ';
export const HEARTBEAT_MS = 1000;
/** A run that has been silent for this long died with its process. */
const ABANDONED_AFTER_MS = 30_000;

export interface RunProgress {
  done: number;
  total: number;
}

export interface RunEnding {
  state: 'finished' | 'failed' | 'interrupted';
  report?: object;
  error?: string;
}

interface RunStart {
  id: string;
  job: string;
  actor: string;
  parametersJson: string;
}

export type JobRun = RunStart &
  RunProgress &
  Omit<RunEnding, 'state'> & {
    state: RunEnding['state'] | 'running' | 'abandoned';
    startedAt: number;
    updatedAt: number;
  };

/** The runs that somebody asked for. A schedule's beats are not among them. */
export class JobRunStore {
  constructor(private readonly database: Database) {}

  start({ id, job, actor, parametersJson: parameters }: RunStart): Promise<void> {
    return this.database.transact((session, { now }) => {
      const row = {
        id,
        job,
        actor,
        parameters,
        started_at: now,
        updated_at: now,
        done: 0,
        total: 0,
        ending: null,
      };
      session.defer(session.dialect.insert('budan_job_runs', [row]));
    });
  }

  update(id: string, progress: RunProgress, ending?: RunEnding): Promise<void> {
    return this.database.transact(async (session, { now }) => {
      const change = { ...progress, updated_at: now, ending: ending ? JSON.stringify(ending) : null };
      await session.run(session.sql.updateTable('budan_job_runs').set(change).where('id', '=', id));
    });
  }

  /** Newest first. */
  list(limit: number, includesXxlJob: boolean): Promise<JobRun[]> {
    return this.database.read(async (session) => {
      const rows = await session.run(
        session.sql
          .selectFrom('budan_job_runs')
          .selectAll()
          .$if(!includesXxlJob, (runs) => runs.where('actor', 'not like', `${XXL_JOB_ACTOR}%`))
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
