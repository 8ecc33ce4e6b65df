import { z } from 'zod';
import { accountUnder, priceOf, termsOf } from '../../domain/orders/admission.js';
import { supplierDestination } from '../../domain/orders/destination.js';
import { freshProgress, type Order } from '../../domain/orders/order.js';
import { questionAbout } from '../../domain/orders/route-choice.js';
import type { OrderRules } from '../../domain/orders/rules.js';
import { OrderStatus } from '../../domain/orders/status.js';
import { carrierName, issuerOf, provinceName } from '../../domain/routing/placement.js';
import { scopeIn } from '../../domain/routing/route-pause.js';
import { isResting, keyOf, type RouteScore } from '../../domain/routing/route-score.js';
import { planRoutes } from '../../domain/routing/routing.js';
import type { RouteFigures, RouteReport } from '../../domain/views/routes.js';
import { EVERYTHING } from '../../engine/destinations/destinations.js';
import { DAY_MS } from '../../lib/duration.js';
import { yuanAsFen } from '../../lib/input/amounts.js';
import { identifier, wholeNumber } from '../../lib/input/fields.js';
import { InputError } from '../../lib/reasons/errors.js';
import { worded, type Reason } from '../../lib/reasons/reason.js';
import type { ServiceContext } from '../operations/context.js';

export const routeQuery = z.strictObject({
  product: identifier,
  account: identifier.optional().describe('Not needed for cards'),
  ...{ carrier: carrierName.optional(), province: provinceName.optional() },
  quantity: wholeNumber(1, 10_000).default(1),
  priceYuan: yuanAsFen.optional().describe("For the whole quantity; by default the product's"),
});

/** Where such an order would go now, by the pauses, the breakers and the scores that the nodes last stored. */
export async function explainRoute(
  { store }: ServiceContext,
  rules: OrderRules,
  query: z.output<typeof routeQuery>,
): Promise<RouteReport> {
  const order = imaginedOrder(rules, query);
  const [pauses, breakers] = [await store.destinations.pauses(), await store.destinations.breakers()];
  const conditions = {
    now: await store.now(),
    pauses: [...pauses.keys()].flatMap((key) => scopeIn(key) ?? []),
    scores: await latestScores({ store }),
  };
  const offers = rules.routesOf(order);
  // An order that is no probe.
  const question = { ...questionAbout(order, rules), draw: 1 };
  const plan = planRoutes(offers, question, conditions, rules.config.breaker);

  const objectionTo = (supplier: string): Reason | undefined => {
    const destination = supplierDestination(supplier);
    if (pauses.has(destination) || pauses.has(EVERYTHING)) return { code: 'route-paused', supplier };
    const isOpen = breakers.some((breaker) => breaker.destination === destination && breaker.isOpen);
    return isOpen ? { code: 'route-unavailable', supplier } : undefined;
  };
  const routes = plan.routes.filter(({ supplier }) => !objectionTo(supplier));
  const named = new Set(rules.config.products.get(order.product)?.offers.map(({ supplier }) => supplier));
  const skipped = [...named].flatMap((supplier) => {
    const isAble = offers.some((offer) => offer.supplier === supplier);
    const planned = plan.skipped.find(({ offer }) => offer.supplier === supplier)?.why;
    const why: Reason | undefined = isAble
      ? (planned ?? objectionTo(supplier))
      : { code: 'route-single-unit', supplier };
    return why ? { supplier, ...worded('reason', why) } : [];
  });
  return {
    ...{ product: order.product, account: order.account, routing: question.routing },
    ...{ carrier: question.placement.carrier ?? null, province: question.placement.province ?? null },
    isVirtual: issuerOf(order.account)?.isVirtual ?? false,
    suppliers: routes.map(({ supplier }) => supplier),
    routes: routes.map(({ supplier, code, costFen = null, why }) => ({
      supplier,
      code,
      costFen,
      ...worded('reason', why),
    })),
    skipped,
  };
}

/** Over all nodes, by product and carrier. */
export async function readRouteFigures(
  { store, config }: ServiceContext,
  now: number,
): Promise<RouteFigures[]> {
  const scores = await latestScores({ store });
  const sums = await store.routes.sums(now - DAY_MS);
  return sums
    .map(({ product, carrier, supplier, ended, charged, duration_ms, margin_fen, with_margin }) => ({
      ...{ product, carrier: carrier ?? null, supplier, requests: ended, charged, marginFen: margin_fen },
      meanDurationMs: charged > 0 ? Math.round(duration_ms / charged) : null,
      meanMarginFen: with_margin > 0 ? Math.round(margin_fen / with_margin) : null,
      isResting: isResting(scores.get(keyOf({ product, carrier, supplier })), config.breaker, now),
    }))
    .sort(
      (a, b) =>
        a.product.localeCompare(b.product) ||
        (a.carrier ?? '').localeCompare(b.carrier ?? '') ||
        b.requests - a.requests,
    );
}

async function latestScores({ store }: Pick<ServiceContext, 'store'>): Promise<Map<string, RouteScore>> {
  return new Map((await store.routes.latestScores()).map(({ route, score }) => [keyOf(route), score]));
}

function imaginedOrder(
  rules: OrderRules,
  { product: name, account = '', quantity, priceYuan, ...stated }: z.output<typeof routeQuery>,
): Order {
  const product = rules.config.products.get(name);
  if (!product) throw new InputError({ code: 'not-configured', party: 'product', name });
  const terms = { ...termsOf(product, name, { account, ...stated }, rules), ...stated };
  return {
    ...{ id: '', platform: '', outOrderId: '', traceId: '', receivedAt: 0, status: OrderStatus.RECEIVED },
    ...{
      product: name,
      account: accountUnder(terms, account),
      quantity,
      terms,
      progress: freshProgress(0, terms),
    },
    priceFen: priceOf(product, quantity, priceYuan),
  };
}
