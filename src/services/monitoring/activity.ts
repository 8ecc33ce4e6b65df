import { randomUUID } from 'node:crypto';
import type { ActivityStore } from '../../adapters/store/monitoring/activity-store.js';
import { ACK_BOUNDS_MS, emptySlice, type Slice } from '../../adapters/store/sql/activity-columns.js';
import type { ActivityPoint, ActivityReport } from '../../domain/views/status.js';
import { DAY_MS } from '../../lib/duration.js';

const SLICE_MS = 10_000;
/** Bounds memory and the next write while the database is away. */
const MAX_UNSAVED_SLICES = 360;

/** How far back each range reaches, and in which steps. */
export const RANGES = {
  '10m': { spanMs: 600_000, stepMs: SLICE_MS },
  '1h': { spanMs: 3_600_000, stepMs: 60_000 },
  '24h': { spanMs: DAY_MS, stepMs: 1_800_000 },
  '7d': { spanMs: 7 * DAY_MS, stepMs: 10_800_000 },
};
export type Range = keyof typeof RANGES;

/** Counts in memory, and is saved now and then. A crash costs the charts a few seconds, and nothing else. */
export class Activity {
  private readonly process = randomUUID();
  private slices: Slice[] = [];
  private hasNews = false;

  constructor(private readonly store: ActivityStore) {}

  count(name: 'received' | 'succeeded' | 'failed'): void {
    this.current()[name]++;
  }

  noteAck(durationMs: number): void {
    this.current()[`acks_${ACK_BOUNDS_MS.find((bound) => durationMs <= bound) ?? 1000}`]++;
  }

  async save(): Promise<void> {
    if (!this.hasNews) return;
    this.hasNews = false;
    const slices = [...this.slices];
    await this.store.save(this.process, slices).catch((error: unknown) => {
      this.hasNews = true;
      throw error;
    });
    // The last may still be counting.
    this.slices = this.slices.filter((slice) => !slices.slice(0, -1).includes(slice));
  }

  private current(): Slice {
    const at = Date.now() - (Date.now() % SLICE_MS);
    this.hasNews = true;
    const latest = this.slices.at(-1);
    if (latest && latest.at >= at) return latest;
    const slice = emptySlice(at);
    this.slices = [...this.slices.slice(-MAX_UNSAVED_SLICES), slice];
    return slice;
  }
}

export async function readActivity(store: ActivityStore, range: Range, now: number): Promise<ActivityReport> {
  const { spanMs, stepMs } = RANGES[range];
  const since = now - (now % stepMs) + stepMs - spanMs;
  const sums = await store.sums(since, stepMs);
  const total = emptySlice(since);
  for (const { at, ...counts } of sums) {
    if (at <= now)
      for (const name of Object.keys(counts) as (keyof typeof counts)[]) total[name] += counts[name];
  }
  const times = Array.from({ length: spanMs / stepMs }, (_, step) => since + step * stepMs);
  return {
    stepMs,
    points: times.map((at) => pointOf(sums.find((sum) => sum.at === at) ?? emptySlice(at))),
    total: pointOf(total),
  };
}

function pointOf(slice: Slice): ActivityPoint {
  const { at, received, succeeded, failed } = slice;
  return {
    at,
    received,
    succeeded,
    failed,
    ackP50Ms: percentileMs(slice, 0.5),
    ackP99Ms: percentileMs(slice, 0.99),
  };
}

function percentileMs(slice: Slice, share: number): number | null {
  let rank = share * ACK_BOUNDS_MS.reduce((sum, bound) => sum + slice[`acks_${bound}`], 0);
  let lowerMs = 0;
  for (const bound of ACK_BOUNDS_MS) {
    const count = slice[`acks_${bound}`];
    if (count > 0 && rank <= count)
      return Math.round(10 * (lowerMs + ((bound - lowerMs) * rank) / count)) / 10;
    [rank, lowerMs] = [rank - count, bound];
  }
  return null;
}
