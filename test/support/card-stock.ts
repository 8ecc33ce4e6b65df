import { expect } from '@jest/globals';
import { api } from './admin.ts';

export const cardKeyOf = (byte: number) => Buffer.alloc(32, byte).toString('base64');

export const CARD_SETTINGS = {
  cardKey: cardKeyOf(1),
  suppliers: { shelf: { type: 'stock' } },
  products: {
    gift: { delivers: 'cards', suppliers: ['shelf'] },
    bought: { delivers: 'cards', suppliers: ['own'] },
  },
};

export const codeOf = (serial: number) => `CODE-${String(serial).padStart(4, '0')}-QX7K`;

export async function stock(world, lines: string[], header = 'secret') {
  const { body } = await api(world, 'cards/import?product=gift&cost=9.5', [header, ...lines].join('\n'));
  expect(body).toMatchObject({ imported: lines.length });
}

export async function orderCards(world, outOrderId: string, quantity = 1, productCode = 'gift') {
  const order = { outOrderId, productCode, quantity, account: '', takesCards: true };
  const admission = await world.service.app.services.orderIntake.submit({
    ...order,
    platform: 'shop',
    traceId: 'a'.repeat(32),
  });
  expect(admission.verdict).toBe('accepted');
}

/** Those that its platform is given. */
export async function secretsOf(world, outOrderId: string) {
  const { store, cards } = world.service.app.services;
  return (await cards.ofOrder(await store.orders.find('shop', outOrderId)))?.map(({ secret }) => secret);
}
