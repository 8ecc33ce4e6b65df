import { z } from 'zod';
import {
  cardImportReport,
  cardReleaseReport,
  cardRemovalReport,
  givenCardsReport,
  productStock,
  rekeyReport,
  shownCards,
} from '../../../domain/views/cards.js';
import { historyView } from '../../../domain/views/fields.js';
import { noteText } from '../../../engine/records/attribution.js';
import { identifier } from '../../../lib/input/fields.js';
import { rekeyCards } from '../../../services/cards/key-rotation.js';
import { giveCards, giveRequest, showCards } from '../../../services/orders/order-cards.js';
import { readStock, readStockHistory } from '../../../services/cards/stock-levels.js';
import {
  importCards,
  importRequest,
  releaseCards,
  releaseRequest,
  removalRequest,
  removeCards,
} from '../../../services/cards/stock-operations.js';
import { endpoint, type AdminParts, type Endpoint } from './endpoint.js';

const orderId = identifier.describe("budan's own id");
const name = 'the file';

export function cardEndpoints({ services }: AdminParts): Endpoint[] {
  return [
    endpoint({
      method: 'GET',
      path: '/api/cards/stock',
      summary: 'How many cards each product has',
      input: z.strictObject({}),
      output: z.array(productStock),
      handle: () => readStock(services),
    }),
    endpoint({
      method: 'GET',
      path: '/api/cards/history',
      summary: 'Who imported, removed and released cards, newest first',
      input: z.strictObject({}),
      output: z.array(historyView),
      handle: () => readStockHistory(services),
    }),
    endpoint({
      method: 'POST',
      path: '/api/cards/import',
      summary: 'Add the cards in the body, a CSV or xlsx file, to the stock: all or none',
      file: 'upload',
      input: importRequest,
      output: cardImportReport,
      handle: (request, { caller, filePath: path }) =>
        importCards(services, { path, name }, { ...request, actor: caller.name }),
    }),
    endpoint({
      method: 'POST',
      path: '/api/cards/remove',
      summary: 'Take the cards in the body, a CSV or xlsx file, out of the stock for good',
      file: 'upload',
      input: removalRequest,
      output: cardRemovalReport,
      handle: (request, { caller, filePath: path }) =>
        removeCards(services, { path, name }, { ...request, actor: caller.name }),
    }),
    endpoint({
      method: 'POST',
      path: '/api/cards/release',
      summary: 'Let cards that are in doubt be sold again',
      input: releaseRequest,
      output: cardReleaseReport,
      handle: (request, { caller }) => releaseCards(services, { ...request, actor: caller.name }),
    }),
    endpoint({
      method: 'POST',
      path: '/api/cards/rekey',
      summary: 'Encrypt every card with the first cardKey',
      input: z.strictObject({}),
      output: rekeyReport,
      handle: () => rekeyCards(services),
    }),
    endpoint({
      method: 'POST',
      path: '/api/cards/show',
      summary: "An order's cards in clear. The look is recorded in its history",
      input: z.strictObject({ orderId, note: noteText }),
      output: shownCards,
      handle: ({ orderId, note }, { caller }) =>
        showCards(services, { orderId: [orderId] }, { actor: caller.name, note }),
    }),
    endpoint({
      method: 'POST',
      path: '/api/cards/give',
      summary: 'Give a parked order the cards in the body, a CSV or xlsx file',
      file: 'upload',
      input: giveRequest.extend({ orderId }),
      output: givenCardsReport,
      handle: ({ orderId, ...request }, { caller, filePath: path }) =>
        giveCards(services, { orderId: [orderId] }, { path, name }, { ...request, actor: caller.name }),
    }),
  ];
}
