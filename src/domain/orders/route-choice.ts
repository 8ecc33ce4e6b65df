// Asks the routing rules about one order.
import type { StepContext } from '../../engine/records/lifecycle.js';
import type { Reason } from '../../lib/reasons/reason.js';
import {
  planRoutes,
  type Offer,
  type RankedRoute,
  type RouteConditions,
  type RoutePlan,
  type RouteQuestion,
} from '../routing/routing.js';
import { supplierDestination } from './destination.js';
import type { Order } from './order.js';
import type { OrderRules } from './rules.js';

/** An id ends in random characters. */
const DRAW_LENGTH = 4;
const MOST_EXPLAINED = 10;

export const NO_CONDITIONS: RouteConditions = { now: 0, pauses: [], scores: new Map() };

export function planFor(order: Order, rules: OrderRules, conditions: RouteConditions): RoutePlan {
  return planRoutes(rules.routesOf(order), questionAbout(order, rules), conditions, rules.config.breaker);
}

export function questionAbout(order: Order, rules: OrderRules): RouteQuestion {
  const maxCostFen = maxCostOf(order, rules);
  return {
    product: order.product,
    routing: rules.productOf(order)?.routing ?? 'listed',
    placement: rules.placementOf(order),
    maxCostFen: maxCostFen && maxCostFen / order.quantity,
    draw: parseInt(order.id.slice(-DRAW_LENGTH), 36) / 36 ** DRAW_LENGTH,
  };
}

/** The most that the whole order may cost, unless a loss is allowed or its price is not known. */
export function maxCostOf(order: Order, rules: OrderRules): number | undefined {
  const isAllowed =
    order.progress.isUnderpaid === false || rules.config.products.get(order.product)?.allowLoss;
  return isAllowed ? undefined : (order.priceFen ?? undefined);
}

export function firstSkipped(
  { skipped }: RoutePlan,
  code: 'route-paused' | 'route-at-loss',
): Offer | undefined {
  return skipped.find(({ why }) => why.code === code)?.offer;
}

/** For the history. The first of a list, with nothing passed over, needs no words. */
export function explain(
  chosen: RankedRoute,
  { routes, skipped }: RoutePlan,
  { progress }: Order,
  context: StepContext,
): Reason | undefined {
  const place = routes.indexOf(chosen);
  const passed = routes.flatMap(({ supplier, why, isResting }, index): Reason | [] => {
    if (index === place || progress.round.tried.includes(supplier)) return [];
    if (isResting) return why;
    const wasDown = index < place && !context.isAvailable(supplierDestination(supplier));
    return wasDown ? { code: 'route-unavailable', supplier } : [];
  });
  passed.push(...skipped.map(({ why }) => why));
  if (passed.length > 0)
    return { code: 'route-passing', why: chosen.why, passed: passed.slice(0, MOST_EXPLAINED) };
  return chosen.why.code === 'route-listed' ? undefined : chosen.why;
}
