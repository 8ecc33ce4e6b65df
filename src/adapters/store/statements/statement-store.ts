import { sql } from 'kysely';
import type { StatementLine } from '../../../domain/statements/listing.js';
import { DAY_MS } from '../../../lib/duration.js';
import { idFloor } from '../../../lib/ids.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';
import { distinctRequestIds, hasAny, isIn, lineRanges } from './line-ranges.js';
import { finished, overlapping } from './overlapping.js';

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

  /** Those with held requests, or with a replaced statement that an interrupted run left. */
  suppliersToFollowUp(): Promise<string[]> {
    return this.database.read(async (session) => {
      const open = session.sql
        .selectFrom('budan_statements')
        .where((where) => where('held_count', '>', 0).or('state', '=', 'replaced'));
      return (await session.run(open.select('supplier').distinct())).map(({ supplier }) => supplier);
    });
  }

  replacedIds(supplier: string): Promise<string[]> {
    return this.database.read(async (session) => {
      const replaced = session.sql
        .selectFrom('budan_statements')
        .where('supplier', '=', supplier)
        .where('state', '=', 'replaced');
      return (await session.run(replaced.select('id'))).map(({ id }) => id);
    });
  }

  begin({ id, supplier, firstDay, lastDay }: Statement): Promise<void> {
    const row = {
      id,
      supplier,
      first_day: firstDay,
      last_day: lastDay,
      line_count: 0,
      digest: '',
      held_count: 0,
      platform: '',
      origin: null,
      totals: null,
      withdrawal: null,
      is_pruned: 0,
    };
    return this.database.write(({ dialect }) =>
      dialect.insert('budan_statements', [{ ...row, state: 'staged' }]),
    );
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
    await this.database.write(({ dialect }) => dialect.insert('budan_statement_lines', rows));
  }

  /** In one commit, it begins to count and those that it replaces cease to. */
  adopt(
    { id, supplier, lineCount, digest }: Statement,
    replaces: (current: Statement[]) => Statement[],
  ): Promise<void> {
    return this.database.transact(async (session) => {
      const statements = session.sql.updateTable('budan_statements');
      for (const old of replaces(await lockCurrent(session, supplier)))
        await session.run(statements.set({ state: 'replaced' }).where('id', '=', old.id));
      await session.run(
        statements.set({ state: 'current', line_count: lineCount, digest }).where('id', '=', id),
      );
    });
  }

  noteHeld(id: string, count: number): Promise<void> {
    return this.database.write(({ sql }) =>
      sql.updateTable('budan_statements').set({ held_count: count }).where('id', '=', id),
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
    for (const { id } of staged) await this.discard(id);
  }

  async discard(id: string): Promise<void> {
    const table = 'budan_statement_lines';
    const deletions = overlapping(lineRanges(this.database, id), (range) =>
      this.database.write(({ dialect }) =>
        sql`${dialect.deleteFrom(table)} where ${isIn(range, table)}`.compile(dialect.sql),
      ),
    );
    await finished(deletions);
    await this.database.write(({ sql }) => sql.deleteFrom('budan_statements').where('id', '=', id));
  }

  /** Each once, however many lines it has. Those that the statement `exceptIn` also lists are left out. */
  requestIds(statementId: string, exceptIn = ''): AsyncIterable<string[]> {
    return overlapping(lineRanges(this.database, statementId), (range) =>
      this.database.read(async (session) => {
        const primary = session.dialect.through('primary');
        const excepted = sql`budan_statement_lines as e ${primary}
          where e.statement_id = ${exceptIn} and e.request_id = l.request_id`;
        const query = sql<{ request_id: string }>`
          select l.request_id from budan_statement_lines as l ${primary}
          where ${isIn(range)} and not ${hasAny(excepted)} order by l.request_id`;
        return distinctRequestIds(await session.run(query.compile(session.sql)));
      }, 'report'),
    );
  }

  /** In this statement and any supplier's current ones. Each request id begins with its order's id. */
  linesOfOrder(orderId: string, statementId: string): Promise<StatementLine[]> {
    return this.database.read((session) => {
      const query = sql<StatementLine>`
        select l.request_id as requestId, l.line as number, l.meaning, l.amount_fen as amountFen
        from budan_statement_lines as l ${session.dialect.through('budan_lines_by_request')}
        where l.request_id > ${orderId} and l.request_id < ${`${orderId}~`}
          and exists (select 1 from budan_statements where id = l.statement_id and (state = 'current' or id = ${statementId}))`;
      return session.run(query.compile(session.sql));
    });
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

/** Whoever adopts a statement, or stores what the current ones show, takes turns here. */
export async function lockCurrent(session: Session, supplier: string): Promise<Statement[]> {
  const all = session.sql.selectFrom('budan_statements').select('id').where('supplier', '=', supplier);
  await session.run(all.orderBy('id').modifyEnd(session.dialect.lockClause('wait')));
  return readCurrent(session, supplier);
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
