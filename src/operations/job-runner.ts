import { stringify } from 'lossless-json';
import { messageOf, NotFoundError, validate } from '../input/input-error.js';
import type { Logger } from '../logging/logger.js';
import { newId, secureRandom } from '../retry/ids.js';
import type { Job, JobContext } from '../retry/job.js';
import { HEARTBEAT_MS, type JobRunStore, type RunProgress } from '../store/job-run-store.js';
import { systemClock } from '../time/clock.js';
import { Routine } from '../time/routine.js';

/** Runs jobs for commands, the admin API and XXL-JOB, and keeps an account of each run. */
export class JobRunner {
  constructor(
    readonly jobs: ReadonlyMap<string, Job>,
    private readonly runs: JobRunStore,
    private readonly log: Logger,
  ) {}

  /** Throws unless there is such a job, and it takes these parameters. */
  check(name: string, parameters: unknown): Job {
    const job = this.jobs.get(name);
    if (!job)
      throw new NotFoundError(
        `${name.slice(0, 100)} is not a job; the jobs are ${[...this.jobs.keys()].join(', ')}`,
      );
    validate(job.parameters, parameters, 'the parameters');
    return job;
  }

  async run(name: string, parameters: unknown, context: JobContext): Promise<object> {
    const job = this.check(name, parameters);
    const { actor, signal } = context;
    const id = newId(Date.now(), secureRandom);
    await this.runs.start({ id, job: name, actor, parametersJson: stringify(parameters) ?? '{}' });

    let progress: RunProgress = { done: 0, total: 0 };
    // The work matters more than the account of it.
    const onError = (error: unknown): void =>
      this.log.warn({ err: error, job: name }, 'could not record a job run');
    const heartbeat = new Routine(
      systemClock,
      HEARTBEAT_MS,
      () => this.runs.update(id, progress),
      onError,
    ).startAfter(HEARTBEAT_MS);
    const end: JobRunStore['update'] = (...args) =>
      heartbeat
        .stop()
        .then(() => this.runs.update(...args))
        .catch(onError);
    try {
      const report = await job.run(parameters, {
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
      await end(id, progress, { state: 'failed', error: messageOf(error) });
      throw error;
    }
  }
}

export function hasFailures(report: object): boolean {
  return 'failed' in report && report.failed !== 0;
}
