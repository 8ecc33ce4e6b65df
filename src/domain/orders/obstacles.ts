// What keeps a `RECEIVED` order from being sent, in the order in which it counts.
import { CONTINUE, type Settlement, type StepContext } from '../../engine/records/lifecycle.js';
import type { Reason } from '../../lib/reasons/reason.js';
import type { RoutePlan } from '../routing/routing.js';
import { looksMispriced } from './admission.js';
import { wasHeldUpByUs } from './deadline.js';
import { supplierDestination } from './destination.js';
import { doubtAbout, heldInDoubt } from './doubt.js';
import { revised, type Order, type Route } from './order.js';
import { firstSkipped } from './route-choice.js';
import type { OrderRules } from './rules.js';
import { exhausted, parked, unconfigured, untilTimeLimit } from './settlements.js';
import { failed } from './status-changes.js';
import { isTooLateToSend, outOfTime } from './time-limit.js';

/** An order behind a pause looks again after a tenth of its age, so a short pause ends soon and a long one costs little. */
const LOOK_AGAIN = { share: 0.1, leastMs: 1000, mostMs: 60_000 };

/** The supplier that the order is to wait for, unless something else becomes of it. */
export function preferredRoute(
  order: Order,
  plan: RoutePlan,
  rules: OrderRules,
  context: StepContext,
): Route | Settlement<Order> {
  const { deadlineAt, hold, listedAs, isUnderpaid, isAtLoss, cancelledAs } = order.progress;
  if (hold !== undefined) return parked(order, hold);
  const doubt = doubtAbout(order, context.trust);
  const isTooLate = isTooLateToSend(order, context);
  if (cancelledAs && !doubt && !listedAs)
    return {
      subject: failed(order, cancelledAs, context.now),
      history: [{ event: 'failed', cause: { code: cancelledAs } }],
      next: CONTINUE,
    };
  if (isTooLate && !doubt && !listedAs) return outOfTime(order, context);

  const profitable = plan.routes[0] ?? firstSkipped(plan, 'route-paused');
  const preferred = profitable ?? firstSkipped(plan, 'route-at-loss');
  if (!preferred) {
    const stranded = unconfigured(order, whyStranded(order, plan, rules));
    return isTooLate ? stranded : untilTimeLimit(stranded);
  }
  const destination = supplierDestination(preferred.supplier);
  if (doubt) return heldInDoubt(order, doubt, destination);
  if (listedAs) return parked(order, { code: 'listed-in-import', result: listedAs }, destination);
  if (order.terms.isTimeLimitUnknown) return parked(order, { code: 'time-limit-unknown' }, destination);
  if (isUnderpaid && isAtLoss) return parkedAtLoss(order, preferred);
  if (isUnderpaid ?? looksMispriced(order, rules))
    return untilTimeLimit(parked(revised(order, { isUnderpaid: true }), { code: 'underpaid' }, destination));
  if (!profitable) return parkedAtLoss(order, preferred);
  if (context.steadyNow < deadlineAt) return preferred;
  return wasHeldUpByUs(order, context)
    ? untilTimeLimit(parked(order, { code: 'deadline-in-absence' }))
    : exhausted(order, 'deadline-passed', context);
}

/** Like an underpaid order, it goes on only when a person accepts its price. */
export function parkedAtLoss(order: Order, { supplier }: Route): Settlement<Order> {
  const subject = revised(order, { isUnderpaid: true, isAtLoss: true });
  return untilTimeLimit(parked(subject, { code: 'at-a-loss' }, supplierDestination(supplier)));
}

export function waiting(order: Order, { supplier }: Route, delayMs: number): Settlement<Order> {
  const destination = supplierDestination(supplier);
  return {
    subject: order,
    history: [],
    next: { action: 'retry', destination, delayMs, expiresAt: order.progress.deadlineAt },
  };
}

/** The supplier's gate is open to other orders, so this one cannot wait there for a slot. */
export function waitingOutPause(order: Order, route: Route, { now }: StepContext): Settlement<Order> {
  const { share, leastMs, mostMs } = LOOK_AGAIN;
  return waiting(
    order,
    route,
    Math.min(Math.max(Math.round(share * (now - order.receivedAt)), leastMs), mostMs),
  );
}

/** A look-up may be wrong, so it parks an order and never fails one. */
function whyStranded(order: Order, { skipped }: RoutePlan, rules: OrderRules): Reason {
  if (skipped.length === 0) return { code: 'no-supplier' };
  const { carrier = 'unknown-carrier', province = 'unknown-province' } = rules.placementOf(order);
  return { code: 'no-route', product: order.product, carrier, province };
}
