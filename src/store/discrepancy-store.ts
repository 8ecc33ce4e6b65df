import type { Discrepancy } from '../orders/discrepancy.js';
import type { HistoryEvent } from '../retry/record.js';
import { operatorEvent, type Signature } from '../retry/signature.js';
import type { Database } from './database.js';
import type { Session } from './session.js';
import { appendHistory } from './history.js';
import type { DiscrepancyRow } from './tables.js';

export type StoredDiscrepancy = Discrepancy & {
  foundAt: number;
  closed: (Signature & { at: number }) | null;
};

export class DiscrepancyStore {
  constructor(private readonly database: Database) {}

  /** False if it was stored before. Otherwise the order's history tells of it too. */
  add(discrepancy: Discrepancy): Promise<boolean> {
    return this.database.transact(async (session, { now }) => {
      if (await findRow(session, discrepancy.id)) return false;
      await session.run(
        session.sql.insertInto('budan_discrepancies').values(toDiscrepancyRow(discrepancy, now, null)),
      );
      appendHistory(session, discrepancyEvent(discrepancy), now);
      return true;
    });
  }

  /** False if no open discrepancy has this id. */
  close(id: string, signature: Signature): Promise<boolean> {
    return this.database.transact(async (session, { now }) => {
      const row = await findRow(session, id);
      if (row?.closure !== null) return false;
      const closure = JSON.stringify({ ...signature, at: now });
      await session.run(session.sql.updateTable('budan_discrepancies').set({ closure }).where('id', '=', id));
      if (row.order_id !== null)
        appendHistory(
          session,
          [{ id: row.order_id, history: [operatorEvent(`discrepancy ${id} closed`, signature)] }],
          now,
        );
      return true;
    });
  }

  /** Newest first. */
  async list({
    includeClosed,
    limit,
    before,
  }: {
    includeClosed: boolean;
    limit: number;
    before?: { foundAt: number; id: string };
  }): Promise<StoredDiscrepancy[]> {
    const rows = await this.database.read((session) => {
      let found = session.sql.selectFrom('budan_discrepancies').selectAll();
      if (!includeClosed) found = found.where('closure', 'is', null);
      if (before)
        found = found
          .where('found_at', '<=', before.foundAt)
          .where((where) => where('found_at', '<', before.foundAt).or('id', '<', before.id));
      return session.run(found.orderBy('found_at', 'desc').orderBy('id', 'desc').limit(limit));
    }, 'report');
    return rows.map(toDiscrepancy);
  }

  countOpen(): Promise<number> {
    return this.database.read(async (session) => {
      const open = session.sql.selectFrom('budan_discrepancies').where('closure', 'is', null);
      const [row] = await session.run(open.select(({ fn }) => fn.countAll().as('count')));
      return Number(row?.count);
    }, 'report');
  }
}

async function findRow(session: Session, id: string): Promise<DiscrepancyRow | undefined> {
  const query = session.sql.selectFrom('budan_discrepancies').selectAll().where('id', '=', id);
  return (await session.run(query.modifyEnd(session.dialect.lockClause('wait'))))[0];
}

export function toDiscrepancyRow(
  { id, kind, ...details }: Discrepancy,
  now: number,
  statementId: string | null,
): DiscrepancyRow {
  return {
    id,
    kind,
    order_id: details.orderId ?? null,
    supplier: details.supplier ?? null,
    request_id: details.requestId ?? null,
    statement_id: statementId,
    found_at: now,
    details: JSON.stringify(details),
    closure: null,
  };
}

export function discrepancyEvent({
  id,
  orderId,
  message,
}: Discrepancy): { id: string; history: HistoryEvent[] }[] {
  return orderId === undefined ? [] : [{ id: orderId, history: [{ event: 'discrepancy', id, message }] }];
}

function toDiscrepancy({ id, kind, found_at: foundAt, details, closure }: DiscrepancyRow): StoredDiscrepancy {
  const rest = JSON.parse(details) as Omit<Discrepancy, 'id' | 'kind'>;
  return { id, kind, ...rest, foundAt, closed: JSON.parse(closure ?? 'null') as StoredDiscrepancy['closed'] };
}
