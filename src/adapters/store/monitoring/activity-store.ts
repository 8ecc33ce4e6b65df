import { sql } from 'kysely';
import { COUNT_COLUMNS, type ActivityCounts, type Slice } from '../sql/activity-columns.js';
import type { Database } from '../sql/database.js';

/** Counts for the console's charts. Each process writes rows of its own, so writing one twice does no harm. */
export class ActivityStore {
  constructor(private readonly database: Database) {}

  save(process: string, slices: Slice[]): Promise<void> {
    const rows = slices.map((slice) => ({ process, ...slice }));
    return this.database.write(({ dialect }) => dialect.insert('budan_activity', rows, [...COUNT_COLUMNS]));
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
