import type { SentAlerts } from './alert-rules.js';
import type { RecentFailures } from './recent-failures.js';

/** How the latest post went, and how long the next must wait. */
export interface AlertDelivery {
  at: number;
  waitMs: number;
  failure?: { message: string; since: number; attempts: number; isTextRefused: boolean };
}

export interface AlertState {
  told: SentAlerts;
  delivery?: AlertDelivery;
  recent?: RecentFailures;
}

export function mustWait(last: AlertDelivery | undefined, now: number): boolean {
  // If the clock was set back, the wait is over rather than longer.
  return last !== undefined && now >= last.at && now < last.at + last.waitMs;
}
