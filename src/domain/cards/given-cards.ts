// When a person may hand in the cards of an order, having got them from the supplier by other means.
import { operatorEvent } from '../../engine/records/attribution.js';
import { KEEP, type Decision, type StepContext } from '../../engine/records/lifecycle.js';
import { isParked, type Entry } from '../../engine/records/record.js';
import { revised, type Order } from '../orders/order.js';
import { resolveOrder, type ResolveRequest } from '../orders/resolution.js';
import { OrderStatus } from '../orders/status.js';

/** An order for cards succeeds with them. Any other only keeps them, since its platform cannot be given any. */
export function acceptCards(
  { subject: order, record }: Entry<Order>,
  { requestId, total, ...given }: ResolveRequest & { requestId: string | undefined; total: number },
  context: StepContext,
): Decision<Order> {
  const { request } = order.progress;
  if (!isParked(record)) return { code: 'not-parked' };
  if (order.status !== OrderStatus.CHARGING || !request || request.id !== requestId || request.isStock)
    return { code: 'awaits-no-cards' };
  const event = operatorEvent({ code: 'cards-handed-in', total }, given);
  if (!order.terms.deliversCards)
    return request.hasCards ? { subject: order, history: [event], next: KEEP } : { code: 'awaits-no-cards' };
  if (total !== order.quantity) return { code: 'wrong-card-count', total, quantity: order.quantity };

  const complete = revised(order, { request: { ...request, cardCount: total } });
  const decision = resolveOrder(complete, 'charged', { ...given, quietPeriodMs: 0 }, context);
  return !decision || 'code' in decision ? decision : { ...decision, history: [event, ...decision.history] };
}
