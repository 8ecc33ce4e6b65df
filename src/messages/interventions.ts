// What a person may do to a message, as pure rules. A string says why it cannot be done.
import { CONTINUE, type Settlement } from '../retry/lifecycle.js';
import { isParked, type Entry, type HistoryEvent } from '../retry/record.js';
import { operatorEvent, type Signature } from '../retry/signature.js';
import { describeChange, eventsSince } from '../retry/staleness.js';
import { isSpent } from './lifecycle.js';
import type { Message } from './message.js';

export type Decision = Settlement<Message> | string;

/**
 * Due now, under the same id and with the same content. A recorded call's cap holds; any other budget starts over.
 * Whoever frees what `wasParked` does not mean to cut its sender's delay short.
 */
export function resend(message: Message, signature: Signature, { wasParked = false } = {}): Decision {
  const { terms, progress, ending } = message;
  if (terms.call && (ending === 'confirmed' || progress.wasConfirmedLate))
    return 'the call succeeded, and would be made twice';
  if (terms.call && isSpent(message))
    return `the call has reached its cap of ${terms.policy.maxRetries} retries`;
  const failures = terms.call ? progress.failures : 0;
  // An app that skips what it has handled must be able to tell this from a retry.
  const resends = ending === 'confirmed' ? (progress.resends ?? 0) + 1 : progress.resends;
  const subject = {
    ...message,
    ending: null,
    result: null,
    progress: { ...progress, notBefore: wasParked ? progress.notBefore : 0, failures, resends },
  };
  return { subject, history: [operatorEvent('resent', signature)], next: CONTINUE };
}

/** For a job, which has no way to refuse: a call that must not be made again stays parked. */
export function revive(message: Message, signature: Signature): Settlement<Message> {
  const decision = resend(message, signature, { wasParked: true });
  return typeof decision === 'string'
    ? { subject: message, history: [], next: { action: 'park', reason: decision } }
    : decision;
}

/** A failed delivery changes nothing for a person's decision. A confirmation that came too late does. */
export function confirmationSince(
  _: Message,
  history: HistoryEvent[],
  seenVersion: number,
): string | undefined {
  const confirmation = eventsSince(history, seenVersion).find(({ answer }) => answer === 'confirmed');
  return confirmation && describeChange(confirmation);
}

export function discard(message: Message, signature: Signature): Decision {
  const history = [operatorEvent('discarded', signature)];
  return { subject: { ...message, ending: 'discarded' }, history, next: { action: 'done' } };
}

/** Lets any instance have it. One that waits for a person goes on waiting. */
export function release({ subject: message, record }: Entry<Message>, signature: Signature): Decision {
  if (message.instance === null) return 'it is tied to no instance';
  const staysParked = isParked(record) && record.lane !== 'unconfigured';
  return {
    subject: { ...message, instance: null },
    history: [operatorEvent(`released from ${message.instance}`, signature)],
    next: staysParked ? { action: 'park', reason: record.parkedReason ?? '' } : CONTINUE,
  };
}
