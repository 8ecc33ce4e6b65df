import { partyOf, type Party, type Statement } from '../../../domain/statements/statement.js';
import type { Attribution } from '../../../engine/records/attribution.js';
import { DAY_MS } from '../../../lib/duration.js';
import { idFloor } from '../../../lib/ids.js';
import { given } from '../sql/conditions.js';
import type { Database } from '../sql/database.js';
import { finished } from './overlapping.js';
import type { StatementLines } from './statement-lines.js';
import { lockCurrent, readStatements, toStatement, toStatementRow } from './statement-rows.js';

export interface StatementFilter {
  supplier?: string;
  platform?: string;
  /** Days, of which it must cover one. */
  since?: string;
  until?: string;
  includeWithdrawn?: boolean;
}

/** A statement is `staged` while it is read, then `current` until it is `replaced` or `withdrawn`. */
export class StatementStore {
  constructor(
    private readonly database: Database,
    private readonly lines: StatementLines,
  ) {}

  /** In order of day. */
  current(party: Party): Promise<Statement[]> {
    return this.database.read((session) => readStatements(session, party, 'current'), 'report');
  }

  /** Those that no longer count, and whose lines have yet to be taken out. */
  replaced(party: Party): Promise<Statement[]> {
    return this.database.read((session) => readStatements(session, party, 'replaced'), 'report');
  }

  /** The latest days first. */
  async list({ supplier, platform, since, until, includeWithdrawn }: StatementFilter): Promise<Statement[]> {
    const rows = await this.database.select(
      (sql) =>
        sql
          .selectFrom('budan_statements')
          .selectAll()
          .where((where) =>
            where.and([
              includeWithdrawn
                ? where('state', '=', 'current').or('withdrawal', 'is not', null)
                : where('state', '=', 'current'),
              ...given(supplier, (name) => where('supplier', '=', name)),
              ...given(platform, (name) => where('platform', '=', name)),
              ...given(since, (day) => where('last_day', '>=', day)),
              ...given(until, (day) => where('first_day', '<=', day)),
            ]),
          )
          .orderBy('first_day', 'desc')
          .orderBy('id', 'desc'),
      'report',
    );
    return rows.map(toStatement);
  }

  /** All that have or had a statement. */
  async parties(): Promise<Party[]> {
    const rows = await this.database.select(
      (sql) => sql.selectFrom('budan_statements').select(['supplier', 'platform']).distinct(),
      'report',
    );
    return rows.map(partyOf);
  }

  begin(statement: Statement): Promise<void> {
    return this.database.write(({ dialect }) =>
      dialect.insert('budan_statements', [toStatementRow(statement, 'staged')]),
    );
  }

  /** In one commit, it begins to count and those that it replaces cease to. */
  adopt(statement: Statement, replaces: (current: Statement[]) => Statement[]): Promise<void> {
    return this.database.transact(async (session) => {
      const statements = session.sql.updateTable('budan_statements');
      for (const old of replaces(await lockCurrent(session, statement.party)))
        await session.run(statements.set({ state: 'replaced' }).where('id', '=', old.id));
      await session.run(statements.set(toStatementRow(statement, 'current')).where('id', '=', statement.id));
    });
  }

  /** Undefined if no statement in force has this id. */
  withdraw(id: string, attribution: Attribution): Promise<Statement | undefined> {
    return this.database.transact(async (session, { now }) => {
      const [row] = await session.run(
        session.sql.selectFrom('budan_statements').selectAll().where('id', '=', id),
      );
      const current = row && (await lockCurrent(session, partyOf(row))).find((other) => other.id === id);
      if (!current) return undefined;
      const withdrawn = { ...current, heldCount: 0, withdrawal: { ...attribution, at: now } };
      await session.run(
        session.sql
          .updateTable('budan_statements')
          .set(toStatementRow(withdrawn, 'replaced'))
          .where('id', '=', id),
      );
      return withdrawn;
    });
  }

  noteReviewed(id: string, heldCount: number): Promise<void> {
    return this.database.write(({ sql }) =>
      sql.updateTable('budan_statements').set({ held_count: heldCount, is_reviewed: 1 }).where('id', '=', id),
    );
  }

  /** Deletes this one unless it was adopted, and what a crash left half read. */
  async discardStaged(ownId: string): Promise<void> {
    const staged = await this.database.select((sql) =>
      sql
        .selectFrom('budan_statements')
        .select('id')
        .where('state', '=', 'staged')
        .where((where) => where('id', '=', ownId).or('id', '<', idFloor(Date.now() - DAY_MS))),
    );
    for (const { id } of staged) await this.discard({ id, withdrawal: null });
  }

  /** Of a withdrawn one, who did that and why is kept. */
  async discard({ id, withdrawal }: Pick<Statement, 'id' | 'withdrawal'>): Promise<void> {
    await finished(this.lines.deleting(id));
    await this.database.write(({ sql }) =>
      withdrawal
        ? sql.updateTable('budan_statements').set({ state: 'withdrawn' }).where('id', '=', id)
        : sql.deleteFrom('budan_statements').where('id', '=', id),
    );
  }
}
