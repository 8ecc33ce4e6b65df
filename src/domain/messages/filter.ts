import { oneOf, oneOrMany } from '../../lib/input/fields.js';
import type { Reason } from '../../lib/reasons/reason.js';

export const UNFINISHED_STATES = ['waiting', 'in-flight', 'parked'] as const;
export const FINISHED_STATES = ['confirmed', 'discarded'] as const;
export type MessageState = (typeof UNFINISHED_STATES)[number] | (typeof FINISHED_STATES)[number];

export const MESSAGE_ACTIONS = ['resend', 'discard', 'release'] as const;
export type MessageAction = (typeof MESSAGE_ACTIONS)[number];

export const messageStates = oneOrMany(oneOf(...UNFINISHED_STATES, ...FINISHED_STATES));

/** Messages must match every field that is given, and any value in a list. */
export interface MessageFilter {
  ids?: string[];
  deliveryIds?: string[];
  from?: string;
  /** The addressee. */
  app?: string;
  topic?: string;
  instance?: string;
  /** Found in the sender's id, a call's description or the payload. */
  text?: string;
  isCall?: boolean;
  states?: readonly MessageState[];
  parkedReasons?: Reason[];
  sentFrom?: number;
  sentUntil?: number;
  retriesBelow?: number;
}

/** By filter alone, only what waits for a person is resent or discarded. What is finished must always be asked for. */
export function narrowedTo(action: MessageAction, filter: MessageFilter): MessageFilter {
  const takesAnyUnfinished = (filter.ids ?? filter.deliveryIds) !== undefined || action === 'release';
  const narrowed = {
    ...filter,
    states: filter.states ?? (takesAnyUnfinished ? UNFINISHED_STATES : (['parked'] as const)),
  };
  return action === 'resend' ? withoutUnnamedCalls(narrowed) : narrowed;
}

/** A recorded call may not be safe to repeat, so a broad resend leaves calls out. */
export function withoutUnnamedCalls(filter: MessageFilter): MessageFilter {
  const namesThem = (filter.isCall ?? filter.ids ?? filter.deliveryIds ?? filter.topic) !== undefined;
  return namesThem ? filter : { ...filter, isCall: false };
}
