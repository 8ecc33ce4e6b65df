import { z } from 'zod';
import { requiredOr } from '../input/fields.js';
import type { HistoryEvent, RetryRecord } from './record.js';

/** Who did something by hand, and why. */
export interface Signature {
  actor: string;
  note?: string;
}

/** By id: the version of each retry record as a person saw it. */
export type Versions = Record<string, number>;

export const CHANGED_MEANWHILE = 'it changed in the meantime; look at it again';

/** What a person concluded from a page may be false by now: the parked work may have been retried, and parked again. */
export function hasChangedSince(versions: Versions | undefined, { id, version }: RetryRecord): boolean {
  return versions !== undefined && versions[id] !== version;
}

export const noteText = z
  .string(requiredOr('must be text'))
  .trim()
  .min(1, 'must not be blank')
  .max(500, 'must be at most 500 characters');

export function operatorEvent(action: string, { actor, note }: Signature): HistoryEvent {
  return { event: 'operator', action, actor, note };
}
