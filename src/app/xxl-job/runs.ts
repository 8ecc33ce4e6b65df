import { XXL_JOB_ACTOR } from '../../adapters/store/monitoring/job-run-store.js';
import { messageOf } from '../../lib/errors.js';
import { InputError } from '../../lib/reasons/errors.js';
import { hasFailures, type JobRunner } from '../../services/operations/job-runner.js';
import type { RunReference, RunResult } from './admin-client.js';

const MAX_QUEUED_PER_JOB = 100;
const MAX_LOGS_KEPT = 1000;
const PROGRESS_LINE_EVERY_MS = 5000;
const TIMED_OUT = 'it timed out';

export interface Trigger extends RunReference {
  handler: string;
  parameters: unknown;
  blockStrategy: 'SERIAL_EXECUTION' | 'DISCARD_LATER' | 'COVER_EARLY';
  /** 0 for none. */
  timeoutMs: number;
}

interface Run {
  trigger: Trigger;
  abort: AbortController;
  ended: Promise<void>;
}

export interface RunLog {
  lines: string[];
  isEnd: boolean;
}

/** The runs that the admin has asked for. Those of one of its jobs take turns. */
export class Runs {
  /** By the admin's job id, the running one first. */
  private readonly queues = new Map<string, Run[]>();
  private readonly logs = new Map<string, RunLog>();

  constructor(
    private readonly jobs: JobRunner,
    private readonly stamp: () => string,
    private readonly onResult: (run: RunReference, result: RunResult) => void,
  ) {}

  /** Throws an `InputError` if it is not taken. */
  add(trigger: Trigger): void {
    const { jobId, logId, blockStrategy } = trigger;
    const queue = this.queues.get(jobId) ?? [];
    this.jobs.check(trigger.handler, trigger.parameters);
    if (this.logs.has(logId) || queue.some((run) => run.trigger.logId === logId))
      throw new InputError(`log id ${logId} has been triggered already`);
    if (blockStrategy === 'DISCARD_LATER' && queue.length > 0)
      throw new InputError('the job is still running, and its block strategy discards later runs');
    if (queue.length >= MAX_QUEUED_PER_JOB)
      throw new InputError(`${MAX_QUEUED_PER_JOB} runs of the job are queued already`);
    if (blockStrategy === 'COVER_EARLY') this.kill(jobId, 'a later run replaced it');

    const log = this.openLog(logId);
    const abort = new AbortController();
    const ended = Promise.resolve(queue.at(-1)?.ended).then(async () => {
      const result = await this.execute(trigger, abort, (line) => log.lines.push(`${this.stamp()} ${line}`));
      log.isEnd = true;
      queue.shift();
      if (queue.length === 0) this.queues.delete(jobId);
      this.onResult(trigger, result);
    });
    queue.push({ trigger, abort, ended });
    this.queues.set(jobId, queue);
  }

  isBusy(jobId: string): boolean {
    return this.queues.has(jobId);
  }

  /** A job that is stopped starts nothing more, and still records its calls in flight. */
  kill(jobId: string, why: string): void {
    for (const { abort } of this.queues.get(jobId) ?? []) abort.abort(why);
  }

  async killAll(why: string): Promise<void> {
    for (const jobId of this.queues.keys()) this.kill(jobId, why);
    await Promise.all([...this.queues.values()].flat().map(({ ended }) => ended));
  }

  logOf(logId: string): RunLog | undefined {
    return this.logs.get(logId);
  }

  private openLog(logId: string): RunLog {
    const log = { lines: [], isEnd: false };
    const [oldest = ''] = this.logs.set(logId, log).keys();
    if (this.logs.size > MAX_LOGS_KEPT) this.logs.delete(oldest);
    return log;
  }

  private async execute(
    { handler, parameters, logId, timeoutMs }: Trigger,
    abort: AbortController,
    write: (line: string) => void,
  ): Promise<RunResult> {
    const { signal } = abort;
    const timer = timeoutMs > 0 ? setTimeout(() => abort.abort(TIMED_OUT), timeoutMs) : undefined;
    let nextLineAt = performance.now() + PROGRESS_LINE_EVERY_MS;
    const onProgress = (done: number, total: number): void => {
      if (performance.now() < nextLineAt) return;
      nextLineAt = performance.now() + PROGRESS_LINE_EVERY_MS;
      write(`${done} of ${total}`);
    };

    let result = { isGood: false, message: 'before it began' };
    if (!signal.aborted) {
      write(`${handler} began`);
      result = await this.jobs
        .run(handler, parameters, { actor: XXL_JOB_ACTOR + logId, signal, onProgress })
        .then(
          (report) => ({ isGood: !hasFailures(report), message: JSON.stringify(report) }),
          (error: unknown) => ({ isGood: false, message: messageOf(error) }),
        );
    }
    clearTimeout(timer);
    const message = signal.aborted
      ? `stopped, since ${String(signal.reason)}: ${result.message}`
      : result.message;
    write(message);
    return {
      code: signal.reason === TIMED_OUT ? 502 : result.isGood && !signal.aborted ? 200 : 500,
      message,
    };
  }
}
