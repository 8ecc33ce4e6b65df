import { Cron } from 'croner';
import { cronOptions } from '../../adapters/settings/cron.js';
import type { Config, Schedule } from '../../adapters/settings/schema.js';
import type { Job } from '../../engine/job.js';
import { DatabaseUnavailableError } from '../../engine/records/database-errors.js';
import type { Logger } from '../../lib/logging/logger.js';
import { warnThrottled } from '../../lib/logging/throttle.js';
import { systemClock } from '../../lib/time/clock.js';
import { RepeatingTask } from '../../lib/time/repeating-task.js';
import { JOBS } from '../config/job-table.js';

/** Whoever sets a slower beat wants the work done only then. */
const PUNCTUAL_UP_TO_MS = 1000;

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
    const watching = (): Stoppable[] => (job.watch ? [job.watch(onError)] : []);
    if (every !== undefined) {
      const beats = new RepeatingTask(systemClock, every, () => job.tick(), onError);
      const between = every <= PUNCTUAL_UP_TO_MS ? job.bePunctual?.(every) : undefined;
      return [beats.startAfter(Math.min(every, firstRunMs)), ...(between ? [between] : []), ...watching()];
    }
    if (cron === undefined) return [];
    const options = { ...cronOptions(cron), timezone: config.timezone, protect: true, catch: onError };
    return [new Cron(cron, options, () => job.tick()), ...watching()];
  });
}
