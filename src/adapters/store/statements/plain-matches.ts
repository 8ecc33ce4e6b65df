// Nearly all of a statement agrees with the books, and fetching those rows costs far more than comparing them.
import { sql, type RawBuilder } from 'kysely';
import { OrderStatus } from '../../../domain/orders/status.js';
import type { Party } from '../../../domain/statements/statement.js';
import { ID_LENGTH } from '../../../lib/ids.js';
import type { Dialect } from '../sql/dialect.js';
import type { Session } from '../sql/session.js';
import { distinctRequestIds, hasAny, isIn, type LineRange } from './line-ranges.js';

/** By the order's id. Null takes a cost away. */
export type StatedCost = [orderId: string, costFen: number | null];

export interface Screen {
  party: Party;
  counted: ReadonlySet<string>;
  /** What happened until then may have had lines that are gone. */
  prunedUntil: number;
}

export interface Screening {
  plainMatches: number;
  /** Of those among them whose supplier reported none, by reference. */
  costs: Map<string, StatedCost>;
  /** In order, and each once. */
  otherReferences: string[];
}

/**
 * A plain match has one line, for just what its order cost or sold for, and no discrepancy to clear.
 * This may pass only what `compare` would call matched. It need not pass all of that: `compare` gets the rest.
 */
export async function screen(session: Session, range: LineRange, scope: Screen): Promise<Screening> {
  const { dialect } = session;
  const lines = sql`budan_statement_lines as l ${dialect.through('primary')}`;
  const discrepancies = sql`budan_discrepancies as d where d.request_id = l.request_id`;
  const reversal = sql`budan_reversals as v where v.id = o.id`;
  const furtherLines = sql`budan_statement_lines as f ${dialect.through('budan_lines_by_request')}
    where f.request_id = l.request_id and (f.statement_id <> l.statement_id or f.line <> l.line)
    and +f.statement_id in ${dialect.list([range.statementId, ...scope.counted])}`;
  const isOther = sql`(o.id is null or l.meaning <> 'charged' or ${hasAny(discrepancies)} or ${hasAny(furtherLines)} or ${hasAny(reversal)})`;
  const lacksCost = scope.party.side === 'supplier' ? sql`o.cost_fen is null` : sql`1 = 0`;

  const all = sql<{ count: number }>`select count(*) as count from ${lines} where ${isIn(range)}`;
  const notable = sql<{ request_id: string; order_id: string | null; amount_fen: number }>`
    select l.request_id, case when ${isOther} then null else o.id end as order_id, l.amount_fen
    from ${lines} left join ${agreeingOrder(dialect, scope)}
    where ${isIn(range)} and (${lacksCost} or ${isOther})
    order by l.request_id`;
  const [[total], rows] = await Promise.all([
    session.run(all.compile(session.sql)),
    session.run(notable.compile(session.sql)),
  ]);
  const others = rows.filter((row) => row.order_id === null);
  return {
    plainMatches: Number(total?.count) - others.length,
    costs: new Map(
      rows.flatMap(({ request_id: reference, order_id: id, amount_fen: fen }) =>
        id === null ? [] : [[reference, [id, fen]]],
      ),
    ),
    otherReferences: distinctRequestIds(others),
  };
}

/** Each + keeps SQLite from an index that would find far more than the one row. */
function agreeingOrder(dialect: Dialect, { party, prunedUntil }: Screen): RawBuilder<unknown> {
  const isCharged = sql`+o.status in (${OrderStatus.CHARGED}, ${OrderStatus.CHARGED_NOTIFIED})
    and +o.received_at > ${prunedUntil}`;
  if (party.side === 'platform')
    return sql`budan_orders as o ${dialect.through('budan_orders_by_number')}
      on o.out_order_id = l.request_id and o.platform = ${party.name} and ${isCharged}
      and (l.amount_fen = o.price_fen or (o.price_fen is null and l.amount_fen > 0))`;
  return sql`budan_orders as o ${dialect.through('primary')}
    on o.id = substr(l.request_id, 1, ${sql.lit(ID_LENGTH)}) and +o.request_id = l.request_id
    and +o.supplier = ${party.name} and ${isCharged}
    and (l.amount_fen = o.cost_fen or (o.cost_fen is null and l.amount_fen <= o.price_fen))`;
}
