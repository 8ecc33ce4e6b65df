import type { SelectQueryBuilder } from 'kysely';
import type { Discrepancy, StoredDiscrepancy } from '../../../domain/orders/discrepancy.js';
import { findingKey } from '../../../domain/statements/finding.js';
import { operatorEvent, type Attribution } from '../../../engine/records/attribution.js';
import type { HistoryEvent } from '../../../engine/records/record.js';
import { toDiscrepancy, toDiscrepancyRow } from '../orders/discrepancy-row.js';
import { appendHistory } from '../records/history.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';
import type { DiscrepancyRow } from '../sql/book-tables.js';
import type { Tables } from '../sql/tables.js';

export interface DiscrepancyPage {
  includeClosed: boolean;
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

  /** False if no open discrepancy has this id. */
  close(id: string, attribution: Attribution): Promise<boolean> {
    return this.database.transact(async (session, { now }) => {
      const row = await findRow(session, id);
      if (row?.closure !== null) return false;
      const closure = JSON.stringify({ ...attribution, at: now });
      await session.run(session.sql.updateTable('budan_discrepancies').set({ closure }).where('id', '=', id));
      const history = [operatorEvent({ code: 'close-discrepancy', id }, attribution)];
      if (row.order_id !== null) appendHistory(session, [{ id: row.order_id, history }], now);
      return true;
    });
  }

  /** Newest first. */
  async list({ includeClosed, limit, before }: DiscrepancyPage): Promise<StoredDiscrepancy[]> {
    const rows = await this.database.read((session) => {
      let found = selected(session, includeClosed).selectAll();
      if (before)
        found = found
          .where('found_at', '<=', before.foundAt)
          .where((where) => where('found_at', '<', before.foundAt).or('id', '<', before.id));
      return session.run(found.orderBy('found_at', 'desc').orderBy('id', 'desc').limit(limit));
    }, 'report');
    return rows.map(toDiscrepancy);
  }

  countOpen(): Promise<number> {
    return this.count(false);
  }

  count(includeClosed: boolean): Promise<number> {
    return this.database.read((session) => session.count(selected(session, includeClosed)), 'report');
  }
}

function selected(
  { sql }: Session,
  includeClosed: boolean,
): SelectQueryBuilder<Tables, 'budan_discrepancies', object> {
  const all = sql.selectFrom('budan_discrepancies');
  return includeClosed ? all : all.where('closure', 'is', null);
}

async function findRow(session: Session, id: string): Promise<DiscrepancyRow | undefined> {
  const query = session.sql.selectFrom('budan_discrepancies').selectAll().where('id', '=', id);
  return (await session.run(query.modifyEnd(session.dialect.lockClause('wait'))))[0];
}

export function discrepancyEvent(discrepancy: Discrepancy): { id: string; history: HistoryEvent[] }[] {
  const { id, orderId, cause } = discrepancy;
  return orderId === undefined ? [] : [{ id: orderId, history: [{ event: 'discrepancy', id, cause }] }];
}
