// An order is in doubt if the database may have forgotten a later request for it, or its result. docs/restoring.md has the rules.
import type { Moment, Next, Settlement } from '../retry/lifecycle.js';
import type { Standing } from '../retry/standing.js';
import { revised, type Order } from './order.js';
import { stateOf } from './status.js';

const LOOK_AGAIN_MS = 1000;

export const DOUBT_REASONS = {
  restored: 'in doubt: the database was restored, and may have forgotten a charge or a refund',
  unvouched: 'in doubt: nothing shows that the database is not a restored copy',
};

export interface OrderDoubt {
  /** One that is `passing` is expected to end, or to become another, without a person. */
  cause: keyof typeof DOUBT_REASONS | 'passing';
  /** What was learnt of the order in an earlier epoch may be out of date. */
  beforeEpoch: number;
  /** By steady time. No forgotten request left later. */
  since: number;
}

export function doubtAbout(
  { status, progress: { epoch = 0 } }: Order,
  standing: Standing,
): OrderDoubt | undefined {
  const { restored, unvouched, isHalted } = standing;
  const beforeEpoch = isHalted ? Infinity : Math.max(restored.beforeEpoch, unvouched.beforeEpoch);
  if (epoch >= beforeEpoch || stateOf(status) !== 'processing') return undefined;
  if (epoch < restored.beforeEpoch)
    return { cause: 'restored', beforeEpoch, since: Math.max(restored.since, unvouched.since) };
  return {
    cause: isHalted || unvouched.isPassing ? 'passing' : 'unvouched',
    beforeEpoch,
    since: unvouched.since,
  };
}

/** What becomes of an order in doubt when nothing more can be learnt of it. `destination` is where it would have gone. */
export function heldInDoubt(order: Order, { cause }: OrderDoubt, destination: string): Settlement<Order> {
  if (cause === 'passing')
    return { subject: order, history: [], next: { action: 'retry', destination, delayMs: LOOK_AGAIN_MS } };
  const next: Next = {
    action: 'park',
    reason: DOUBT_REASONS[cause],
    destination,
    lane: cause === 'unvouched' ? cause : undefined,
  };
  return { subject: revised(order, { wasInDoubt: true }), history: [], next };
}

export function beyondDoubt(order: Order, { standing }: Moment): Order {
  return revised(order, { epoch: standing.epoch });
}
