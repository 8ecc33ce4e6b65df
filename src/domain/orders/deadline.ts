import type { StepContext } from '../../engine/records/lifecycle.js';
import type { Order } from './order.js';

/** Whether the deadline passed while no node was working, or such spells took most of the order's time, or a doubt held it. */
export function wasHeldUpByUs({ terms, progress }: Order, { trust }: StepContext): boolean {
  const { deadlineAt, wasInDoubt = false } = progress;
  const absentMs = trust.absences.reduce(
    (sum, [from, until]) =>
      sum + Math.max(0, Math.min(until, deadlineAt) - Math.max(from, deadlineAt - terms.deadlineMs)),
    0,
  );
  return (
    wasInDoubt ||
    absentMs > terms.deadlineMs / 2 ||
    trust.absences.some(([from, until]) => from < deadlineAt && deadlineAt <= until)
  );
}
