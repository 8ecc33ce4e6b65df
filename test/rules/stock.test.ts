import { expect, test } from '@jest/globals';
import { StockLifecycle, withReserved } from '#src/domain/cards/stock-lifecycle.js';
import { CARD_SETTINGS } from '../support/card-stock.ts';
import { PaperOrder } from '../support/paper-order.ts';

const SETTINGS = { ...CARD_SETTINGS, products: { gift: CARD_SETTINGS.products.gift } };

test.each([
  ['in order', {}, 'CHARGED'],
  ['stopped', { isHalted: true }, 'RECEIVED'],
  ['restored', { epoch: 2, restored: { beforeEpoch: 2, since: 0 } }, 'RECEIVED'],
])('a claim on our own stock that ends while the database is %s', (_, change, status) => {
  const { order, rules, trust, now } = new PaperOrder(SETTINGS, [], {
    productCode: 'gift',
    takesCards: true,
  });
  const context = { now, steadyNow: now, trust: { ...trust, ...change } };
  const offered = withReserved(order, [{ id: 'C1', costFen: 950 }]);
  const { subject } = new StockLifecycle(() => rules).settle(offered, { status: 'charged' }, context, false);
  expect([subject.status, subject.reservedCards]).toEqual([status, undefined]);
});
