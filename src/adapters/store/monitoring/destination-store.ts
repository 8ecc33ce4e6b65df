import type { Pause } from '../../../domain/views/status.js';
import type { BreakerTrouble } from '../../../engine/destinations/destinations.js';
import type { Database } from '../sql/database.js';

/** A node repeats its report well within this, so an older row is from one that died. */
export const BREAKER_REPORT_TTL_MS = 15_000;

export interface ReportedBreaker {
  node: string;
  destination: string;
  isOpen: boolean;
  cause: string;
  trippedAt: number;
}

export interface Balance {
  balanceFen: number;
  checkedAt: number;
}

/** What all nodes and commands need to know about suppliers and platforms. */
export class DestinationStore {
  constructor(private readonly database: Database) {}

  /** Those in force, by destination or by the key of a part of a supplier. */
  pauses(): Promise<Map<string, Pause>> {
    return this.database.read(async (session) => {
      const rows = await session.run(session.sql.selectFrom('budan_pauses').selectAll());
      const now = rows.some(({ ends_at }) => ends_at !== null) ? await session.now() : 0;
      return new Map(
        rows
          .filter(({ ends_at }) => ends_at === null || ends_at > now)
          .map(({ destination, ends_at, ...pause }) => [
            destination,
            ends_at === null ? pause : { ...pause, until: ends_at },
          ]),
      );
    });
  }

  pause(
    destination: string,
    { actor, note = null, until }: { actor: string; note?: string | null; until?: number },
  ): Promise<void> {
    return this.database.write(({ dialect }, at) =>
      dialect.insert(
        'budan_pauses',
        [{ destination, actor, note, at, ends_at: until ?? null }],
        ['actor', 'note', 'at', 'ends_at'],
      ),
    );
  }

  async resume(destinations: string[]): Promise<void> {
    if (destinations.length === 0) return;
    await this.database.write(({ sql }) =>
      sql.deleteFrom('budan_pauses').where('destination', 'in', destinations),
    );
  }

  /** Those that are open, or were lately; the latest trip first. */
  breakers(): Promise<ReportedBreaker[]> {
    return this.database.read(async (session) => {
      const since = (await session.now()) - BREAKER_REPORT_TTL_MS;
      const rows = await session.run(
        session.sql
          .selectFrom('budan_breakers')
          .selectAll()
          .where('reported_at', '>', since)
          .orderBy('tripped_at', 'desc'),
      );
      return rows.map(({ node, destination, is_open, cause, tripped_at }) => ({
        node,
        destination,
        isOpen: is_open === 1,
        cause,
        trippedAt: tripped_at,
      }));
    });
  }

  /** Replaces what the node reported before. */
  reportBreakers(node: string, troubles: BreakerTrouble[]): Promise<void> {
    return this.database.transact(async (session, { now }) => {
      const outdated = session.sql
        .deleteFrom('budan_breakers')
        .where((where) => where('node', '=', node).or('reported_at', '<=', now - BREAKER_REPORT_TTL_MS));
      await session.run(outdated);
      const rows = troubles.map(({ destination, isOpen, cause, agoMs }) => ({
        node,
        destination,
        is_open: Number(isOpen),
        cause,
        tripped_at: now - agoMs,
        reported_at: now,
      }));
      if (rows.length > 0) await session.run(session.sql.insertInto('budan_breakers').values(rows));
    });
  }

  async balances(): Promise<Map<string, Balance>> {
    const rows = await this.database.select((sql) => sql.selectFrom('budan_balances').selectAll());
    return new Map(
      rows.map((row) => [row.supplier, { balanceFen: row.balance_fen, checkedAt: row.checked_at }]),
    );
  }

  saveBalance(supplier: string, balance_fen: number): Promise<void> {
    return this.database.write(({ dialect }, checked_at) =>
      dialect.insert(
        'budan_balances',
        [{ supplier, balance_fen, checked_at }],
        ['balance_fen', 'checked_at'],
      ),
    );
  }
}
