import type { SentAlerts } from '../../../domain/alerts/alert-rules.js';
import type { AlertState } from '../../../domain/alerts/alert-state.js';
import type { Database } from '../sql/database.js';
import type { Session } from '../sql/session.js';

/** Holds what was told, and the lease. */
const TOLD_ROW = 'webhook';
/** Holds the rest of the state. */
const NOTES_ROW = 'notes';

/** What the alert webhook has been told, so that several nodes tell it once. */
export class AlertStore {
  constructor(private readonly database: Database) {}

  /** Undefined while another process has its turn. */
  takeTurn(leaseMs: number): Promise<AlertState | undefined> {
    return this.database.transact(async (session, { now }) => {
      const query = session.sql.selectFrom('budan_alerts').selectAll().where('id', '=', TOLD_ROW);
      const [row] = await session.run(query.modifyEnd(session.dialect.lockClause('wait')));
      // A lease that ends far ahead was taken before the clock was set back.
      if (row && row.leased_until > now && row.leased_until < now + 2 * leaseMs) return undefined;
      const notes = await readNotes(session);
      const taken = { id: TOLD_ROW, told: row?.told ?? '{}', leased_until: now + leaseMs };
      // Of two who both found no row, one fails on the key and starts over.
      session.defer(session.dialect.insert('budan_alerts', [taken], row && ['leased_until']));
      return { ...notes, told: JSON.parse(taken.told) as SentAlerts };
    });
  }

  endTurn({ told, ...notes }: AlertState): Promise<void> {
    const rows = [
      { id: TOLD_ROW, told: JSON.stringify(told), leased_until: 0 },
      { id: NOTES_ROW, told: JSON.stringify(notes), leased_until: 0 },
    ];
    return this.database.write(({ dialect }) =>
      dialect.insert('budan_alerts', rows, ['told', 'leased_until']),
    );
  }

  notes(): Promise<Omit<AlertState, 'told'>> {
    return this.database.read(readNotes);
  }
}

async function readNotes(session: Session): Promise<Omit<AlertState, 'told'>> {
  const [row] = await session.run(
    session.sql.selectFrom('budan_alerts').select('told').where('id', '=', NOTES_ROW),
  );
  return JSON.parse(row?.told ?? '{}') as Omit<AlertState, 'told'>;
}
