import { sql } from 'kysely';
import type { StatementLine } from '../../../domain/statements/listing.js';
import type { Database } from '../sql/database.js';
import { distinctRequestIds, hasAny, isIn, lineRanges } from './line-ranges.js';
import { overlapping } from './overlapping.js';

export type StoredLine = StatementLine & { statementId: string };

export class StatementLines {
  constructor(private readonly database: Database) {}

  async add(statementId: string, lines: StatementLine[]): Promise<void> {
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

  /** Yields how many each commit took. */
  deleting(statementId: string): AsyncIterable<number> {
    const table = 'budan_statement_lines';
    return overlapping(lineRanges(this.database, statementId), (range) =>
      this.database.transact(async (session) => {
        const inRange = isIn(range, table);
        const count = await session.count(session.sql.selectFrom(table).where(inRange));
        session.defer(sql`${session.dialect.deleteFrom(table)} where ${inRange}`.compile(session.sql));
        return count;
      }),
    );
  }

  /** Each once, however many lines it has. Those that the statement `exceptIn` also lists are left out. */
  references(statementId: string, exceptIn = ''): AsyncIterable<string[]> {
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
  ofOrder(orderId: string, statementId: string): Promise<StatementLine[]> {
    return this.database.read((session) => {
      const query = sql<StatementLine>`
        select l.request_id as requestId, l.line as number, l.meaning, l.amount_fen as amountFen
        from budan_statement_lines as l ${session.dialect.through('budan_lines_by_request')}
        where l.request_id > ${orderId} and l.request_id < ${`${orderId}~`}
          and exists (select 1 from budan_statements where id = l.statement_id and platform = '' and (state = 'current' or id = ${statementId}))`;
      return session.run(query.compile(session.sql));
    });
  }

  async of(references: string[], statementIds: ReadonlySet<string>): Promise<Map<string, StoredLine[]>> {
    if (references.length === 0) return new Map();
    return this.database.read(async (session) => {
      const query = sql<StoredLine>`
        select request_id as requestId, statement_id as statementId, line as number, meaning, amount_fen as amountFen
        from budan_statement_lines where request_id in ${session.dialect.list(references)}`;
      const lines = new Map<string, StoredLine[]>();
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
