import type { OrderNumber } from '#src/adapters/store/orders/order-store.js';
import type { Carrier, Placement } from '#src/domain/routing/placement.js';
import type { Timeline } from './timeline.js';

export const PRICE_FEN = 1000;
export const UNDERPAID_FEN = 1;

const ISSUERS: Record<string, Carrier> = { '13800000000': 'mobile', '13000000000': 'unicom' };

/** An order as its platform knows it. Its placement is what the platform states. */
export interface Sale extends OrderNumber, Placement {
  productCode: string;
  takesCards: true;
  account: string;
  quantity: number;
  /** For the whole quantity. */
  paidFen?: number;
  firstSentAt?: number;
}

export function someSale(timeline: Timeline, outOrderId: string, productCode: string): Sale {
  const quantity = timeline.pick([1, 1, 2]);
  return {
    ...{ platform: 'shop', outOrderId, productCode, quantity, takesCards: true },
    account: timeline.pick(Object.keys(ISSUERS)),
    carrier: timeline.pick([undefined, undefined, 'mobile', 'telecom']),
    province: timeline.pick([undefined, '广东', '广东', '四川']),
    paidFen: timeline.chance(0.05) ? UNDERPAID_FEN : timeline.pick([undefined, undefined, 900 * quantity]),
  };
}

export function amountOf({ paidFen, quantity }: Sale) {
  return paidFen ?? PRICE_FEN * quantity;
}

/** The number may have been ported. */
export function trueCarrierOf({ carrier, account }: Sale) {
  return carrier ?? ISSUERS[account];
}
