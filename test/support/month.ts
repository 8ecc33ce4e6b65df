import { OrderStatus } from '#src/domain/orders/status.js';
import { dialectFor } from '#src/adapters/store/store.js';
import { Database } from '#src/adapters/store/sql/database.js';
import { toDiscrepancyRow } from '#src/adapters/store/orders/discrepancy-row.js';
import { systemClock } from '#src/lib/time/clock.js';
import { afterTest } from './cleanup.ts';

/** In the default zone. */
export const timeOf = (text: string) => Date.parse(`${text}+08:00`);

/** Writes the books of March 2026 straight into the tables, since no order can be placed in the past. */
export async function booksOf(world) {
  await world.store();
  const database = new Database(await dialectFor(world.settings.database, systemClock), systemClock);
  afterTest(() => database.dialect.close());
  const insert = (table, rows) => database.write(({ dialect }) => dialect.insert(table, rows));
  const foundAt = Date.now();
  let serial = 0;

  return {
    /** Each is `number,time,price,cost,supplier`. They succeeded, and their request was sent as they came. */
    async orders(...rows: string[]) {
      const lines = rows.map((row) => `${row},vip,${OrderStatus.CHARGED_NOTIFIED}`);
      world.write(
        'old.csv',
        ['outOrderId,receivedAt,priceYuan,costYuan,supplier,product,status', ...lines].join('\n'),
      );
      await world.cliJson('orders', 'import', `${world.folder}/old.csv`, '--platform', 'shop');
      await database.write(({ sql }) =>
        sql.updateTable('budan_orders').set((row) => ({ request_sent_at: row.ref('received_at') })),
      );
    },

    async statedCost(outOrderId: string, costFen: number) {
      await insert('budan_stated_costs', [
        { id: (await world.order(outOrderId)).orderId, cost_fen: costFen },
      ]);
    },

    statement: ({
      supplier = '',
      platform = '',
      days: [first, last = first],
      held = 0,
      state = 'current',
      ...totals
    }) =>
      insert('budan_statements', [
        {
          ...{ id: `s${++serial}`, supplier, platform, first_day: first, last_day: last, state },
          ...{ line_count: 1, digest: `s${serial}`, held_count: held },
          totals: JSON.stringify({ chargedFen: 0, refundedFen: 0, feeFen: 0, otherFen: 0, ...totals }),
        },
      ]),

    discrepancies: (...found) =>
      insert(
        'budan_discrepancies',
        found.map(({ at = '2026-03-01T12:00', ...fields }) =>
          toDiscrepancyRow(
            {
              ...{ id: `d${++serial}`, kind: 'amount-mismatch', amountFen: null, occurredAt: timeOf(at) },
              cause: { code: 'other-cost', supplier: 'own', listedFen: 5000, reportedFen: 4960 },
              ...fields,
            },
            foundAt,
          ),
        ),
      ),

    changeAmount: (id: string, amountFen: number) =>
      database.write(({ sql }) =>
        sql.updateTable('budan_discrepancies').set({ amount_fen: amountFen }).where('id', '=', id),
      ),
  };
}
