import { chunksOf } from '../../../lib/pages.js';
import { RefusedError } from '../../../lib/reasons/errors.js';
import type { Fingerprint, NewCard, SealedCard } from '../../cards/card-keys.js';
import type { Session } from '../sql/session.js';
import type { CardRow } from '../sql/tables.js';

/** It passes when this process is reloaded with the key. */
export class MissingKeyError extends RefusedError {}

/** Sorts after every real day. */
export const NEVER_EXPIRES = '9999-12-31';
export const CARDS_PER_TRIP = 500;

export type CardVersion = Pick<CardRow, 'id' | 'version'>;
type Printed = Pick<CardRow, 'secret_print' | 'number_print'>;

export function toSealed({ id, key_id: keyId, sealed }: CardRow): SealedCard {
  return { id, keyId, sealed };
}

export function sealedColumns({
  keyId,
  sealed,
  fingerprints: [own],
}: NewCard): Printed & Pick<CardRow, 'key_id' | 'sealed'> {
  return { key_id: keyId, sealed, secret_print: own.secret, number_print: own.number };
}

export function toCardRow(card: NewCard, rest: Pick<CardRow, 'state' | 'epoch'> & Partial<CardRow>): CardRow {
  return {
    id: card.id,
    ...sealedColumns(card),
    expires_on: card.expiresAt ?? NEVER_EXPIRES,
    ...{ product: '', order_id: null, request_id: null, place: null, cost_fen: null, version: 0 },
    ...rest,
  };
}

export function insertCards(session: Session, rows: CardRow[]): void {
  if (rows.length > 0) session.defer(session.dialect.insert('budan_stored_cards', rows));
}

/** Each must still be at the version that was read, since some servers take no lock for a read. */
export function updateCards(session: Session, changes: [row: CardVersion, set: Partial<CardRow>][]): void {
  const columns = [...Object.keys(changes[0]?.[1] ?? {}), 'version'];
  const rows = changes.map(([{ id, version }, set]) => ({ ...set, id, version: version + 1 }));
  for (const chunk of chunksOf(rows, CARDS_PER_TRIP))
    session.defer(session.dialect.update('budan_stored_cards', columns, chunk));
}

/** Two cards are the same if their secrets are, unless their numbers tell them apart. */
export class CardIndex<Value> {
  private readonly bySecret = new Map<string, Map<string, Value>>();

  add({ secret, number }: Fingerprint, value: Value): void {
    this.bySecret.set(secret, (this.bySecret.get(secret) ?? new Map<string, Value>()).set(number, value));
  }

  find({ fingerprints }: NewCard): Value | undefined {
    for (const { secret, number } of fingerprints) {
      const byNumber = this.bySecret.get(secret);
      const [any] = number === '' ? (byNumber?.values() ?? []) : [];
      const found = byNumber?.get(number) ?? byNumber?.get('') ?? any;
      if (found !== undefined) return found;
    }
    return undefined;
  }
}

/** The rows that may be the same as these cards, whatever has become of them. Rejects if it cannot tell. */
export async function findHeld(session: Session, cards: NewCard[]): Promise<CardIndex<CardRow>> {
  const held = new CardIndex<CardRow>();
  const secrets = new Set(cards.flatMap(({ fingerprints }) => fingerprints.map(({ secret }) => secret)));
  for (const chunk of chunksOf([...secrets], CARDS_PER_TRIP)) {
    const rows = await session.run(
      session.sql
        .selectFrom('budan_stored_cards')
        .selectAll()
        .where('secret_print', 'in', session.dialect.list(chunk)),
    );
    for (const row of rows) held.add({ secret: row.secret_print, number: row.number_print }, row);
  }
  // Last, so that it also sees a rekey that came between the reads above.
  if (cards[0] && (await hasOtherKey(session, cards[0].keyIds)))
    throw new MissingKeyError(
      'some stored cards are under a key that cardKey lacks here, so a duplicate would go unnoticed; list that key, and reload',
    );
  return held;
}

/** Looks into the index between the ids, since `not in` would read all of it. Cards that were given up have the id ''. */
async function hasOtherKey(session: Session, keyIds: string[]): Promise<boolean> {
  const bounds = ['', ...keyIds.toSorted()];
  const gaps = bounds.map((lower, index) => {
    const upper = bounds[index + 1];
    const above = session.sql.selectFrom('budan_stored_cards').select('key_id').where('key_id', '>', lower);
    return session.run((upper ? above.where('key_id', '<', upper) : above).orderBy('key_id').limit(1));
  });
  return (await Promise.all(gaps)).flat().length > 0;
}
