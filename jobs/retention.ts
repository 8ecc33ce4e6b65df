import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Config } from '../src/config/schema.js';
import { switchedOn } from '../src/input/fields.js';
import { validate } from '../src/input/input-error.js';
import type { Job, JobContext } from '../src/retry/job.js';
import type { Cutoff } from '../src/store/pruning.js';
import type { Store } from '../src/store/store.js';
import { DAY_MS } from '../src/time/duration.js';

/** The next beat goes on, so a stop never waits long. */
const BEAT_WITHIN_MS = 5000;
/** Leaves SQLite's one write lock to intake for a while. */
const PAUSE_BETWEEN_COMMITS_MS = 10;
/** Longer than the charts reach. */
const ACTIVITY_AGE_MS = 8 * DAY_MS;

/** Prunes what the configuration says is old enough. Orders, message ids and unfinished work always stay. */
export class Retention implements Job {
  readonly parameters = z.strictObject({ dryRun: switchedOn });

  constructor(
    private readonly config: () => Config,
    private readonly store: Store,
  ) {}

  async tick(): Promise<void> {
    await this.run({}, { signal: AbortSignal.timeout(BEAT_WITHIN_MS) });
  }

  async run(
    given: unknown,
    { signal }: Pick<JobContext, 'signal'>,
  ): Promise<{ messages: number; historyRows: number; jobRuns: number }> {
    const { dryRun } = validate(this.parameters, given, 'the parameters');
    const { history, messages } = this.config().retention;
    const { pruning } = this.store;
    const now = await this.store.now();

    const prune = async (
      ageMs: number | undefined,
      steps: (cutoff: Cutoff) => AsyncIterable<number>,
    ): Promise<number> => {
      let count = 0;
      if (ageMs === undefined || signal?.aborted) return count;
      for await (const taken of steps({ before: now - ageMs, dryRun })) {
        count += taken;
        if (signal?.aborted) break;
        if (taken > 0 && !dryRun) await sleep(PAUSE_BETWEEN_COMMITS_MS);
      }
      return count;
    };
    if (!dryRun) await prune(ACTIVITY_AGE_MS, ({ before }) => pruning.activity(before));
    return {
      jobRuns: await prune(history, (cutoff) => pruning.jobRuns(cutoff)),
      messages: await prune(messages, (cutoff) => pruning.messages(cutoff)),
      historyRows: await prune(history, (cutoff) => pruning.history(cutoff)),
    };
  }
}
