// A call is put off if it never began, or if its destination asked to be called later.
import { LONGEST_HOLD_MS } from '../../engine/destinations/gate.js';
import type { Interruption } from '../../engine/records/lifecycle.js';
import { DAY_MS } from '../../lib/duration.js';
import type { OrderOutcome } from './task.js';

/** Being put off is no attempt of the order's own. After a day it counts, or the order might never end. */
export function costsNoRetry(answer: OrderOutcome | Interruption, since: number, now: number): boolean {
  return wasPutOff(answer) && now - since < DAY_MS;
}

export function wasPutOff(answer: OrderOutcome | Interruption): boolean {
  return answer.status === 'not-started' || askedWaitMs(answer) > 0;
}

export function askedWaitMs(answer: OrderOutcome | Interruption): number {
  return Math.ceil(
    Math.min(('retryAfterMs' in answer ? answer.retryAfterMs : undefined) ?? 0, LONGEST_HOLD_MS),
  );
}
