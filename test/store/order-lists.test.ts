import { expect, test } from '@jest/globals';
import { Store } from '#src/adapters/store/store.js';
import { newOrder } from '#src/domain/orders/admission.js';
import { secureRandom } from '#src/lib/ids.js';
import { chunksOf } from '#src/lib/pages.js';
import { systemClock } from '#src/lib/time/clock.js';
import { afterTest } from '../support/cleanup.ts';
import { offlineRules } from '../support/configs.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { combinations, expectFirstPages, idsMatching } from '../support/lists.ts';

const rules = offlineRules({ products: { vip: { suppliers: ['a'] } } });
const START = Date.UTC(2026, 2, 1);
const SPENT = { code: 'checks-spent', supplier: 'a' };
const ODD = { code: 'verbatim', text: 'odd' };

/** The first two are numerous, so that an index which holds them is not read to its end, and a tally takes several reads. */
const SORTS = [
  { count: 2100, platform: 'shop', status: 'CHARGED_NOTIFIED', supplier: 'a' },
  { count: 5600, platform: 'shop', status: 'CHARGING', supplier: 'a', reason: SPENT },
  { count: 9, platform: 'shop', status: 'CHARGING', supplier: 'a' },
  { count: 9, platform: 'shop', status: 'CHARGING', supplier: 'b', reason: ODD, queue: 'unvouched' },
  { count: 9, platform: 'mall', status: 'CHARGED_NOTIFIED', supplier: 'b' },
  { count: 9, platform: 'mall', status: 'FAILED_NOTIFIED', supplier: null },
  { count: 9, platform: 'mall', status: 'RECEIVED', supplier: 'a', queue: 'new' },
  { count: 9, platform: 'mall', status: 'RECEIVED', supplier: null, reason: ODD, queue: 'unconfigured' },
  { count: 9, platform: 'mall', status: 'CHARGED', supplier: 'a', reason: ODD, didLastCallbackFail: true },
  { count: 9, platform: 'shop', status: 'FAILED', supplier: null },
];

/** Several arrive in each millisecond, and they are not stored in order of arrival, as after an import. */
function someOrders() {
  return SORTS.flatMap((sort, place) =>
    Array.from({ length: sort.count }, (_, serial) => {
      const {
        platform,
        status,
        supplier,
        reason = null,
        queue = 'retry',
        didLastCallbackFail = false,
      } = sort;
      const now = START + ((serial * 7) % 20);
      const arrival = { platform, outOrderId: `${place}-${serial}`, productCode: 'vip', account: 'a' };
      const context = { now, steadyNow: now, random: secureRandom, trust: { epoch: 0 } };
      const order = newOrder({ ...arrival, quantity: 1, traceId: 't' }, rules, context);
      const request =
        supplier && status !== 'RECEIVED'
          ? { supplier, id: order.id, identity: `${supplier}${serial % 2}`, sentAt: now }
          : undefined;
      const hasResult = !['RECEIVED', 'CHARGING'].includes(status);
      const record = {
        ...{ id: order.id, queue, dueAt: reason ? null : now, parkedReason: reason, version: 1 },
        destination: hasResult ? `platform:${platform}` : supplier ? `supplier:${supplier}` : 'none',
        ...{ expiresAt: null, retryCount: 0, isRetry: false, token: null, isWoken: false },
      };
      const subject = { ...order, status, progress: { ...order.progress, request, didLastCallbackFail } };
      const change = { subject, record, history: [], isDone: status.endsWith('NOTIFIED') };
      return { ...sort, id: order.id, receivedAt: now, change };
    }),
  );
}

async function storeWith(url, orders) {
  const store = await Store.open(url, systemClock);
  afterTest(() => store.close());
  for (const chunk of chunksOf(orders, 500))
    await store.orders.admitMany(
      chunk.map(({ change }) => ({ number: change.subject, create: () => change })),
      { dryRun: false },
    );
  return store;
}

const MEANINGS = {
  platform: (order, name) => order.platform === name,
  supplier: (order, name) => order.supplier === name,
  statuses: (order, terms) =>
    terms.includes(order.status) || (terms.includes('CALLBACK_FAILED') && order.didLastCallbackFail),
  isParked: (order, wanted) => (order.reason !== undefined) === wanted,
  isUnfinished: (order) => !order.change.isDone,
  parkedReasons: (order, reasons) => reasons.includes(order.reason),
  receivedFrom: (order, time) => order.receivedAt >= time,
  receivedUntil: (order, time) => order.receivedAt <= time,
};

const FILTERS = combinations(
  [{}, { isParked: true }, { isParked: false }, { isUnfinished: true }, { parkedReasons: [ODD] }],
  [{}, { platform: 'shop' }, { platform: 'mall' }],
  [
    {},
    { supplier: 'a' },
    { supplier: 'b' },
    { statuses: ['CHARGED_NOTIFIED', 'FAILED_NOTIFIED'] },
    { statuses: ['RECEIVED', 'CALLBACK_FAILED'] },
    { statuses: ['CHARGING'], receivedFrom: START + 7, receivedUntil: START + 8 },
    { receivedFrom: START + 7, receivedUntil: START + 8 },
  ],
);

describeEachDatabase('lists of orders', (newDatabase) => {
  test('give the newest that match, page after page, whichever index they are read by', async () => {
    const orders = someOrders();
    const { orderSearch } = await storeWith(await newDatabase(), orders);

    for (const filter of [...FILTERS, { parkedReasons: [] }, { isParked: false, parkedReasons: [ODD] }]) {
      const expected = idsMatching(orders, MEANINGS, filter);
      await expectFirstPages(orderSearch, filter, expected);
      const all = (await orderSearch.versions(filter, 10_000)).map(([id]) => id);
      expect({ filter, all: all.join() }).toEqual({ filter, all: expected.join() });
    }
  });

  test('sum the sales of a span with both its ends, and nothing beside them', async () => {
    const orders = someOrders();
    const { orderTallies } = await storeWith(await newDatabase(), orders);

    const sales = await orderTallies.sales({ from: START + 7, until: START + 8 });
    expect(sales.reduce((sum, row) => sum + row.orders, 0)).toBe(
      orders.filter(({ receivedAt }) => [7, 8].includes(receivedAt - START)).length,
    );
  });

  test('count each order once in a tally that takes several reads', async () => {
    const orders = someOrders();
    const { orderTallies, orderSearch } = await storeWith(await newDatabase(), orders);

    const sales = await orderTallies.sales({ from: START, until: START + 20 });
    const total = (name) => sales.reduce((sum, row) => sum + row[name], 0);
    expect(['orders', 'succeeded', 'failed', 'unfinished', 'withoutMargin'].map(total)).toEqual([
      orders.length,
      2118,
      18,
      5636,
      2118,
    ]);
    const open = await orderTallies.openRequests();
    expect(open.map(({ supplier, identity, count }) => `${supplier} ${identity} ${count}`).sort()).toEqual([
      'a a0 2805',
      'a a1 2804',
      'b b0 5',
      'b b1 4',
    ]);
    expect(await orderSearch.parkedByReason()).toMatchObject([
      { reasonCode: SPENT, count: 5600 },
      { reasonCode: ODD, count: 27 },
    ]);
  });
});
