// While a platform turns our credentials down, its callbacks wait and spend no retry. After a day a person has to know.
import { CONTINUE, type Settlement, type StepContext } from '../../engine/records/lifecycle.js';
import { platformDestination } from './destination.js';
import { revised, type Order } from './order.js';
import type { OrderRules } from './rules.js';
import { parked } from './settlements.js';

/** For a callback whose platform has locked us out: starts its day, or ends it. Undefined in between. */
export function lockedOut(
  order: Order,
  rules: OrderRules,
  { steadyNow }: StepContext,
): Settlement<Order> | undefined {
  const { platform, progress } = order;
  if (progress.lockedOutAt === undefined)
    return { subject: revised(order, { lockedOutAt: steadyNow }), history: [], next: CONTINUE };
  if (steadyNow - progress.lockedOutAt < rules.longestLockoutMs) return undefined;
  return parked(order, { code: 'credentials-refused', platform }, platformDestination(platform));
}
