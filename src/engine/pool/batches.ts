// What passes between the pool and its threads. Batches travel as JSON, which is quicker to copy than objects.
import { parentPort } from 'node:worker_threads';
import type { Attempt } from '../records/lifecycle.js';

export interface WorkerData<Setup> {
  setup: Setup;
  startFlags: SharedArrayBuffer;
}

/** These travel beside a task, so that a strategy which logs or stores its task gives nothing away. */
export interface TaskSecrets {
  accessToken?: string;
  /** What the worker must hide, besides the secrets of the configuration. */
  secrets?: string[];
}

export interface BatchedTask<Task = unknown> extends Attempt, TaskSecrets {
  handler: string;
  task: Task;
  taskNumber: number;
}

export interface Report {
  /** A list of task numbers with their outcomes. */
  outcomes?: string;
  logLine?: string;
}

export function report(message: Report): void {
  parentPort?.postMessage(message);
}

/** For a worker: makes the Piscina task that carries out a batch. It ends once every outcome has been reported. */
export function batchRunner(
  handle: (batched: BatchedTask) => Promise<unknown>,
): (batch: string) => Promise<void> {
  let finished: [taskNumber: number, outcome: unknown][] = [];
  let reporting: Promise<void> | undefined;
  const reportFinished = async (): Promise<void> => {
    await new Promise(setImmediate);
    report({ outcomes: JSON.stringify(finished) });
    finished = [];
    reporting = undefined;
  };

  return async (batch) => {
    await Promise.all(
      (JSON.parse(batch) as BatchedTask[]).map(async (batched) => {
        const outcome = await handle(batched);
        finished.push([batched.taskNumber, outcome]);
        await (reporting ??= reportFinished());
      }),
    );
  };
}
