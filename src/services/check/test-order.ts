import { problemWithRoute } from '../../adapters/suppliers/supplier-types.js';
import { supplierDestination } from '../../domain/orders/destination.js';
import type { Product } from '../../domain/orders/rules.js';
import { stateOf } from '../../domain/orders/status.js';
import {
  newTestOrder,
  offerToTest,
  TEST_PLATFORM,
  type TestOrderRequest,
} from '../../domain/orders/test-order.js';
import type { OrderDetails } from '../../domain/views/orders.js';
import { runParameters, type JobContext } from '../../engine/job.js';
import { operatorEvent } from '../../engine/records/attribution.js';
import type { Runtime } from '../../engine/runner.js';
import { newId } from '../../lib/ids.js';
import { traceIdFrom } from '../../lib/logging/trace.js';
import { InputError, RefusedError } from '../../lib/reasons/errors.js';
import { sleep } from '../../lib/time/clock.js';
import type { ServiceContext, Setup } from '../operations/context.js';
import type { OrderIntake } from '../orders/intake.js';
import type { OrderEngine } from '../orders/order-engine.js';
import { showOrder } from '../orders/queries.js';
import { query } from './credentials.js';
import type { Verdict } from './finding.js';

const LOOK_EVERY_MS = 250;

export interface OrderServices extends ServiceContext {
  runtime: Runtime;
  orderIntake: OrderIntake;
  orderEngine: OrderEngine;
}

/** Throws unless the order could be sent now. */
export function productToTest(
  { config, runtime }: OrderServices,
  { supplier, product: name }: TestOrderRequest,
): Product {
  const [settings, product] = [config.suppliers.get(supplier), config.products.get(name)];
  if (!product) throw new InputError({ code: 'not-configured', party: 'product', name });
  const problem = settings && problemWithRoute(name, product, offerToTest(name, product, supplier), settings);
  if (problem) throw new InputError({ code: 'test-unfillable', product: name, problem });
  if (runtime.destinations.isPaused(supplierDestination(supplier)))
    throw new RefusedError({ code: 'test-supplier-paused', supplier });
  return product;
}

/** Makes a real order, and follows it until it has a result, is parked, or the wait is over. */
export async function makeTestOrder(
  services: OrderServices,
  request: TestOrderRequest & { waitMs: number },
  context: JobContext,
): Promise<OrderDetails> {
  const { orderIntake, orderEngine, store, runtime } = services;
  const product = productToTest(services, request);
  const identity = { id: newId(runtime.clock.now(), runtime.random), traceId: traceIdFrom(undefined) };
  await orderIntake.place(
    { platform: TEST_PLATFORM, outOrderId: identity.id },
    (step) => newTestOrder(identity, request, product, step),
    [operatorEvent({ code: 'test-order' }, { actor: context.actor })],
  );

  const endsAt = runtime.clock.monotonic() + request.waitMs;
  const selection = { search: store.orderSearch, filter: { ids: [identity.id] } };
  for (;;) {
    // The service may not be running yet.
    await orderEngine.run(selection, runParameters.parse({}), context);
    const order = await showOrder(services, { orderId: [identity.id] });
    const isAtRest = order.parked || stateOf(order.status) !== 'processing';
    const isOver = runtime.clock.monotonic() >= endsAt && !order.inFlight;
    if (isAtRest || isOver || context.signal?.aborted) return order;
    await sleep(runtime.clock, LOOK_EVERY_MS);
  }
}

export async function verdictOnTestOrder(
  setup: Setup,
  request: TestOrderRequest,
  order: OrderDetails,
): Promise<Verdict> {
  if (order.parkedReasonCode) return ['failed', { code: 'test-parked', cause: order.parkedReasonCode }];
  const state = stateOf(order.status);
  if (state === 'succeeded') return confirmCharge(setup, request, order);
  return ['failed', { code: state === 'failed' ? 'test-failed' : 'test-open' }];
}

/** "Accepted" is easily mapped to charged by mistake, and the service would never ask again. Cards are proof enough. */
async function confirmCharge(
  setup: Setup,
  { supplier, product: name, data }: TestOrderRequest,
  { history, deliversCards, requestId, platform, outOrderId, account, quantity }: OrderDetails,
): Promise<Verdict> {
  const product = setup.config.products.get(name);
  const isUnconfirmed =
    !deliversCards && !history.some(({ event, answer }) => event === 'query' && answer === 'charged');
  if (!isUnconfirmed || !product || !requestId || !setup.rules.suppliers.get(supplier)?.canQuery)
    return ['ok', { code: 'test-charged' }];
  const { answer, cause, transcript } = await query(setup, supplier, {
    ...{ requestId, platform, outOrderId, account, quantity, data },
    ...{ product: offerToTest(name, product, supplier).code, faceValueFen: product.faceValueFen },
  });
  return answer?.status === 'charged'
    ? ['ok', { code: 'test-charged' }, transcript]
    : ['failed', { code: 'test-unconfirmed', cause }, transcript];
}
