import type { Told } from '../monitoring/alert-rules.js';
import type { Database } from './database.js';

const ROW = 'webhook';

/** What the alert webhook has been told, so that several nodes tell it once. */
export class AlertStore {
  constructor(private readonly database: Database) {}

  /** Undefined while another process has its turn. */
  takeTurn(leaseMs: number): Promise<Told | undefined> {
    return this.database.transact(async (session, { now }) => {
      const query = session.sql.selectFrom('budan_alerts').selectAll().where('id', '=', ROW);
      const [row] = await session.run(query.modifyEnd(session.dialect.lockClause('wait')));
      if (row && row.leased_until > now) return undefined;
      const taken = { id: ROW, told: row?.told ?? '{}', leased_until: now + leaseMs };
      // Of two who both found no row, one fails on the key and starts over.
      session.defer(session.dialect.insert('budan_alerts', [taken], row && ['leased_until']));
      return JSON.parse(taken.told) as Told;
    });
  }

  endTurn(told: Told): Promise<void> {
    return this.database.transact((session) => {
      session.defer(
        session.dialect.update(
          'budan_alerts',
          [{ id: ROW, told: JSON.stringify(told), leased_until: 0 }],
          ['told', 'leased_until'],
        ),
      );
    });
  }
}
