import { expect, test } from '@jest/globals';
import { keepListedResult, park } from '#src/domain/orders/interventions.js';
import { cancelByPlatform } from '#src/domain/orders/cancel.js';
import { changeIn } from '#src/engine/records/staleness.js';
import { describeReason } from '#src/lib/reasons/reason.js';
import { PaperOrder } from '../support/paper-order.ts';

const SIGNED = { actor: 'test', note: 'why' };
const waiting = () => new PaperOrder().answer({ status: 'not-sent' }).answer({ status: 'not-sent' });
const withTrust = (change) => Object.assign(waiting(), { trust: { ...waiting().trust, ...change } });

test.each([
  ['waits for a supplier', waiting],
  [
    'is parked for its price',
    () => new PaperOrder({ products: { vip: { priceYuan: 10 } } }, [], { paidFen: 1 }),
  ],
])("a cancel fails an order that %s, as the platform's doing", (_, create) => {
  const paper = create().intervene(({ subject }, context) => cancelByPlatform(subject, context));
  expect(paper.task.result).toMatchObject({ succeeded: false, failure: 'platform-cancelled' });
  expect(paper.entry.history.map((event) => describeReason(changeIn(event)))).toEqual([
    'the platform cancelled the order',
  ]);
});

test.each([
  ['is with a supplier', () => new PaperOrder().answer({ status: 'pending' })],
  ['an operator holds', () => waiting().intervene((entry) => park(entry, SIGNED))],
  [
    'an import lists as succeeded',
    () => waiting().intervene(({ subject }) => keepListedResult(subject, 'succeeded', SIGNED)),
  ],
  ['is in doubt', () => withTrust({ epoch: 2, restored: { beforeEpoch: 2, since: 0 } })],
  ['is in a stopped database', () => withTrust({ isHalted: true })],
])('a cancel only marks an order that %s', (_, create) => {
  const { order, now, trust } = create();
  expect(cancelByPlatform(order, { now, steadyNow: now, trust })).toMatchObject({
    subject: { status: order.status, progress: { cancelledAs: 'platform-cancelled' } },
    next: { action: 'keep' },
  });
});

test('a cancel leaves alone an order that is charged', () => {
  const { order, now, trust } = new PaperOrder().answer({ status: 'charged' });
  expect(cancelByPlatform(order, { now, steadyNow: now, trust })).toBeUndefined();
});
