import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Cutoff } from '../src/adapters/store/maintenance/pruning.js';
import type { Job, JobContext } from '../src/engine/job.js';
import { DAY_MS } from '../src/lib/duration.js';
import { switchedOn } from '../src/lib/input/fields.js';
import { spanOfDays } from '../src/lib/time/zoned-time.js';
import type { Services } from '../src/services/services.js';

/** The next beat goes on, so a stop never waits long. */
const BEAT_WITHIN_MS = 5000;
/** Leaves SQLite's one write lock to intake for a while. */
const PAUSE_BETWEEN_COMMITS_MS = 10;
/** Longer than the charts reach. */
const ACTIVITY_AGE_MS = 8 * DAY_MS;

const parameters = z.strictObject({ dryRun: switchedOn });

/** Prunes what the configuration says is old enough. Orders, message ids and unfinished work always stay. */
export default class Retention implements Job<typeof parameters> {
  readonly parameters = parameters;

  constructor(private readonly services: Services) {}

  async tick(): Promise<void> {
    await this.run({ dryRun: false }, { signal: AbortSignal.timeout(BEAT_WITHIN_MS) });
  }

  async run(
    { dryRun }: z.output<typeof parameters>,
    { signal }: Pick<JobContext, 'signal'>,
  ): Promise<{ messages: number; historyRows: number; jobRuns: number; statementLines: number }> {
    const { retention, timezone } = this.services.config;
    const { history, messages, statements } = retention;
    const { pruning, linePruning } = this.services.store;
    const now = await this.services.store.now();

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
      statementLines: await prune(statements, (cutoff) =>
        linePruning.prune(cutoff, ({ firstDay, lastDay }) => spanOfDays(firstDay, lastDay, timezone)),
      ),
    };
  }
}
