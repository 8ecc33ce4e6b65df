import type { OrdersCommit, StoredRow } from './database.js';
import { amountOf, type Sale } from './sales.js';
import type { World } from './world.js';

/** No commit takes an order past a daily limit, and none refuses an order that would have fitted. */
export function checkLimits(world: World, { before, after }: OrdersCommit) {
  // The later orders that a restore keeps stand for imported ones, which no sum counts.
  if (world.hasHadMishap) return;
  const { yuanPerDay = Infinity, ordersPerAccountPerDay = Infinity } = world.trade.limits;
  const isOver = (sales: Sale[], { account, productCode }: Sale) =>
    sales.reduce((sum, sale) => sum + amountOf(sale), 0) > 100 * yuanPerDay ||
    sales.filter((sale) => sale.account === account && sale.productCode === productCode).length >
      ordersPerAccountPerDay;
  const counted = (rows: StoredRow[]) =>
    rows.flatMap(({ outOrderId, status }) =>
      status.startsWith('FAILED') ? [] : (world.sales.get(outOrderId) ?? []),
    );

  const taken = counted([...after.values()]);
  for (const { outOrderId, terms } of after.values()) {
    const sale = world.sales.get(outOrderId);
    if (!sale || before.has(outOrderId)) continue;
    if (taken.includes(sale) && isOver(taken, sale)) world.wrong(outOrderId, 'was taken past a limit');
    if (terms.refusal !== 'over-limit') continue;
    // An order that fails in the same commit may have counted still.
    const atMost = new Set([...counted([...before.values()]), ...taken, sale]);
    if (!isOver([...atMost], sale)) world.wrong(outOrderId, 'was refused within the limits');
  }
}
