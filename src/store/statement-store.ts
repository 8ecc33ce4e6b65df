import { sql } from 'kysely';
import { idFloor } from '../retry/ids.js';
import type { StatementLine } from '../statements/comparison.js';
import { DAY_MS } from '../time/duration.js';
import type { Database } from './database.js';
import type { Session } from './session.js';

const PAGE_SIZE = 2000;

export interface Statement {
  id: string;
  supplier: string;
  /** YYYY-MM-DD, in the configured zone. */
  firstDay: string;
  lastDay: string;
  lineCount: number;
  /** Of its requests and what it says of each. */
  digest: string;
  /** Requests of those days that no statement lists yet, and that are still given time. */
  heldCount: number;
}

/** Suppliers' statements, line by line. One is `staged` while it is read, then `current` until it is `replaced`. */
export class StatementStore {
  constructor(private readonly database: Database) {}

  /** In order of day. */
  current(supplier: string): Promise<Statement[]> {
    return this.database.read((session) => readCurrent(session, supplier), 'report');
  }

  suppliersWithHolds(): Promise<string[]> {
    return this.database.read(async (session) => {
      const holding = session.sql
        .selectFrom('budan_statements')
        .where('state', '=', 'current')
        .where('held_count', '>', 0);
      return (await session.run(holding.select('supplier').distinct())).map(({ supplier }) => supplier);
    });
  }

  begin({ id, supplier, firstDay, lastDay }: Statement): Promise<void> {
    return this.database.transact((session) => {
      const row = {
        id,
        supplier,
        first_day: firstDay,
        last_day: lastDay,
        state: 'staged' as const,
        line_count: 0,
        digest: '',
        held_count: 0,
      };
      session.defer(session.dialect.insert('budan_statements', [row]));
    });
  }

  async addLines(statementId: string, lines: StatementLine[]): Promise<void> {
    if (lines.length === 0) return;
    const rows = lines.map(({ requestId, number, meaning, amountFen }) => ({
      request_id: requestId,
      statement_id: statementId,
      line: number,
      meaning,
      amount_fen: amountFen,
    }));
    await this.database.transact((session) =>
      session.defer(session.dialect.insert('budan_statement_lines', rows)),
    );
  }

  /** In one commit, it begins to count and those that it replaces cease to. */
  adopt(
    { id, supplier, lineCount, digest }: Statement,
    replaces: (current: Statement[]) => Statement[],
  ): Promise<void> {
    return this.database.transact(async (session) => {
      const statements = session.sql.updateTable('budan_statements');
      // Two that are adopted at once each find the other's row, and so take turns.
      await session.run(
        session.sql
          .selectFrom('budan_statements')
          .select('id')
          .where('supplier', '=', supplier)
          .orderBy('id')
          .modifyEnd(session.dialect.lockClause('wait')),
      );
      for (const old of replaces(await readCurrent(session, supplier)))
        await session.run(statements.set({ state: 'replaced' }).where('id', '=', old.id));
      await session.run(
        statements.set({ state: 'current', line_count: lineCount, digest }).where('id', '=', id),
      );
    });
  }

  async noteHeld(id: string, count: number): Promise<void> {
    await this.database.transact((session) =>
      session.run(
        session.sql.updateTable('budan_statements').set({ held_count: count }).where('id', '=', id),
      ),
    );
  }

  /** Deletes this one unless it was adopted, those that were replaced, and what a crash left half read. */
  async discardUnused(ownId: string): Promise<void> {
    const unused = await this.database.read((session) => {
      const notCurrent = session.sql
        .selectFrom('budan_statements')
        .select('id')
        .where('state', '<>', 'current');
      return session.run(
        notCurrent.where((where) =>
          where('id', '=', ownId)
            .or('state', '=', 'replaced')
            .or('id', '<', idFloor(Date.now() - DAY_MS)),
        ),
      );
    });
    for (const { id } of unused) {
      for await (const requestIds of this.requestIds(id)) {
        await this.database.transact((session) => {
          const lines = session.sql.deleteFrom('budan_statement_lines').where('statement_id', '=', id);
          return session.run(lines.where('request_id', '<=', requestIds.at(-1) ?? ''));
        });
      }
      await this.database.transact((session) =>
        session.run(session.sql.deleteFrom('budan_statements').where('id', '=', id)),
      );
    }
  }

  /** Each once, however many lines it has. */
  async *requestIds(statementId: string): AsyncIterable<string[]> {
    for (let after = ''; ;) {
      const rows = await this.database.read((session) => {
        const rest = session.sql
          .selectFrom('budan_statement_lines')
          .select('request_id')
          .where('statement_id', '=', statementId);
        return session.run(rest.where('request_id', '>', after).orderBy('request_id').limit(PAGE_SIZE));
      }, 'report');
      const last = rows.at(-1);
      if (!last) return;
      after = last.request_id;
      yield [...new Set(rows.map((row) => row.request_id))];
    }
  }

  linesOf(requestIds: string[], statementIds: ReadonlySet<string>): Promise<Map<string, StatementLine[]>> {
    return this.database.read(async (session) => {
      const query = sql<StatementLine & { statementId: string }>`
        select request_id as requestId, statement_id as statementId, line as number, meaning, amount_fen as amountFen
        from budan_statement_lines where request_id in ${session.dialect.list(requestIds)}`;
      const lines = new Map<string, StatementLine[]>();
      for (const line of await session.run(query.compile(session.sql))) {
        if (!statementIds.has(line.statementId)) continue;
        const known = lines.get(line.requestId);
        if (known) known.push(line);
        else lines.set(line.requestId, [line]);
      }
      return lines;
    }, 'report');
  }
}

function readCurrent(session: Session, supplier: string): Promise<Statement[]> {
  return session.run(
    session.sql
      .selectFrom('budan_statements')
      .select([
        'id',
        'supplier',
        'first_day as firstDay',
        'last_day as lastDay',
        'line_count as lineCount',
        'digest',
        'held_count as heldCount',
      ])
      .where('supplier', '=', supplier)
      .where('state', '=', 'current')
      .orderBy('first_day'),
  );
}
