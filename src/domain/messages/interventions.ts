// What a person may do to a message, as pure rules.
import { operatorEvent, type Attribution } from '../../engine/records/attribution.js';
import { CONTINUE, KEEP, type Decision, type Rule, type Settlement } from '../../engine/records/lifecycle.js';
import { isClaimed, isParked, type Entry, type HistoryEvent } from '../../engine/records/record.js';
import { changeIn, eventsSince } from '../../engine/records/staleness.js';
import type { Reason } from '../../lib/reasons/reason.js';
import type { MessageAction } from './filter.js';
import { isSpent } from './lifecycle.js';
import type { Message, MessageSummary } from './message.js';

export function messageRule(action: MessageAction, attribution: Attribution): Rule<Message> {
  return (entry, { steadyNow }) => {
    if (isClaimed(entry.record, steadyNow)) return { code: 'being-delivered' };
    if (action === 'resend') return resend(entry.subject, attribution, { wasParked: isParked(entry.record) });
    return action === 'discard' ? discard(entry.subject, attribution) : release(entry, attribution);
  };
}

/**
 * Due now, under the same id and with the same content. A recorded call's cap holds; any other budget starts over.
 * Whoever frees what `wasParked` does not mean to cut its sender's delay short.
 */
export function resend(
  message: Message,
  attribution: Attribution,
  { wasParked = false } = {},
): Settlement<Message> | Reason {
  const { terms, progress, ending } = message;
  const objection = objectionToResend(message);
  if (objection) return objection;
  const failures = terms.call ? progress.failures : 0;
  // An app that skips what it has handled must be able to tell this from a retry.
  const resends = ending === 'confirmed' ? (progress.resends ?? 0) + 1 : progress.resends;
  const subject = {
    ...message,
    ending: null,
    result: null,
    progress: { ...progress, notBefore: wasParked ? progress.notBefore : 0, failures, resends },
  };
  return { subject, history: [operatorEvent({ code: 'resend' }, attribution)], next: CONTINUE };
}

/** Why a recorded call may never be made again. */
export function objectionToResend(message: MessageSummary): Reason | undefined {
  const { terms, progress, ending } = message;
  if (!terms.call) return undefined;
  if (ending === 'confirmed' || progress.wasConfirmedLate) return { code: 'call-succeeded' };
  return isSpent(message) ? { code: 'call-at-cap', cap: terms.policy.maxRetries } : undefined;
}

/** For a job, which has no way to refuse: a call that must not be made again stays parked. */
export function reviveMessage(message: Message, attribution: Attribution): Settlement<Message> {
  const decision = resend(message, attribution, { wasParked: true });
  return 'code' in decision
    ? { subject: message, history: [], next: { action: 'park', reason: decision } }
    : decision;
}

/** A failed delivery changes nothing for a person's decision. A confirmation that came too late does. */
export function confirmationSince(
  _: Message,
  history: HistoryEvent[],
  seenVersion: number,
): Reason | undefined {
  const confirmation = eventsSince(history, seenVersion).find(({ answer }) => answer === 'confirmed');
  return confirmation && changeIn(confirmation);
}

function discard(message: Message, attribution: Attribution): Settlement<Message> | Reason {
  const history = [operatorEvent({ code: 'discard' }, attribution)];
  return { subject: { ...message, ending: 'discarded' }, history, next: { action: 'done' } };
}

/** Lets any instance have it. One that waits for a person goes on waiting. */
function release(
  { subject: message, record }: Entry<Message>,
  attribution: Attribution,
): Settlement<Message> | Reason {
  if (message.instance === null) return { code: 'no-instance' };
  const reason = record.queue === 'unconfigured' ? null : record.parkedReason;
  return {
    subject: { ...message, instance: null },
    history: [operatorEvent({ code: 'release', instance: message.instance }, attribution)],
    next: reason ? { action: 'park', reason } : CONTINUE,
  };
}

/** Without it, a person would see a parked call that seems to have failed, and have it made again. */
export function noteLateConfirmation(message: Message, app: string): Decision<Message> {
  if (message.to !== app || message.progress.wasConfirmedLate) return undefined;
  const lastError = 'it was confirmed after its lease had ended';
  const subject: Message = {
    ...message,
    progress: { ...message.progress, wasConfirmedLate: true, lastError },
  };
  return { subject, history: [{ event: 'delivery', answer: 'confirmed', isLate: true }], next: KEEP };
}
