import { spanOfDayAt, type DaySpan } from '../../lib/time/zoned-time.js';
import { accountUnder, priceOf, type Arrival } from './admission.js';
import type { Limit, Order, Terms } from './order.js';
import type { OrderRules } from './rules.js';

/** The daily limits that an arriving order counts against. Only the store can hold it to them, since all nodes share them. */
export interface Quota {
  dayAt(time: number): DaySpan;
  account?: { product: string; account: string; maxOrders: number };
  platform?: { platform: string; amountFen: number; maxFen: number };
}

export type DailyLimit = Exclude<Limit, 'quantity'>;

export function quotaOf(arrival: Arrival, rules: OrderRules): Quota | undefined {
  const { platform, quantity, paidFen } = arrival;
  const product = rules.findProduct(platform, arrival.productCode);
  const maxOrders = arrival.account === '' ? undefined : product?.limits.ordersPerAccountPerDay;
  const maxFen = rules.config.platforms.get(platform)?.limits.fenPerDay;
  if (!product || (maxOrders ?? maxFen) === undefined) return undefined;
  const amountFen = amountOf({ priceFen: priceOf(product, quantity, paidFen), quantity, terms: product });
  return {
    dayAt: (time) => spanOfDayAt(time, rules.config.timezone),
    account:
      maxOrders === undefined
        ? undefined
        : { product: product.name, account: accountUnder(product, arrival.account), maxOrders },
    platform: maxFen === undefined ? undefined : { platform, amountFen, maxFen },
  };
}

/** What an order adds to its platform's day. One that makes good another was counted as that one. */
export function amountOf({
  priceFen,
  quantity,
  terms,
}: Pick<Order, 'priceFen' | 'quantity'> & { terms: Pick<Terms, 'faceValueFen' | 'makesGood'> }): number {
  return terms.makesGood === undefined ? (priceFen ?? (terms.faceValueFen ?? 0) * quantity) : 0;
}
