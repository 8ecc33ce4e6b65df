import {
  DEBIT_EVENTS,
  debitsOf,
  refundedUntil,
  type Debit,
  type DebitScope,
} from '../../../domain/balances/debits.js';
import { PREVIOUS_SYSTEM } from '../../../domain/orders/order.js';
import { OrderStatus } from '../../../domain/orders/status.js';
import { chunksOf, pagesOf } from '../../../lib/pages.js';
import { orderTable } from '../orders/order-rows.js';
import type { HistoryEntry } from '../records/history.js';
import { tableThrough } from '../search/indexes.js';
import type { Session } from '../sql/session.js';

const PAGE_SIZE = 500;

/** Reads only the open requests and the end of the history. The session must be a snapshot. */
export async function readDebits(session: Session, scope: DebitScope, chargedFrom: number): Promise<Debit[]> {
  const events = await eventsSince(session, Math.min(chargedFrom, refundedUntil(scope)));
  const mayBeOurs = ({ supplier }: HistoryEntry): boolean =>
    supplier === undefined || [PREVIOUS_SYSTEM, ...scope.suppliers].includes(supplier);
  const concerned = [...events].filter(([, entries]) => entries.some(mayBeOurs)).map(([id]) => id);
  const ids = new Set([...concerned, ...(await openOrderIds(session, scope))]);
  const debits: Debit[] = [];
  for (const chunk of chunksOf([...ids], PAGE_SIZE)) {
    for (const [id, order] of await orderTable.load(session, chunk))
      debits.push(...debitsOf(order, events.get(id) ?? [], scope));
  }
  return debits;
}

/** By subject. Rows are stored in order of time, nearly enough, so a page with none that is recent is the end. */
async function eventsSince(session: Session, since: number): Promise<Map<string, HistoryEntry[]>> {
  const events = new Map<string, HistoryEntry[]>();
  const newestFirst = session.sql.selectFrom('budan_history').selectAll().orderBy('position', 'desc');
  const pages = pagesOf(PAGE_SIZE, (last?: HistoryRow) =>
    session.run((last ? newestFirst.where('position', '<', last.position) : newestFirst).limit(PAGE_SIZE)),
  );
  for await (const rows of pages) {
    const recent = rows.filter(({ at }) => at >= since);
    if (recent.length === 0) break;
    for (const { subject_id: id, at, event, details } of recent) {
      if (!DEBIT_EVENTS.includes(event)) continue;
      const { supplier, requestId, action } = JSON.parse(details) as HistoryEntry;
      events.set(id, [...(events.get(id) ?? []), { at, event, supplier, requestId, action }]);
    }
  }
  return events;
}

interface HistoryRow {
  position: number;
  subject_id: string;
  at: number;
  event: string;
  details: string;
}

async function openOrderIds(session: Session, { suppliers, trustedEpoch }: DebitScope): Promise<string[]> {
  const charging = session.sql
    .selectFrom(tableThrough(session, 'budan_orders', 'o', 'budan_orders_by_supplier'))
    .select('o.id')
    .where('o.supplier', 'in', [...suppliers, PREVIOUS_SYSTEM])
    .where('o.status', '=', OrderStatus.CHARGING);
  const inDoubt = session.sql
    .selectFrom('budan_retry_records as r')
    .select('r.id')
    .where('r.kind', '=', 'order')
    .where((where) =>
      where(
        where.selectFrom('budan_orders as o').select('o.epoch').whereRef('o.id', '=', 'r.id'),
        '<',
        trustedEpoch,
      ),
    );
  const rows = [...(await session.run(charging)), ...(trustedEpoch > 0 ? await session.run(inDoubt) : [])];
  return rows.map(({ id }) => id);
}
