import { expect, test } from '@jest/globals';
import { overlapping } from '#src/adapters/store/statements/overlapping.js';
import { StatementReview } from '#src/services/statements/review.js';
import { parkOrders, QUICK_TO_PARK } from '../support/admin.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { merged, orderNumber, World } from '../support/world.ts';

const AMOUNTS_FEN = [null, 0, 1400, 4950, 4980, 4981, 5229, 5230];
const MEANINGS = ['charged', 'failed', 'refunded', 'part-refunded', 'pending'];

describeEachDatabase('the screening of a statement', (newDatabase) => {
  test('passes plain matches, and gives the same report as comparing every request', async () => {
    const products = { vip: { priceYuan: 49.8 } };
    const world = await World.start({
      ...merged(QUICK_TO_PARK, { products }),
      database: await newDatabase(),
    });
    await world.place(orderNumber(0, 'phone'));
    await world.expectCleanLedger();
    await parkOrders(world, [1, 2], 'supplier');
    await world.cliJson('orders', 'resolve', 'N1', '--as', 'charged', '--note', 'they say so');
    await world.stop();
    const store = await world.store();
    const orders = await world.orders();
    const requestIds = orders
      .flatMap(({ orderId, requestId }) => [requestId, `${orderId}ANOTHER`, orderId])
      .sort();

    const numbers = ['N0', 'N1', 'N2', 'N3'];

    let serial = 0;
    const stage = async (lines) => {
      const id = `S${serial++}`;
      const rows = [...requestIds, ...numbers].flatMap((requestId) =>
        lines.map(([meaning, amountFen], number) => ({ requestId, number, meaning, amountFen })),
      );
      await store.statementLines.add(id, rows);
      return { id, firstDay: '2026-03-01', lastDay: '2026-03-01' };
    };
    const charge = ['charged', 4950];
    const cases = [
      ...MEANINGS.flatMap((meaning) => AMOUNTS_FEN.map((fen) => [[[meaning, fen]]])),
      ...MEANINGS.flatMap((meaning) => [[[charge, [meaning, 4950]]], [[charge], [[meaning, 4950]]]]),
    ];
    const references = [...requestIds, ...numbers].sort();
    const passed = { juhe: 0, own: 0, shop: 0 };
    for (const files of cases) {
      const statements = await Promise.all(files.map(stage));
      const [{ id }] = statements;
      for (const name of Object.keys(passed)) {
        const party = { side: name === 'shop' ? 'platform' : 'supplier', name };
        const options = { party, statements: async () => statements, timezone: 'UTC', dryRun: true };
        const [whole, screened] = [new StatementReview(store, options), new StatementReview(store, options)];
        await whole.take(references, id);
        for await (const count of screened.takeListed(id)) expect(count).toBe(references.length);
        expect(screened.report).toEqual(whole.report);

        const counted = new Set(statements.map((statement) => statement.id));
        for await (const { plainMatches } of store.bookedOrders.screened(id, {
          party,
          counted,
          prunedUntil: 0,
        }))
          passed[name] += plainMatches;
      }
    }
    // The reported cost; without one, each amount up to the price; and of a bill, each order's price.
    expect(passed).toEqual({ juhe: 1, own: 4, shop: 2 });
  });
});

test('pages that overlap keep their order, and a failure waits for the work that is still running', async () => {
  const events = [];
  async function* pages() {
    yield* [1, 2, 3, 4, 5];
  }
  const work = async (page) => {
    if (page === 3) throw new Error('refused');
    await new Promise((resolve) => setTimeout(resolve, page === 2 ? 0 : 20));
    events.push(`ended ${page}`);
    return page;
  };

  const results = [];
  const reading = (async () => {
    for await (const result of overlapping(pages(), work)) results.push(result);
  })();

  await expect(reading).rejects.toThrow('refused');
  expect(results).toEqual([1, 2]);
  expect(events).toEqual(['ended 2', 'ended 1', 'ended 4']);
});
