import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CardKeys } from '#src/adapters/cards/card-keys.js';
import { CARD_KEY } from './cluster.js';

/** Gives each product that is sold from stock about half of the cards that its orders ask for. */
export async function stockUp(cluster, ledger, orders) {
  const stocked = [];
  for (const product of ['card-stocked', 'card-either']) {
    const wanted = orders
      .filter((order) => order.product === product)
      .reduce((sum, { quantity }) => sum + quantity, 0);
    const secrets = Array.from(
      { length: Math.ceil(wanted / 2) },
      () => `S-${randomBytes(10).toString('hex')}`,
    );
    if (secrets.length === 0) continue;
    const file = join(cluster.folder, `${product}.csv`);
    writeFileSync(
      file,
      ['number,secret', ...secrets.map((secret, index) => `${product}-${index},${secret}`)].join('\n'),
    );
    await cluster.command('cards', 'import', '--product', product, file);
    ledger.recordStock(secrets);
    stocked.push(secrets);
  }
  return stocked.flat();
}

/** Every code must be in stock or in exactly one order, and the database and the ledger must agree on which. */
export async function auditCodes(cluster, ledger, orders, stocked) {
  const delivered = new Map(
    orders.flatMap((order) => ledger.cardsOf(order).map((secret) => [secret, order.outOrderId])),
  );
  const keys = new CardKeys([CARD_KEY]);
  const rows = await cluster.select(
    `select c.id, c.key_id as keyId, c.sealed, c.state, o.out_order_id as outOrderId
     from budan_stored_cards c left join budan_orders o on o.id = c.order_id`,
  );
  const stored = new Map();
  for (const row of rows) {
    const secret = keys.open(row)?.secret;
    stored.set(secret, [...(stored.get(secret) ?? []), row.state === 'stock' ? 'in stock' : row.outOrderId]);
  }

  const expected = new Map([
    ...stocked.map((secret) => [secret, delivered.get(secret) ?? 'in stock']),
    ...ledger.issuedCards.flatMap(({ secrets }) => secrets.map((secret) => [secret, delivered.get(secret)])),
  ]);
  const misplaced = [...new Set([...expected.keys(), ...stored.keys()])].filter(
    (secret) => stored.get(secret)?.length !== 1 || stored.get(secret)[0] !== expected.get(secret),
  );
  const unsold = stocked.filter((secret) => !delivered.has(secret)).length;
  return { bought: expected.size - stocked.length, sold: stocked.length - unsold, unsold, misplaced };
}
