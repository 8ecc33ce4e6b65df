// Nearly all of a statement agrees with the books, and fetching those rows costs far more than comparing them.
import { sql } from 'kysely';
import { OrderStatus } from '../../../domain/orders/status.js';
import { ID_LENGTH } from '../../../lib/ids.js';
import type { Session } from '../sql/session.js';
import { distinctRequestIds, hasAny, isIn, type LineRange } from './line-ranges.js';

export interface Screening {
  plainMatches: number;
  /** In order, and each once. */
  otherRequestIds: string[];
}

/**
 * A plain match is a request whose only line charges what its order was charged, and that has no discrepancy to clear.
 * This may pass only what `compare` would call matched. It need not pass all of that: `compare` gets the rest.
 */
export async function screen(
  session: Session,
  range: LineRange,
  supplier: string,
  counted: ReadonlySet<string>,
): Promise<Screening> {
  const { dialect } = session;
  const lines = sql`budan_statement_lines as l ${dialect.through('primary')}`;
  // Each + keeps SQLite from an index that would find far more than the one row.
  const chargedOrder = sql`budan_orders as o ${dialect.through('primary')}
    on o.id = substr(l.request_id, 1, ${sql.lit(ID_LENGTH)}) and +o.request_id = l.request_id
    and +o.supplier = ${supplier} and +o.status in (${OrderStatus.CHARGED}, ${OrderStatus.CHARGED_NOTIFIED})
    and (l.amount_fen = o.cost_fen or (o.cost_fen is null and l.amount_fen <= o.price_fen))`;
  const discrepancies = sql`budan_discrepancies as d where d.request_id = l.request_id`;
  const reversal = sql`budan_reversals as v where v.id = o.id`;
  const furtherLines = sql`budan_statement_lines as f ${dialect.through('budan_lines_by_request')}
    where f.request_id = l.request_id and (f.statement_id <> l.statement_id or f.line <> l.line)
    and +f.statement_id in ${dialect.list([range.statementId, ...counted])}`;

  const all = sql<{ count: number }>`select count(*) as count from ${lines} where ${isIn(range)}`;
  const others = sql<{ request_id: string }>`
    select l.request_id from ${lines} left join ${chargedOrder}
    where ${isIn(range)}
    and (o.id is null or l.meaning <> 'charged' or ${hasAny(discrepancies)} or ${hasAny(furtherLines)} or ${hasAny(reversal)})
    order by l.request_id`;
  const [[total], rows] = await Promise.all([
    session.run(all.compile(session.sql)),
    session.run(others.compile(session.sql)),
  ]);
  return { plainMatches: Number(total?.count) - rows.length, otherRequestIds: distinctRequestIds(rows) };
}
