import type { StepContext } from '../../engine/records/lifecycle.js';
import { newId } from '../../lib/ids.js';
import { wholeNumber } from '../../lib/input/fields.js';
import type { Placement } from '../routing/placement.js';
import { serves } from '../routing/routing.js';
import { normalisePhoneNumber } from './account.js';
import { freshProgress, type Limit, type Order, type Refusal, type Terms } from './order.js';
import { isSameData, type OrderData } from './order-data.js';
import type { OrderRules, Product } from './rules.js';
import { OrderStatus } from './status.js';
import { timeLimitOf, type StatedTimeLimit } from './time-limit.js';

export const quantity = wholeNumber(1, 10_000).default(1);

/** A well-formed, authenticated order, in the platform's own terms. */
export interface IncomingOrder extends Placement {
  outOrderId: string;
  productCode: string;
  /** Empty in an order for cards. */
  account: string;
  /** It came in a way by which the platform can be given card codes. */
  takesCards?: boolean;
  quantity: number;
  /** For the whole quantity, if the platform says. */
  paidFen?: number;
  /** As `orderData` gives it. */
  data?: OrderData;
  /** After it the platform refunds the order. That of the first arrival stands, whatever a repeat says. */
  timeLimit?: StatedTimeLimit;
  /** What the platform wants to hear again with the result. No supplier sees it. */
  echo?: Record<string, string>;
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

/** The order as it stands after a platform's cancel. The cancel has worked only if the order is failed. */
export type Cancellation = Exclude<Lookup, { verdict: 'unknown' }>;

/** A refused order is stored too, so that a delayed copy is not charged after the buyer was refunded. */
export function newOrder(arrival: Arrival, rules: OrderRules, context: StepContext, exceeded?: Limit): Order {
  const { now, steadyNow, trust, random } = context;
  const { platform, outOrderId, productCode, quantity, paidFen, data, echo, carrier, province, traceId } =
    arrival;
  const product = rules.findProduct(platform, productCode);
  const timeLimit = arrival.timeLimit && timeLimitOf(arrival.timeLimit, context);
  const terms = Object.assign(termsOf(product, productCode, arrival, rules), {
    paidFen,
    data,
    echo,
    carrier,
    province,
    timeLimit,
  });
  const order: Order = {
    id: newId(now, random),
    platform,
    outOrderId,
    product: product?.name ?? productCode,
    account: accountUnder(terms, arrival.account),
    quantity,
    priceFen: priceOf(product, quantity, paidFen),
    receivedAt: now,
    traceId,
    terms,
    status: OrderStatus.RECEIVED,
    progress: Object.assign(freshProgress(steadyNow, terms), { epoch: trust.epoch }),
  };

  // Cards need a way back to the buyer, and a top-up needs an account.
  if (!product || (product.deliversCards ? !arrival.takesCards : arrival.account === ''))
    return refused(order, 'unknown-product');
  if (paidFen !== undefined && paidFen < (product.minPriceFen ?? 0) * quantity)
    return refused(order, 'price');
  if (rules.routesOf(order).length === 0) return refused(order, 'quantity');
  const limit = quantity > (product.limits.quantity ?? Infinity) ? 'quantity' : exceeded;
  return limit ? refused({ ...order, terms: { ...terms, exceeded: limit } }, 'over-limit') : order;
}

/** For the whole quantity. */
export function priceOf(
  product: Product | undefined,
  quantity: number,
  paidFen: number | undefined,
): number | null {
  return paidFen ?? (product?.priceFen === undefined ? null : product.priceFen * quantity);
}

export function termsOf(
  product: Product | undefined,
  productCode: string,
  stated: Placement & { account: string },
  rules: OrderRules,
): Terms {
  const { config } = rules;
  const placement = rules.placementOf({
    account: accountUnder(product ?? {}, stated.account),
    terms: stated,
  });
  const serving = product?.offers.filter((offer) => serves(offer, placement)) ?? [];
  return {
    productCode,
    faceValueFen: product?.faceValueFen,
    deliversCards: product?.deliversCards || undefined,
    routes: serving.map(({ supplier, code, costFen }) => ({ supplier, code, costFen })),
    deadlineMs: product?.deadlineMs ?? config.orderDeadlineMs,
    whenExhausted: product?.whenExhausted ?? config.whenExhausted,
  };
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
  context: StepContext,
): Order {
  return refused(newOrder({ ...number, productCode: '', account: '', quantity: 0 }, rules, context), refusal);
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
      isSameData(terms.data, arrival.data) &&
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
export function accountUnder({ faceValueFen }: Pick<Terms, 'faceValueFen'>, account: string): string {
  return faceValueFen === undefined ? account : normalisePhoneNumber(account);
}
