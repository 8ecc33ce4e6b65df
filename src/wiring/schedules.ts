import { Cron } from 'croner';
import type { Config } from '../config/schema.js';
import type { Logger } from '../logging/logger.js';
import { warnSparingly } from '../logging/sparing.js';
import type { Job } from '../retry/job.js';
import { DatabaseUnavailableError } from '../store/database-errors.js';
import { systemClock } from '../time/clock.js';
import { Routine } from '../time/routine.js';
import { JOBS } from './job-table.js';

export interface Stoppable {
  stop(): unknown;
}

/** Starts each job's timer or cron. */
export function startSchedules(jobs: ReadonlyMap<string, Job>, config: Config, log: Logger): Stoppable[] {
  return [...jobs].flatMap(([name, job]): Stoppable[] => {
    const { defaultSchedule = {}, firstRunMs = Infinity } = JOBS.get(name) ?? {};
    const { every, cron } = config.jobs.get(name) ?? defaultSchedule;
    const onError = (error: unknown): void => {
      // An outage fails every beat of every job.
      const fields = { err: error, job: name };
      if (error instanceof DatabaseUnavailableError) warnSparingly(log, fields, 'a scheduled run failed');
      else log.warn(fields, 'a scheduled run failed');
    };
    if (every !== undefined)
      return [
        new Routine(systemClock, every, () => job.tick(), onError).startAfter(Math.min(every, firstRunMs)),
      ];
    if (cron === undefined) return [];
    return [new Cron(cron, { timezone: config.timezone, protect: true, catch: onError }, () => job.tick())];
  });
}
