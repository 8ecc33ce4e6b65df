import type { StoredMessage } from '../../adapters/store/messages/message-search.js';
import type { MessageState } from '../../domain/messages/filter.js';
import { objectionToResend } from '../../domain/messages/interventions.js';
import type { RecordedCall } from '../../domain/messages/message.js';
import type { MessageView } from '../../domain/views/messages.js';
import { isClaimed, isParked } from '../../engine/records/record.js';
import { worded } from '../../lib/reasons/reason.js';

export function messageViewOf(stored: StoredMessage, now: number): MessageView {
  const { message, record, updatedAt } = stored;
  const { deliveryId, id, from, to, topic, instance, terms, progress } = message;
  const state = stateOf(stored, now);
  return {
    ...{ id, from, to, topic, instance, state, deliveryId },
    ...worded('parkedReason', record?.parkedReason ?? null),
    ...worded('resendRefusal', objectionToResend(message) ?? null),
    attempts: progress.attempts,
    lastError: progress.lastError,
    maxRetries: terms.policy.maxRetries === Infinity ? null : terms.policy.maxRetries,
    call: terms.call ? viewOfCall(terms.call) : null,
    traceId: terms.traceId,
    sentAt: terms.sentAt,
    updatedAt,
    version: stored.version,
    nextAttemptAt: state === 'waiting' ? (record?.dueAt ?? null) : null,
  };
}

function stateOf({ message, record }: StoredMessage, now: number): MessageState {
  if (!record) return message.ending ?? 'waiting';
  return isParked(record) ? 'parked' : isClaimed(record, now) ? 'in-flight' : 'waiting';
}

function viewOfCall({ isAutomatic, ...call }: RecordedCall): MessageView['call'] {
  return { ...call, automatic: isAutomatic };
}
