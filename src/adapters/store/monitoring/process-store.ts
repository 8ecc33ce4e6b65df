import type { Database } from '../sql/database.js';

export const PRESENCE_EVERY_MS = 5000;
const GONE_AFTER_MS = 3 * PRESENCE_EVERY_MS;

/** Which processes work on this database, so that it is not copied from under them. Nothing else depends on it. */
export class ProcessStore {
  constructor(private readonly database: Database) {}

  announce(name: string): Promise<void> {
    return this.database.write(({ dialect }, now) =>
      dialect.insert('budan_processes', [{ name, seen_at: now }], ['seen_at']),
    );
  }

  withdraw(name: string): Promise<void> {
    return this.database.write(({ sql }, now) =>
      sql
        .deleteFrom('budan_processes')
        .where((where) => where('name', '=', name).or('seen_at', '<', now - GONE_AFTER_MS)),
    );
  }

  present(): Promise<string[]> {
    return this.database.read(async (session) => {
      const seen = session.sql
        .selectFrom('budan_processes')
        .select('name')
        .where('seen_at', '>=', (await session.now()) - GONE_AFTER_MS);
      return (await session.run(seen)).map(({ name }) => name);
    });
  }
}
