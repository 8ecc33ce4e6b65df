// What a person can do with the cards of one order.
import { z } from 'zod';
import type { CardFile } from '../../adapters/cards/card-file.js';
import {
  acceptCards,
  isImportedAsDelivered,
  objectionOfCount,
  requestIdForCards,
} from '../../domain/cards/given-cards.js';
import type { Order } from '../../domain/orders/order.js';
import { stateOf } from '../../domain/orders/status.js';
import type { GivenCardsReport, ShownCards } from '../../domain/views/cards.js';
import { noteText, operatorEvent, type Attribution } from '../../engine/records/attribution.js';
import { truth } from '../../lib/input/fields.js';
import { NotFoundError, RefusedError } from '../../lib/reasons/errors.js';
import type { Reason } from '../../lib/reasons/reason.js';
import type { ServiceContext } from '../operations/context.js';
import type { OrderEngine } from './order-engine.js';
import { orderFilterOf, selectOrders, type OrderQuery } from './queries.js';
import { refuseHeld, refuseRepeats, sealFile } from '../cards/card-lines.js';
import type { CardVault } from '../cards/card-vault.js';

export const giveRequest = z.strictObject({
  note: noteText,
  notRefunded: truth.default(false).describe('Confirms that the platform has not refunded an order in doubt'),
  dryRun: truth.default(false),
});

type Context = ServiceContext & { cards: CardVault; orderEngine: OrderEngine };

/** The look is on record before any card is opened. */
export async function showCards(
  context: Context,
  query: OrderQuery,
  attribution: Attribution,
): Promise<ShownCards> {
  const { store, cards: vault } = context;
  const { id, terms, status, progress, quantity } = await findOrder(context, query);
  const stored = await store.orderCards.ofOrder(id);
  if (stored.length > 0)
    await store.history.append(id, operatorEvent({ code: 'cards-shown', total: stored.length }, attribution));

  const isDelivering = terms.deliversCards === true && stateOf(status) === 'succeeded';
  const delivered = stored
    .filter(({ requestId }) => isDelivering && requestId === progress.request?.id)
    .slice(0, quantity);
  const cards = stored.flatMap((sealed) => {
    const card = vault.keys.open(sealed);
    return card ? { ...card, requestId: sealed.requestId, delivered: delivered.includes(sealed) } : [];
  });
  return { cards, unreadable: stored.length - cards.length };
}

/** The cards are stored first, so that the order cannot succeed without them. */
export async function giveCards(
  context: Context,
  query: OrderQuery,
  file: CardFile,
  { dryRun, ...request }: z.output<typeof giveRequest> & { actor: string },
): Promise<GivenCardsReport> {
  const { store, config, cards: vault, orderEngine } = context;
  const order = await findOrder(context, query);
  const { id: orderId, terms } = order;
  const succeeded = terms.deliversCards === true;
  const cards = await sealFile(vault, file);
  refuseRepeats(cards, file);

  const requestId = requestIdForCards(order);
  const refusal = (reason: Reason): Error => new RefusedError(reason, config.language);
  const resolve = async (options: { dryRun: boolean }): Promise<void> => {
    const given = { ...request, requestId, total: cards.length };
    const decisions = await orderEngine.intervene(
      [orderId],
      (entry, step) => acceptCards(entry, given, step),
      options,
    );
    const decision = decisions.get(orderId) ?? { code: 'finished' };
    if ('code' in decision) throw refusal(decision);
  };
  const attach = async (options: { dryRun: boolean }): Promise<void> => {
    const objection = objectionOfCount(order, cards.length);
    if (objection) throw refusal(objection);
    if (!options.dryRun)
      await store.history.append(
        orderId,
        operatorEvent({ code: 'cards-handed-in', total: cards.length }, request),
      );
  };
  const decide = isImportedAsDelivered(order) ? attach : resolve;

  await decide({ dryRun: true });
  const held = await store.orderCards.prepend(order, cards, { dryRun });
  if (held === 'has-result') throw refusal({ code: decide === attach ? 'has-its-cards' : 'awaits-no-cards' });
  refuseHeld(held, cards, file);
  if (!dryRun) await decide({ dryRun });
  return { dryRun, given: cards.length, succeeded };
}

async function findOrder(context: ServiceContext, query: OrderQuery): Promise<Order> {
  const [stored] = await selectOrders(context, await orderFilterOf(context, query));
  if (!stored)
    throw new NotFoundError({
      code: 'none-named',
      subject: 'order',
      name: String(query.outOrderId ?? query.orderId),
    });
  return stored.order;
}
