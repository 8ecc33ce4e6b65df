import type { Debit, DebitScope } from '../../../domain/balances/debits.js';
import type { BalanceWatch } from '../../../domain/balances/shortfall.js';
import type { Discrepancy } from '../../../domain/orders/discrepancy.js';
import { trustedEpoch } from '../../../engine/records/database-trust.js';
import type { DatabaseGuard } from '../guard/guard.js';
import { toDiscrepancyRow } from '../orders/discrepancy-row.js';
import type { Database } from '../sql/database.js';
import { readDebits } from './debit-reader.js';

/** How an account's watch stood just before its balance was asked for. */
export interface WatchMark {
  account: string;
  at: number;
  /** 0 if there is no row yet. */
  version: number;
  /** Changes when the database is restored or its clock steps. What was counted before then no longer adds up. */
  era: string;
  watch?: BalanceWatch;
  trustedEpoch: number;
}

/** What each reading of a supplier's account leaves for the next, for all nodes. */
export class BalanceWatches {
  constructor(
    private readonly database: Database,
    private readonly guard: DatabaseGuard,
  ) {}

  /** Undefined while the database is stopped, or is waiting to be vouched for. */
  mark(account: string): Promise<WatchMark | undefined> {
    return this.guard.transact(async (session, { now, state, trust }) => {
      if (trust.isHalted || trust.unvouched.isPassing) return undefined;
      const [row] = await session.run(
        session.sql.selectFrom('budan_balance_watches').selectAll().where('account', '=', account),
      );
      const era = [state.id, state.recoveredAt, state.clockOffsetMs, trustedEpoch(trust)].join();
      const watch = row?.era === era ? (JSON.parse(row.watch) as BalanceWatch) : undefined;
      return { account, at: now, version: row?.version ?? 0, era, watch, trustedEpoch: trustedEpoch(trust) };
    });
  }

  debits(scope: DebitScope, chargedFrom: number): Promise<Debit[]> {
    return this.database.snapshot((session) => readDebits(session, scope, chargedFrom));
  }

  /** False, with nothing stored, if another reading was stored since the mark: nobody knows which balance is the later. */
  advance({ account, version, era }: WatchMark, watch: BalanceWatch, found: Discrepancy[]): Promise<boolean> {
    return this.database.transact(async (session, { now }) => {
      const { sql, dialect } = session;
      const [row] = await session.run(
        sql.selectFrom('budan_balance_watches').select('version').where('account', '=', account),
      );
      if ((row?.version ?? 0) !== version) return false;
      const next = { version: version + 1, era, watch: JSON.stringify(watch) };
      const update = sql
        .updateTable('budan_balance_watches')
        .set(next)
        .where('account', '=', account)
        .where('version', '=', version);
      // The loser of a race fails on the key or on the count of changes, and starts over.
      if (row) session.defer({ ...update.compile(), changes: 1 });
      else session.defer(dialect.insert('budan_balance_watches', [{ account, ...next }]));
      for (const discrepancy of found)
        session.defer(dialect.insert('budan_discrepancies', [toDiscrepancyRow(discrepancy, now)]));
      return true;
    });
  }

  /** An account that is watched again later must start afresh: others may have used it meanwhile. */
  keepOnly(accounts: string[]): Promise<void> {
    return this.database.write(({ sql }) =>
      sql.deleteFrom('budan_balance_watches').where('account', 'not in', ['', ...accounts]),
    );
  }
}
