import type { CardKeys } from '../../cards/card-keys.js';
import type { Database } from '../sql/database.js';
import { CARDS_PER_TRIP, sealedColumns, toSealed, updateCards } from './card-rows.js';

/** Which keys the stored cards are under. */
export class CardSeals {
  constructor(private readonly database: Database) {}

  /** One look into the index for each, however many cards there are. */
  async keyIds(): Promise<string[]> {
    const ids: string[] = [];
    for (;;) {
      const [next] = await this.database.select((sql) =>
        sql
          .selectFrom('budan_stored_cards')
          .select('key_id')
          .where('key_id', '>', ids.at(-1) ?? '')
          .orderBy('key_id')
          .limit(1),
      );
      if (!next) return ids;
      ids.push(next.key_id);
    }
  }

  count(keyId: string): Promise<number> {
    return this.database.read(
      (session) => session.count(session.sql.selectFrom('budan_stored_cards').where('key_id', '=', keyId)),
      'report',
    );
  }

  /** Moves one page of a key's cards to the first key. Those that do not open are given up: they need no key from then on. */
  reseal(keyId: string, keys: CardKeys): Promise<{ rekeyed: number; unreadable: number }> {
    return this.database.transact(async (session) => {
      const rows = await session.run(
        session.sql
          .selectFrom('budan_stored_cards')
          .selectAll()
          .where('key_id', '=', keyId)
          .limit(CARDS_PER_TRIP),
      );
      const opened = rows.map((row) => ({ row, card: keys.open(toSealed(row)) }));
      const lost = opened.filter(({ card }) => !card);
      updateCards(
        session,
        opened.flatMap(({ row, card }) => (card ? [[row, sealedColumns(keys.seal(row.id, card))]] : [])),
      );
      updateCards(
        session,
        lost.map(({ row }) => [row, { key_id: '', state: row.state === 'stock' ? 'damaged' : row.state }]),
      );
      return { rekeyed: rows.length - lost.length, unreadable: lost.length };
    });
  }
}
