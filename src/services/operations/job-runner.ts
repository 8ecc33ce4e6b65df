import { stringify } from 'lossless-json';
import {
  RUN_HEARTBEAT_MS,
  type JobRunStore,
  type RunProgress,
} from '../../adapters/store/monitoring/job-run-store.js';
import { describeUnknownJob, type Job, type JobContext } from '../../engine/job.js';
import { messageOf } from '../../lib/errors.js';
import { newId, secureRandom } from '../../lib/ids.js';
import { validate } from '../../lib/input/validate.js';
import type { Logger } from '../../lib/logging/logger.js';
import { NotFoundError, reasonOf } from '../../lib/reasons/errors.js';
import { systemClock } from '../../lib/time/clock.js';
import { RepeatingTask } from '../../lib/time/repeating-task.js';

/** Runs jobs for commands, the admin API and XXL-JOB, and keeps an account of each run. */
export class JobRunner {
  constructor(
    readonly jobs: ReadonlyMap<string, Job>,
    private readonly runs: JobRunStore,
    private readonly log: Logger,
  ) {}

  /** Throws unless there is such a job, and it takes these parameters. */
  check(name: string, given: unknown): { job: Job; parameters: Record<string, unknown> } {
    const job = this.jobs.get(name);
    if (!job) throw new NotFoundError(describeUnknownJob(name, this.jobs));
    return { job, parameters: validate(job.parameters, given, 'the parameters') };
  }

  async run(name: string, given: unknown, context: JobContext): Promise<object> {
    const { job, parameters } = this.check(name, given);
    return recordRun(this.runs, this.log, { job: name, given, context }, (watched) =>
      job.run(parameters, watched),
    );
  }
}

/** Keeps an account of `work`: who asked for what, its progress, and how it ended. */
export async function recordRun(
  runs: JobRunStore,
  log: Logger,
  { job, given, context }: { job: string; given: unknown; context: JobContext },
  work: (context: JobContext) => Promise<object>,
): Promise<object> {
  const { actor, signal } = context;
  const id = newId(Date.now(), secureRandom);
  await runs.start({ id, job, actor, parametersJson: stringify(given) ?? '{}' });

  let progress: RunProgress = { done: 0, total: 0 };
  // The work matters more than the account of it.
  const onError = (error: unknown): void => log.warn({ err: error, job }, 'could not record a job run');
  const heartbeat = new RepeatingTask(
    systemClock,
    RUN_HEARTBEAT_MS,
    () => runs.update(id, progress),
    onError,
  ).startAfter(RUN_HEARTBEAT_MS);
  const end: JobRunStore['update'] = (...args) =>
    heartbeat
      .stop()
      .then(() => runs.update(...args))
      .catch(onError);
  try {
    const report = await work({
      actor,
      signal,
      onProgress: (done, total) => {
        progress = { done, total };
        context.onProgress?.(done, total);
      },
    });
    await end(id, progress, {
      state: signal?.aborted ? 'interrupted' : hasFailures(report) ? 'failed' : 'finished',
      report,
    });
    return report;
  } catch (error) {
    await end(id, progress, { state: 'failed', error: messageOf(error), errorCode: reasonOf(error) });
    throw error;
  }
}

export function hasFailures(report: object): boolean {
  return 'failed' in report && report.failed !== 0;
}
