import { sql } from 'kysely';
import type { Database } from './database.js';

/** Each has a column, so changing them takes a migration. The last also stands for anything slower. */
export const ACK_BOUNDS_MS = [2, 5, 10, 25, 50, 100, 250, 500, 1000] as const;
export type AckColumn = `acks_${(typeof ACK_BOUNDS_MS)[number]}`;
const ACK_COLUMNS = ACK_BOUNDS_MS.map((bound): AckColumn => `acks_${bound}`);
const COUNT_COLUMNS = ['received', 'succeeded', 'failed', ...ACK_COLUMNS] as const;
export type ActivityCounts = Record<(typeof COUNT_COLUMNS)[number], number>;

/** What happened in one stretch of time. */
export type Slice = ActivityCounts & { at: number };

export function emptySlice(at: number): Slice {
  return { at, ...(Object.fromEntries(COUNT_COLUMNS.map((name) => [name, 0])) as ActivityCounts) };
}

/** Counts for the console's charts. Each process writes rows of its own, so writing one twice does no harm. */
export class ActivityStore {
  constructor(private readonly database: Database) {}

  save(process: string, slices: Slice[]): Promise<void> {
    return this.database.transact((session) => {
      session.defer(
        session.dialect.insert(
          'budan_activity',
          slices.map((slice) => ({ process, ...slice })),
          [...COUNT_COLUMNS],
        ),
      );
    });
  }

  /** Over all processes. Steps in which nothing happened are left out. */
  async sums(since: number, stepMs: number): Promise<Slice[]> {
    const rows = await this.database.read((session) => {
      const steps = session.sql
        .selectFrom('budan_activity')
        .select(({ fn }) => [
          sql<number>`at - at % ${sql.lit(stepMs)}`.as('step'),
          ...COUNT_COLUMNS.map((name) => fn.sum(name).as(name)),
        ])
        .where('at', '>=', since);
      return session.run(steps.groupBy('step'));
    }, 'report');
    // MySQL gives a sum as text.
    return rows.map((row) => ({
      at: row.step,
      ...(Object.fromEntries(COUNT_COLUMNS.map((name) => [name, Number(row[name])])) as ActivityCounts),
    }));
  }
}
