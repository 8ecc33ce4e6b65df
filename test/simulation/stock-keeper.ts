import type { Card } from '#src/domain/orders/card.js';
import { RefusedError } from '#src/lib/reasons/errors.js';
import { CARD_PRODUCT } from './card-rules.js';
import { tolerateOutage, type SimulatedNode } from './node.js';
import { LEASE_MS, QUIET_PERIOD_MS } from './settings.js';
import type { World } from './world.js';

const CHANGE = { dryRun: false, eventOf: () => ({ event: 'operator' }) };

/** Imports a file, perhaps again if no answer comes. Its first card has expired, and the rest do not. */
export async function importStock(world: World, { store, services }: SimulatedNode) {
  const cards: Card[] = Array.from({ length: world.timeline.between(3, 7) }, (_, index) => ({
    secret: `own-${index}`,
    expiresAt: index === 0 ? '2020-01-01' : undefined,
  }));
  const sealed = cards.map((card) => services.cards.seal(card));
  for (const [index, { id }] of sealed.entries()) world.cardRules.noteImport(cards[index]!, id);
  for (let tries = 0; tries < 3; tries++)
    if (await store.cardStock.add(sealed, { ...CHANGE, product: CARD_PRODUCT }).catch(tolerateRefusal))
      return;
}

/** After a restore: once the last callback has arrived, takes out what buyers have, and releases the rest. */
export async function vouchForStock(world: World, { store, services }: SimulatedNode) {
  const { timeline, cardRules, database } = world;
  const isQuiet = () => timeline.now - database.restoredAt > LEASE_MS + QUIET_PERIOD_MS;
  if (!world.hasHadMishap || !isQuiet() || database.cardStates.size === 0) return;
  await store.cardStock.remove(
    cardRules.soldStock.map((card) => services.cards.seal(card)),
    CHANGE,
  );
  await store.cardStock.release(undefined, CHANGE).catch(tolerateRefusal);
}

function tolerateRefusal(error: unknown) {
  return error instanceof RefusedError ? undefined : tolerateOutage(error);
}
