// What passes between the pool and its threads. Batches travel as JSON, which is quicker to copy than objects.
import { parentPort } from 'node:worker_threads';
import type { Attempt } from '../retry/runner.js';

export interface WorkerData<Setup> {
  setup: Setup;
  tickets: SharedArrayBuffer;
}

export interface Assignment<Task = unknown> extends Attempt {
  handler: string;
  task: Task;
  ticket: number;
}

export interface Report {
  /** A list of tickets with their outcomes. */
  outcomes?: string;
  logLine?: string;
}

export function report(message: Report): void {
  parentPort?.postMessage(message);
}

/** For a worker: makes the Piscina task that carries out a batch. It ends once every outcome has been reported. */
export function batchRunner(
  handle: (assignment: Assignment) => Promise<unknown>,
): (batch: string) => Promise<void> {
  let finished: [ticket: number, outcome: unknown][] = [];
  let reporting: Promise<void> | undefined;
  const reportFinished = async (): Promise<void> => {
    await new Promise(setImmediate);
    report({ outcomes: JSON.stringify(finished) });
    finished = [];
    reporting = undefined;
  };

  return async (batch) => {
    await Promise.all(
      (JSON.parse(batch) as Assignment[]).map(async (assignment) => {
        const outcome = await handle(assignment);
        finished.push([assignment.ticket, outcome]);
        await (reporting ??= reportFinished());
      }),
    );
  };
}
