// An order is in doubt if the database may have forgotten a later request for it, or its result. docs/restoring.md has the rules.
import { trustedEpoch, type DatabaseTrust } from '../../engine/records/database-trust.js';
import type { Next, Settlement, StepContext } from '../../engine/records/lifecycle.js';
import { revised, type Order } from './order.js';
import { stateOf } from './status.js';

const LOOK_AGAIN_MS = 1000;

export interface OrderDoubt {
  /** One that is `passing` is expected to end, or to become another, without a person. */
  cause: 'restored' | 'unvouched' | 'passing';
  /** What was learnt of the order in an earlier epoch may be out of date. */
  beforeEpoch: number;
  /** By steady time. No forgotten request left later. */
  since: number;
}

export function doubtAbout(
  { status, progress: { epoch = 0 } }: Order,
  trust: DatabaseTrust,
): OrderDoubt | undefined {
  const { restored, unvouched, isHalted } = trust;
  const beforeEpoch = isHalted ? Infinity : trustedEpoch(trust);
  if (epoch >= beforeEpoch || stateOf(status) !== 'processing') return undefined;
  if (epoch < restored.beforeEpoch)
    return { cause: 'restored', beforeEpoch, since: Math.max(restored.since, unvouched.since) };
  return {
    cause: isHalted || unvouched.isPassing ? 'passing' : 'unvouched',
    beforeEpoch,
    since: unvouched.since,
  };
}

/** Whatever its status: the database may have forgotten something that was done about it. */
export function mayBeOutOfDate({ progress: { epoch = 0 } }: Order, trust: DatabaseTrust): boolean {
  return epoch < trustedEpoch(trust);
}

/** What becomes of an order in doubt when nothing more can be learnt of it. `destination` is where it would have gone. */
export function heldInDoubt(order: Order, { cause }: OrderDoubt, destination: string): Settlement<Order> {
  if (cause === 'passing')
    return { subject: order, history: [], next: { action: 'retry', destination, delayMs: LOOK_AGAIN_MS } };
  const next: Next = {
    action: 'park',
    reason: { code: `doubt-${cause}` },
    destination,
    queue: cause === 'unvouched' ? cause : undefined,
  };
  return { subject: revised(order, { wasInDoubt: true }), history: [], next };
}

export function beyondDoubt(order: Order, { trust }: StepContext): Order {
  return revised(order, { epoch: trust.epoch });
}
