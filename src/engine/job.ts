import { z } from 'zod';
import { switchedOn, wholeNumber } from '../lib/input/fields.js';

export interface JobContext {
  /** Who asked, for the history. */
  actor: string;
  /** Asks the job to start nothing more, and to report what it has done. */
  signal?: AbortSignal;
  onProgress?: (done: number, total: number) => void;
}

export interface Job<Schema extends z.ZodObject = z.ZodObject> {
  readonly parameters: Schema;
  /** Runs to its end. Rejects with an `InputError`, having done nothing, if the parameters make no sense. */
  run(parameters: z.output<Schema>, context: JobContext): Promise<object>;
  /** One beat of the job's schedule. */
  tick(): Promise<void>;
  /** While the job has a schedule: does its work also when an event calls for it. */
  watch?(onError: (error: unknown) => void): { stop(): unknown };
  /** For a job that beats often: does its work on time between the beats as well, until it is stopped. */
  bePunctual?(beatMs: number): { stop(): void };
}

/** What every retry job takes besides its filters. */
export const runParameters = z.strictObject({
  retryTimesLimit: wholeNumber(0, 1_000_000_000).optional(),
  pageSize: wholeNumber(1, 1000).default(100),
  limit: wholeNumber(0, 1_000_000_000).optional(),
  ignoreDueTime: switchedOn,
  includeParked: switchedOn,
  dryRun: switchedOn,
});

export type RunParameters = z.output<typeof runParameters>;

export function describeUnknownJob(name: string, jobs: ReadonlyMap<string, unknown>): string {
  return `${name.slice(0, 100)} is not a job; the jobs are ${[...jobs.keys()].join(', ')}`;
}
