import { SingleBar } from 'cli-progress';
import type { JobContext } from '../../engine/job.js';
import { currentActor, stopSignal } from './context.js';

export const hasProgressBar = process.stderr.isTTY;

/** Runs long work with a progress bar, on a terminal, and with a signal for Ctrl-C. */
export async function withProgress<Result>(
  format: '{value}/{total}' | '{percentage}%',
  work: (context: JobContext & { signal: AbortSignal }) => Promise<Result>,
): Promise<Result> {
  const bar = hasProgressBar ? new SingleBar({ format: `{bar} ${format}`, gracefulExit: false }) : undefined;
  const onProgress = (done: number, total: number): void => {
    if (!bar || total === 0) return;
    if (!bar.isActive) bar.start(total, done);
    bar.setTotal(Math.max(total, done));
    bar.update(done);
  };
  try {
    return await work({ actor: currentActor(), signal: stopSignal(), onProgress });
  } finally {
    bar?.stop();
  }
}
