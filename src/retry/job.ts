import type { z } from 'zod';

export interface JobContext {
  /** Who asked, for the history. */
  actor: string;
  /** Asks the job to start nothing more, and to report what it has done. */
  signal?: AbortSignal;
  onProgress?: (done: number, total: number) => void;
}

export interface Job {
  readonly parameters: z.ZodObject;
  /** Runs to its end. Rejects with an `InputError`, having done nothing, if the parameters are wrong. */
  run(parameters: unknown, context: JobContext): Promise<object>;
  /** One beat of the job's schedule. */
  tick(): Promise<void>;
}
