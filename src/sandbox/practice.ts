// What `demo --keep` leaves for a person to try the console on.
import { setTimeout as sleep } from 'node:timers/promises';
import { Budan } from '../client/index.js';
import { demoOrder } from './demo.js';
import type { Fault } from './faults.js';
import type { Sandbox } from './sandbox.js';

/** Serials of orders, above those of the demo itself and of its invitation. */
const FIRST_PRACTICE = 2001;
const FIRST_BACKGROUND = 3001;
const BACKGROUND_ORDERS = 3000;

const STORIES: { count: number; charge?: Fault; callback?: Fault }[] = [
  // jisuapi never saw the request, and cannot be trusted with a repeat.
  { count: 5, charge: 'drop-request' },
  { count: 4, callback: 'refuse' },
];
export const PRACTICE_ORDERS = STORIES.reduce((sum, { count }) => sum + count, 0);

/** Places orders that end parked. The faults stop once `heal` is called, so that a re-push works. */
export async function placeTroubledOrders(sandbox: Sandbox, url: string): Promise<{ heal(): void }> {
  const { juhe, jisu } = sandbox.suppliers;
  const faults = new Map<string, Fault | undefined>();
  juhe.script = ({ kind, subject }) => (kind === 'charge' && faults.get(subject) ? 'decline' : undefined);
  for (const party of [jisu, ...Object.values(sandbox.platforms)]) {
    party.script = ({ kind, subject }) => (kind === 'query' ? undefined : faults.get(subject));
  }

  let serial = FIRST_PRACTICE;
  for (const { count, charge, callback } of STORIES) {
    for (let placed = 0; placed < count; placed++) {
      const [platform, order] = demoOrder(sandbox, serial++);
      faults.set(order.account, charge).set(order.outOrderId, callback);
      await platform.place(url, order);
    }
  }
  // From JD, the same number for another phone is a discrepancy.
  const [platform, order] = demoOrder(sandbox, 3);
  await platform.place(url, { ...order, account: '13900000001' });
  return { heal: () => faults.clear() };
}

/** An app whose first try at each message and call fails, and whose next works. */
export async function startTroubledApp(url: string, token: string): Promise<Budan> {
  const app = new Budan({ url, token, patienceMs: 1000 });
  app.handle('invoice.created', (_, { attempt }) => {
    if (attempt === 1) throw new Error('the tax office did not answer');
  });
  const tried = new Set<string>();
  const refund = app.wrap(
    {
      provider: 'bank',
      operation: 'refund',
      description: ({ order }) => `Refund order ${order}`,
      redact: ['card'],
    },
    async (request: { order: string; card: string; fen: number }) => {
      const { order } = request;
      await sleep(30);
      if (!tried.has(order) && tried.add(order).size > 1)
        throw new Error('the bank is closed for maintenance');
      return { refunded: order };
    },
  );

  for (const serial of [1, 2, 3]) {
    const payload = {
      invoiceId: 9_007_199_254_740_992n + BigInt(serial),
      order: `PDD-000${serial}`,
      fen: 4980,
    };
    await app.send({ id: `invoice-${serial}`, topic: 'invoice.created', payload, retry: 'none' });
    await refund({ order: payload.order, card: '6222000011112222', fen: payload.fen }).catch(() => undefined);
  }
  return app;
}

/** A trickle of orders for about half an hour, so that the charts move. */
export async function placeBackgroundOrders(
  sandbox: Sandbox,
  url: string,
  signal: AbortSignal,
): Promise<void> {
  sandbox.suppliers.juhe.balanceFen += BACKGROUND_ORDERS * 5000;
  for (
    let serial = FIRST_BACKGROUND;
    serial < FIRST_BACKGROUND + BACKGROUND_ORDERS && !signal.aborted;
    serial++
  ) {
    const [platform, order] = demoOrder(sandbox, serial);
    await platform.place(url, order);
    await sleep(Math.random() * 1200, undefined, { signal }).catch(() => undefined);
  }
}
