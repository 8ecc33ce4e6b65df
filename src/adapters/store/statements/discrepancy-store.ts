import type { Discrepancy, StoredDiscrepancy } from '../../../domain/orders/discrepancy.js';
import { findingKey } from '../../../domain/statements/finding.js';
import { operatorEvent, type Attribution } from '../../../engine/records/attribution.js';
import type { HistoryEvent } from '../../../engine/records/record.js';
import { pagesOf } from '../../../lib/pages.js';
import { toDiscrepancy, toDiscrepancyRow } from '../orders/discrepancy-row.js';
import { appendHistory } from '../records/history.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';
import type { DiscrepancyRow } from '../sql/book-tables.js';
import { discrepanciesMatching, type DiscrepancyFilter } from './discrepancy-conditions.js';

const PAGE_SIZE = 5000;

/** Enough to tell whether it has changed. */
export interface OpenDiscrepancy {
  id: string;
  amountFen: number | null;
  turnoverFen: number | null;
}

export interface DiscrepancyPage extends DiscrepancyFilter {
  limit: number;
  before?: { foundAt: number; id: string };
}

export class DiscrepancyStore {
  constructor(private readonly database: Database) {}

  /** False if it was stored before. Otherwise the order's history tells of it too. */
  add(discrepancy: Discrepancy): Promise<boolean> {
    return this.database.transact(async (session, { now }) => {
      if (await findRow(session, discrepancy.id)) return false;
      const others = session.sql
        .selectFrom('budan_discrepancies')
        .selectAll()
        .where('order_id', '=', discrepancy.orderId ?? '');
      // One that was stored in format 1 may have another id.
      if (
        (await session.run(others)).some((row) => findingKey(toDiscrepancy(row)) === findingKey(discrepancy))
      )
        return false;
      await session.run(
        session.sql.insertInto('budan_discrepancies').values(toDiscrepancyRow(discrepancy, now)),
      );
      appendHistory(session, discrepancyEvent(discrepancy), now);
      return true;
    });
  }

  /** Those of the matches that are open, in the order of their ids. */
  async open(filter: DiscrepancyFilter): Promise<OpenDiscrepancy[]> {
    const pages = pagesOf<OpenDiscrepancy>(PAGE_SIZE, (last) =>
      this.database.select(
        (_, session) =>
          discrepanciesMatching(session, { ...filter, includeClosed: false })
            .select(['id', 'amount_fen as amountFen', 'turnover_fen as turnoverFen'])
            .where('id', '>', last?.id ?? '')
            .orderBy('id')
            .limit(PAGE_SIZE),
        'report',
      ),
    );
    const found: OpenDiscrepancy[] = [];
    for await (const page of pages) found.push(...page);
    return found;
  }

  /** In one commit, and only those that are as they were seen. One that is no longer open has no outcome. */
  close(seen: OpenDiscrepancy[], attribution: Attribution): Promise<[id: string, 'closed' | 'changed'][]> {
    const seenById = new Map(seen.map((one) => [one.id, one]));
    const isAsSeen = (row: Pick<DiscrepancyRow, 'id' | 'amount_fen' | 'turnover_fen'>): boolean => {
      const { amountFen, turnoverFen } = seenById.get(row.id) ?? {};
      return row.amount_fen === amountFen && row.turnover_fen === turnoverFen;
    };
    return this.database.transact(async (session, { now }) => {
      const rows = await session.run(
        discrepanciesMatching(session, { includeClosed: false, ids: [...seenById.keys()] })
          .select(['id', 'order_id', 'amount_fen', 'turnover_fen'])
          .modifyEnd(session.dialect.lockClause('wait')),
      );
      const closing = rows.filter(isAsSeen);
      if (closing.length > 0)
        session.defer(
          session.sql
            .updateTable('budan_discrepancies')
            .set({ closure: JSON.stringify({ ...attribution, at: now }) })
            .where('id', 'in', session.dialect.list(closing.map(({ id }) => id))),
        );
      const events = closing.flatMap(({ id, order_id: orderId }) =>
        orderId === null
          ? []
          : { id: orderId, history: [operatorEvent({ code: 'close-discrepancy', id }, attribution)] },
      );
      appendHistory(session, events, now);
      return rows.map((row): [string, 'closed' | 'changed'] => [
        row.id,
        isAsSeen(row) ? 'closed' : 'changed',
      ]);
    });
  }

  /** Newest first. */
  async list({ limit, before, ...filter }: DiscrepancyPage): Promise<StoredDiscrepancy[]> {
    const rows = await this.database.read((session) => {
      let found = discrepanciesMatching(session, filter).selectAll();
      if (before)
        found = found
          .where('found_at', '<=', before.foundAt)
          .where((where) => where('found_at', '<', before.foundAt).or('id', '<', before.id));
      return session.run(found.orderBy('found_at', 'desc').orderBy('id', 'desc').limit(limit));
    }, 'report');
    return rows.map(toDiscrepancy);
  }

  countOpen(): Promise<number> {
    return this.count({ includeClosed: false });
  }

  count(filter: DiscrepancyFilter): Promise<number> {
    return this.database.read((session) => session.count(discrepanciesMatching(session, filter)), 'report');
  }
}

async function findRow(session: Session, id: string): Promise<DiscrepancyRow | undefined> {
  const query = session.sql.selectFrom('budan_discrepancies').selectAll().where('id', '=', id);
  return (await session.run(query.modifyEnd(session.dialect.lockClause('wait'))))[0];
}

export function discrepancyEvent(discrepancy: Discrepancy): { id: string; history: HistoryEvent[] }[] {
  const { id, orderId, cause } = discrepancy;
  return orderId === undefined ? [] : [{ id: orderId, history: [{ event: 'discrepancy', id, cause }] }];
}
