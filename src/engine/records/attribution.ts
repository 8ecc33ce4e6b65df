import { z } from 'zod';
import { requiredOr } from '../../lib/input/fields.js';
import type { Reason } from '../../lib/reasons/reason.js';
import type { HistoryEvent } from './record.js';

/** Who did something by hand, and why. */
export interface Attribution {
  actor: string;
  note?: string;
}

export const noteText = z
  .string(requiredOr('must be text'))
  .trim()
  .min(1, 'must not be blank')
  .max(500, 'must be at most 500 characters');

export function operatorEvent(action: Reason, { actor, note }: Attribution): HistoryEvent {
  return { event: 'operator', action, actor, note };
}
