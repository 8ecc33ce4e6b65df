import type { Discrepancy } from '../orders/discrepancy.js';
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
    const { id, kind, orderId, ...details } = discrepancy;
    return this.database.transact(async (session, { now }) => {
      if (await findRow(session, id)) return false;
      const row = {
        id,
        kind,
        order_id: orderId,
        found_at: now,
        details: JSON.stringify(details),
        closure: null,
      };
      await session.run(session.sql.insertInto('budan_discrepancies').values(row));
      appendHistory(
        session,
        [{ id: orderId, history: [{ event: 'discrepancy', id, message: details.message }] }],
        now,
      );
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
  }: {
    includeClosed: boolean;
    limit: number;
  }): Promise<StoredDiscrepancy[]> {
    const rows = await this.database.read((session) => {
      const all = session.sql
        .selectFrom('budan_discrepancies')
        .selectAll()
        .orderBy('found_at', 'desc')
        .limit(limit);
      return session.run(includeClosed ? all : all.where('closure', 'is', null));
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

function toDiscrepancy({
  id,
  kind,
  order_id: orderId,
  found_at: foundAt,
  details,
  closure,
}: DiscrepancyRow): StoredDiscrepancy {
  const rest = JSON.parse(details) as Omit<Discrepancy, 'id' | 'kind' | 'orderId'>;
  return {
    id,
    kind,
    orderId,
    ...rest,
    foundAt,
    closed: JSON.parse(closure ?? 'null') as StoredDiscrepancy['closed'],
  };
}
