// An order that an operator makes to try one supplier. It is charged for real, so it is kept like any other.
import type { StepContext } from '../../engine/records/lifecycle.js';
import { accountUnder } from './admission.js';
import { freshProgress, type Order, type Terms } from './order.js';
import type { OrderData } from './order-data.js';
import type { Product } from './rules.js';
import { OrderStatus } from './status.js';

/** No platform can have this name. */
export const TEST_PLATFORM = '(check)';
/** Somebody is watching it. It must not be charged when they have long gone. */
const DEADLINE_MS = 60_000;

export interface TestOrderRequest {
  supplier: string;
  product: string;
  account: string;
  data?: OrderData;
}

export function newTestOrder(
  { id, traceId }: Pick<Order, 'id' | 'traceId'>,
  { supplier, product, account, data }: TestOrderRequest,
  sold: Product,
  { now, steadyNow, trust }: StepContext,
): Order {
  const { faceValueFen, deliversCards } = sold;
  const terms: Terms = {
    ...{ productCode: product, faceValueFen, data, isTest: true, deliversCards: deliversCards || undefined },
    routes: [{ supplier, code: offerToTest(product, sold, supplier).code }],
    ...{ deadlineMs: DEADLINE_MS, whenExhausted: 'fail' },
  };
  return {
    ...{ id, platform: TEST_PLATFORM, outOrderId: id, product, account: accountUnder(terms, account) },
    ...{ quantity: 1, priceFen: null, receivedAt: now, traceId, terms, status: OrderStatus.RECEIVED },
    progress: { ...freshProgress(steadyNow, terms), epoch: trust.epoch },
  };
}

/** The supplier need not be among the product's yet. */
export function offerToTest(
  name: string,
  { offers, supplierCodes }: Product,
  supplier: string,
): Product['offers'][number] {
  const code = supplierCodes.get(supplier);
  return (
    offers.find((offer) => offer.supplier === supplier) ?? {
      supplier,
      code: code ?? name,
      isCodeGiven: code !== undefined,
    }
  );
}
