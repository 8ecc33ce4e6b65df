import { CONTINUE, type Settlement, type StepContext } from '../../engine/records/lifecycle.js';
import { lateSuccess } from './discrepancy.js';
import { revised, type Order } from './order.js';
import { stateOf } from './status.js';

/** Marks, once, a success that the platform had not taken by its time limit. The store raises the discrepancy in the same commit. */
export function markIfLate(order: Order, { steadyNow }: StepContext): Settlement<Order> | undefined {
  const { terms, progress, status } = order;
  if (!terms.timeLimit || steadyNow < terms.timeLimit.endsAt) return undefined;
  if (progress.isLateSuccess || progress.wasReopened || stateOf(status) !== 'succeeded') return undefined;
  // Its buyer has no goods, or its platform is told of another order.
  if ((progress.reversal && !progress.reversal.isMadeGood) || terms.makesGood !== undefined) return undefined;
  const { id, cause } = lateSuccess(order);
  const subject = revised(order, { isLateSuccess: true });
  return { subject, history: [{ event: 'discrepancy', id, cause }], next: CONTINUE };
}
