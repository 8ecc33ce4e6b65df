import type { Health } from '../../engine/destinations/gate.js';
import type { Interruption } from '../../engine/records/lifecycle.js';
import type { OrderOutcome, OrderTask } from './task.js';

/** A repeat shares its breaker with the queries, and an empty account must not hold those back. */
const WHEN_UNAVAILABLE: Partial<Record<OrderTask['step'], Health['verdict']>> = {
  send: 'down',
  query: 'failing',
};

/** What the outcome of one call says of the supplier or platform as a whole. */
export function healthOf(outcome: OrderOutcome | Interruption, { step }: Pick<OrderTask, 'step'>): Health {
  const durationMs = 'durationMs' in outcome ? outcome.durationMs : undefined;
  return { cause: outcome.message, durationMs, ...verdictOn(outcome, step) };
}

function verdictOn(outcome: OrderOutcome | Interruption, step: OrderTask['step']): Health {
  switch (outcome.status) {
    case 'lost':
    case 'not-started':
      return {};
    case 'unavailable':
      return { verdict: 'down' };
    case 'declined':
      return {
        verdict: outcome.reason === 'unavailable' ? WHEN_UNAVAILABLE[step] : 'up',
        holdMs: outcome.retryAfterMs,
      };
    case 'unknown':
    case 'not-sent':
      // Otherwise a few requests that cannot be found would fail every probe of a healthy supplier.
      return outcome.retryAfterMs || ('isWorking' in outcome && outcome.isWorking)
        ? { holdMs: outcome.retryAfterMs }
        : { verdict: outcome.status === 'not-sent' ? 'unreachable' : 'failing' };
    case 'charged':
    case 'pending':
    case 'not-found':
    case 'delivered':
    case 'rejected':
      return { verdict: 'up', holdMs: outcome.retryAfterMs };
  }
}
