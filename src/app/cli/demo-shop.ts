// The demo's shop orders what shows routing and cards.
import type { SandboxOrder } from '../../sandbox/platform.js';
import type { Sandbox } from '../../sandbox/sandbox.js';
import { explainRoute } from '../../services/orders/route-queries.js';
import type { Service } from '../wiring/service.js';
import { say } from './output.js';

const ROUTED_ORDERS = [
  { outOrderId: 'SHOP-0001', product: 'phone-50-routed', account: '13800009001' },
  { outOrderId: 'SHOP-0002', product: 'phone-50-routed', account: '13000009002' },
];
const CARD_ORDER = { outOrderId: 'SHOP-0003', product: 'card-50', quantity: 2 };

export async function playShop(
  { platforms: { shop }, ledger }: Sandbox,
  { app: { services, config }, url = '' }: Service,
  untilFinished: () => Promise<void>,
): Promise<void> {
  const place = async (order: SandboxOrder): Promise<void> => {
    if ((await shop.place(url, order)) !== 'accepted')
      throw new Error(`order ${order.outOrderId} was not accepted`);
    await untilFinished();
  };

  console.log(
    '\nA shop tops up numbers of two carriers. Each goes to the supplier that is cheapest for it.\n',
  );
  for (const order of ROUTED_ORDERS) {
    const { account, carrier, routes } = await explainRoute(services, services.setup().rules, {
      ...order,
      quantity: 1,
    });
    const ranking = routes.map(({ supplier, reasonCode }) => `${supplier} (${say(reasonCode, config)})`);
    console.log(
      `${order.outOrderId.padEnd(14)} ${account} is ${String(carrier)}: ${ranking.join(', then ')}`,
    );
    await place(order);
  }

  console.log(`\nIt buys ${CARD_ORDER.quantity} card codes, and sends that order again.\n`);
  await place(CARD_ORDER);
  await place(CARD_ORDER);
  const { outOrderId } = CARD_ORDER;
  const codes = ledger.cardsOf({ platform: shop.name, outOrderId }).map((secret) => `…${secret.slice(-4)}`);
  console.log(`${outOrderId.padEnd(14)} in all, the shop was given ${codes.join(' and ')}`);
}
