// A statement's lines are worked through in ranges of request ids, so that the database can sift them where they lie.
import { sql, type RawBuilder } from 'kysely';
import type { Database } from '../sql/database.js';

const LINES_PER_RANGE = 2000;

/** All the lines of one request are in one range. */
export interface LineRange {
  statementId: string;
  after: string;
  last: string;
}

export async function* lineRanges(database: Database, statementId: string): AsyncIterable<LineRange> {
  for (let after = ''; ;) {
    const last = await database.read(async (session) => {
      const find = async (place: RawBuilder<unknown>): Promise<string | undefined> => {
        const query = sql<{ request_id: string }>`
          select request_id from budan_statement_lines ${session.dialect.through('primary')}
          where statement_id = ${statementId} and request_id > ${after} order by request_id ${place}`;
        return (await session.run(query.compile(session.sql)))[0]?.request_id;
      };
      return (await find(sql`limit 1 offset ${LINES_PER_RANGE - 1}`)) ?? find(sql`desc limit 1`);
    }, 'report');
    if (last === undefined) return;
    yield { statementId, after, last };
    after = last;
  }
}

/** `lines` is what the query calls the table. */
export function isIn({ statementId, after, last }: LineRange, lines = 'l'): RawBuilder<boolean> {
  const [statement, request] = [sql.id(lines, 'statement_id'), sql.id(lines, 'request_id')];
  return sql`${statement} = ${statementId} and ${request} > ${after} and ${request} <= ${last}`;
}

/** As `exists`, which MariaDB may rewrite so that it reads the whole of `rows` for every range. */
export function hasAny(rows: RawBuilder<unknown>): RawBuilder<boolean> {
  return sql`((select 1 from ${rows} limit 1) is not null)`;
}

export function distinctRequestIds(lines: { request_id: string }[]): string[] {
  return [...new Set(lines.map((line) => line.request_id))];
}
