import { wholeNumber } from '../input/fields.js';
import { newId } from '../retry/ids.js';
import type { Moment } from '../retry/lifecycle.js';
import { normalisePhoneNumber } from './account.js';
import { freshProgress, type Order, type Refusal, type Terms } from './order.js';
import { routesOfProduct, type OrderRules } from './rules.js';
import { OrderStatus } from './status.js';

export const quantity = wholeNumber(1, 10_000).default(1);

/** A well-formed, authenticated order, in the platform's own terms. */
export interface IncomingOrder {
  outOrderId: string;
  productCode: string;
  account: string;
  quantity: number;
  /** For the whole quantity, if the platform says. */
  paidFen?: number;
  /** For a platform that has no safe way of being told about a conflict. */
  isConflictADiscrepancy?: boolean;
}

/** Why a number is stored as failed although we never had its order's content. */
export type BarredAs = Extract<Refusal, 'malformed' | 'unknown-order'>;

export interface Arrival extends IncomingOrder {
  platform: string;
  traceId: string;
}

export type Admission =
  | { verdict: 'accepted'; order: Order; isRepeat: boolean }
  | { verdict: 'refused'; order: Order; refusal: Refusal }
  /** We hold another order under this number. */
  | { verdict: 'conflict'; order: Order }
  /** It may or may not be stored. */
  | { verdict: 'send-again' };

export type Lookup = { verdict: 'found'; order: Order } | { verdict: 'unknown' } | { verdict: 'send-again' };

const REFUSAL_TEXTS: Record<Refusal, string> = {
  'unknown-product': 'there is no such product',
  quantity: 'no supplier of this product can fill a quantity above 1',
  price: 'the price is below the minimum for this product',
  malformed: 'the order was malformed',
  'unknown-order': 'the platform asked for the order before it arrived',
};

export function describeRefusal(refusal: Refusal): string {
  return REFUSAL_TEXTS[refusal];
}

/** A refused order is stored too, so that a delayed copy is not charged after the buyer was refunded. */
export function newOrder(
  arrival: Arrival,
  rules: OrderRules,
  { now, steadyNow, standing, random }: Moment,
): Order {
  const { platform, outOrderId, productCode, quantity, paidFen, traceId } = arrival;
  const product = rules.findProduct(platform, productCode);
  const terms: Terms = {
    productCode,
    paidFen,
    faceValueFen: product?.faceValueFen,
    routes: product ? routesOfProduct(product.name, product) : [],
    deadlineMs: product?.deadlineMs ?? rules.config.orderDeadlineMs,
    whenExhausted: product?.whenExhausted ?? rules.config.whenExhausted,
  };
  const order: Order = {
    id: newId(now, random),
    platform,
    outOrderId,
    product: product?.name ?? productCode,
    account: accountUnder(terms, arrival.account),
    quantity,
    priceFen: paidFen ?? (product?.priceFen === undefined ? null : product.priceFen * quantity),
    receivedAt: now,
    traceId,
    terms,
    status: OrderStatus.RECEIVED,
    progress: Object.assign(freshProgress(steadyNow, terms), { epoch: standing.epoch }),
  };

  if (!product) return refused(order, 'unknown-product');
  if (paidFen !== undefined && paidFen < (product.minPriceFen ?? 0) * quantity)
    return refused(order, 'price');
  if (rules.routesOf(order).length === 0) return refused(order, 'quantity');
  return order;
}

/** Most likely a price was mistyped, but it may be a promotion, so a person decides. */
export function looksMispriced(
  { product, terms: { paidFen }, quantity }: Order,
  { config }: OrderRules,
): boolean {
  const { minPriceFen, priceFen, faceValueFen } = config.products.get(product) ?? {};
  if (paidFen === undefined || minPriceFen !== undefined) return false;
  return 2 * paidFen < (priceFen ?? faceValueFen ?? 0) * quantity;
}

export function barredOrder(
  number: Pick<Arrival, 'platform' | 'outOrderId' | 'traceId'>,
  refusal: BarredAs,
  rules: OrderRules,
  moment: Moment,
): Order {
  return refused(newOrder({ ...number, productCode: '', account: '', quantity: 0 }, rules, moment), refusal);
}

/** Depends on the stored order alone, so a repeat gets the same verdict whatever the configuration says by now. */
export function admissionOf(order: Order, arrival: Arrival, isRepeat: boolean): Admission {
  const { terms } = order;
  // Of an imported order, only the account is sure to be written as the platform wrote it.
  const isSame = terms.isImported
    ? order.account === '' || normalisePhoneNumber(order.account) === normalisePhoneNumber(arrival.account)
    : terms.productCode === arrival.productCode &&
      order.quantity === arrival.quantity &&
      terms.paidFen === arrival.paidFen &&
      order.account === accountUnder(terms, arrival.account);
  const isBarred = terms.refusal === 'malformed' || terms.refusal === 'unknown-order';
  if (!isSame && !isBarred) return { verdict: 'conflict', order };
  return terms.refusal
    ? { verdict: 'refused', order, refusal: terms.refusal }
    : { verdict: 'accepted', order, isRepeat };
}

function refused(order: Order, refusal: Refusal): Order {
  return { ...order, status: OrderStatus.FAILED_NOTIFIED, terms: { ...order.terms, refusal } };
}

/** A product with a face value is phone credit. */
function accountUnder({ faceValueFen }: Terms, account: string): string {
  return faceValueFen === undefined ? account : normalisePhoneNumber(account);
}
