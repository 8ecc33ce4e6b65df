import { Cron } from 'croner';
import type { Config, Schedule } from '../../adapters/settings/schema.js';
import type { Job } from '../../engine/job.js';
import { DatabaseUnavailableError } from '../../engine/records/database-errors.js';
import type { Logger } from '../../lib/logging/logger.js';
import { warnThrottled } from '../../lib/logging/throttle.js';
import { systemClock } from '../../lib/time/clock.js';
import { RepeatingTask } from '../../lib/time/repeating-task.js';
import { JOBS } from '../config/job-table.js';

export interface Stoppable {
  stop(): unknown;
}

/** Starts each job's timer or cron. */
export function startSchedules(jobs: ReadonlyMap<string, Job>, config: Config, log: Logger): Stoppable[] {
  return [...jobs].flatMap(([name, job]): Stoppable[] => {
    const { firstRunMs = Infinity, ...byDefault } = JOBS.get(name) ?? {};
    const { every, cron }: Schedule = config.jobs.get(name) ?? byDefault;
    const onError = (error: unknown): void => {
      // An outage fails every beat of every job.
      const fields = { err: error, job: name };
      if (error instanceof DatabaseUnavailableError) warnThrottled(log, fields, 'a scheduled run failed');
      else log.warn(fields, 'a scheduled run failed');
    };
    if (every !== undefined)
      return [
        new RepeatingTask(systemClock, every, () => job.tick(), onError).startAfter(
          Math.min(every, firstRunMs),
        ),
      ];
    if (cron === undefined) return [];
    return [new Cron(cron, { timezone: config.timezone, protect: true, catch: onError }, () => job.tick())];
  });
}
